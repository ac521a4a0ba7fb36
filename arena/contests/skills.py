"""Whether an agent has learned a skill: swap only those decisions, and see what changes."""

from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd

from ... import agents
from ...agents import Agent, AgentSpec
from ...agents.core.composite import CompositeAgent
from ...agents.core.names import OURS
from ...envs import Batch, Game, Rules, get_game
from ...envs.core.game import Skill
from ...envs.core.inputs import Inputs
from ...envs.errors import whole_number
from ..play.duplicate import DealSet
from ..play.progress import Progress, counter
from ..play.workers import WorkerPool, games_at_once
from ..stats.estimates import Estimate
from ..stats.scores import Score, rules_in_short
from .comparison import MOST_DEALS, check_default_rules, outcomes

MEASURES = ("over random", "over heuristic", "lent to heuristic")


class Hybrid(CompositeAgent):
    """One agent, with another making its decisions of some kinds."""

    def __init__(self, host: Agent, guest: Agent, skill: Skill) -> None:
        phases = skill.phases
        super().__init__(f"{host.name} with the {'/'.join(phases)} of {guest.name}", host.game)
        self._host, self._guest, self._when = host, guest, skill.when
        self._phases = [host.game.phases.index(phase) for phase in phases]
        self.needs_views = host.needs_views or guest.needs_views
        self.can_be_copied = host.can_be_copied and guest.can_be_copied
        self.games_at_once = games_at_once(host, guest)

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        """The other agent is one that cannot fail."""
        return max(self._host.tally(batch, row, seat), self._guest.tally(batch, row, seat))

    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        seen = self.game.observation.records(inputs.observation)
        lent = seen["phase"][:, self._phases].any(axis=1)
        if self._when is not None:
            lent &= self._when(seen)
        shares = (self._host, ~lent), (self._guest, lent)
        return [(agent, np.flatnonzero(own)) for agent, own in shares if own.any()]


def _called_for(game: Game, rules: Rules) -> dict[str, Skill]:
    declared = game.skills or {phase: [phase] for phase in game.phases}
    every = {name: it if isinstance(it, Skill) else Skill(it) for name, it in declared.items()}
    chosen = game.rulebook.resolve(rules)
    return {name: it for name, it in every.items() if it.option is None or chosen[it.option]}


def skills(
    game: str,
    agent: AgentSpec,
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    stream: str = "benchmark",
    progress: Progress = True,
    workers: int | None = None,
) -> pd.DataFrame:
    """A row for each skill and measure. Above zero, the agent's own decisions are the better.

    "over random" and "over heuristic" are what the agent loses to itself when it takes theirs.
    "lent to heuristic" is what the heuristic wins from itself when it takes the agent's.
    """
    played = get_game(game)
    deals, seed = whole_number("deals", deals, 2, MOST_DEALS), whole_number("seed", seed, 0)
    deal_set = DealSet(game, played.rulebook.resolve(rules), deals, seed, stream, False)
    own, random, heuristic = (
        agents.load(spec, game, rules, seed=3 * seed + offset)
        for offset, spec in enumerate((agent, f"{OURS}random", f"{OURS}heuristic"))
    )
    check_default_rules(played, rules, own)
    named = _called_for(played, rules)
    pairs = dict(zip(MEASURES, [(own, random), (own, heuristic), (heuristic, own)], strict=True))
    rows, games = [], len(named) * len(pairs) * deals * len(played.lineups)
    with WorkerPool(workers, [own]) as pool, counter(games, progress) as advance:
        for (name, skill), (measure, (host, guest)) in product(named.items(), pairs.items()):
            hybrid = Hybrid(host, guest, skill)
            gain = Score.of(deal_set, outcomes(deal_set, hybrid, host, advance, pool), False)
            worth = -gain if host is own else Estimate(gain.mean, gain.low, gain.high)
            fallbacks = gain.opponent_fallback_rate if host is own else gain.fallback_rate
            setting = {"void_rate": gain.void_rate, "fallback_rate": fallbacks}
            setting |= {"rules": rules_in_short(game, rules)}
            rows.append({"skill": name, "measure": measure, **asdict(worth), **setting})
    return pd.DataFrame(rows)
