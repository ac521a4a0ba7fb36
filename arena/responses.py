"""What a response that reads an agent wins from it: a lower bound on its exploitability."""

import time
from dataclasses import asdict, dataclass

from .. import agents
from ..agents import Agent, AgentSpec, shipped
from ..agents.baselines.rollout import RolloutAgent
from ..agents.core.names import OURS
from ..agents.search.response import ReadingResponse
from ..envs import Game, InputError, Rules, get_game
from ..envs.errors import shown, whole_number
from .comparison import MOST_DEALS, GameScore, check_default_rules
from .duplicate import DealSet, Stretch, played
from .progress import Progress, counter
from .scores import Outcomes, Score
from .workers import Pool

FEWEST_DEALS = 2


@dataclass(frozen=True)
class Reading(GameScore):
    """The response's score against the `agent`."""

    modelled_as: str
    """The agent itself, unless that cannot be asked about thousands of imagined deals."""
    deals: int


def respond(
    game: str,
    agent: AgentSpec,
    rules: Rules = None,
    minutes: float = 5,
    deals: int = 10_000,
    seed: int = 0,
    *,
    stream: str = "benchmark",
    progress: Progress = None,
) -> Reading:
    """Play duplicate deals 0, 1, … against the agent, until the minutes or the deals are up.

    `progress` is called with the seconds used and their total; True shows a bar.
    """
    played_game, target = get_game(game), agents.load(agent, game, rules, seed=seed)
    check_default_rules(played_game, rules, target)
    if isinstance(minutes, bool) or not (isinstance(minutes, int | float) and 0 < minutes < 1e9):
        raise InputError(f"minutes must be a number above 0, not {shown(minutes)}")
    deals, seed = (
        whole_number("deals", deals, FEWEST_DEALS, MOST_DEALS),
        whole_number("seed", seed, 0),
    )
    deal_set = DealSet(game, played_game.rulebook.resolve(rules), deals, seed, stream, False)
    own, model = _policies(played_game, target, deal_set.rules)
    lineups, budget, parts = range(len(played_game.lineups)), round(60 * minutes), []
    stretches = (Stretch(lineup, number, 1) for number in range(deals) for lineup in lineups)
    players, start, shown_seconds = [ReadingResponse(own, model), target], time.monotonic(), 0
    with (
        counter(max(budget, 1), progress, "s") as advance,
        Pool() as pool,
        played(deal_set, players, stretches, pool) as playings,
    ):
        while len(parts) < deals and (len(parts) < FEWEST_DEALS or shown_seconds < budget):
            parts.append(Outcomes.of(deal_set, [next(playings) for _ in lineups]))
            seconds = min(int(time.monotonic() - start), budget)
            advance(seconds - shown_seconds)
            shown_seconds = seconds
    score = asdict(Score.of(deal_set, Outcomes.joined(parts), False))
    setting = {"game": game, "rules": dict(deal_set.rules), "deals": len(parts)}
    return Reading(**score, **setting, agent=target.name, modelled_as=model.name)


def _policies(game: Game, target: Agent, rules: Rules) -> tuple[Agent, Agent]:
    """The policy that the response improves on, and the one that it takes the target for."""
    has_best = shipped.has_weights(game)
    best = agents.load(f"{OURS}best" if has_best else f"{OURS}random", game.name, rules, seed=0)
    model = target
    if isinstance(target, RolloutAgent):
        model = agents.load(f"{OURS}heuristic", game.name)
    elif target.needs_views:  # a search has its network
        model = getattr(target.under(rules), "base", best)
    return best if has_best else model, model
