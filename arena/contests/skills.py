"""Whether an agent has learned a skill: swap only those decisions, and see what changes."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from itertools import product
from typing import Any

import pandas as pd

from ...agents import AgentSpec
from ...agents.core.hybrid import Hybrid
from ...agents.core.names import OURS
from ...envs import Game, Rules, get_game
from ...envs.core.game import Skill
from ..play.deals import DealSet
from ..play.duplicate import play_pairs
from ..play.entrants import load_entrants
from ..play.games import Block
from ..play.progress import Progress
from ..play.results import AgentResults
from ..stats.estimates import Estimate
from ..stats.scores import Score, score
from ..stats.text import rules_in_short

OWN, RANDOM, HEURISTIC = range(3)
MEASURES = {
    "over random": (OWN, RANDOM),
    "over heuristic": (OWN, HEURISTIC),
    "lent to heuristic": (HEURISTIC, OWN),
}
"""The host of each, and the guest that makes one skill's decisions for it."""


def _skills_in_play(game: Game, rules: Mapping[str, Any]) -> dict[str, Skill]:
    declared = game.skills or {phase: [phase] for phase in game.phases}
    every = {name: it if isinstance(it, Skill) else Skill(it) for name, it in declared.items()}
    return {name: it for name, it in every.items() if it.option is None or rules[it.option]}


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
    """Measure what each kind of an agent's decisions is worth, by swapping only that kind.

    It takes the arguments of `compare`. The table has a row for each `skill` and `measure`, with
    `mean`, `low` and `high`. Above zero, the agent's own decisions are the better.

    "over random" and "over heuristic" are what the agent loses to itself when it takes theirs.
    "lent to heuristic" is what the heuristic wins from itself when it takes the agent's.

    >>> list(skills("gelin", "heuristic", deals=10)["skill"].unique())
    ['hiding', 'assassination', 'betting']
    """
    deal_set = DealSet.checked(game, rules, deals, seed, stream)
    specs = [agent, f"{OURS}random", f"{OURS}heuristic"]
    players = load_entrants(specs, game, rules, deal_set.seed)
    in_play, pairs = _skills_in_play(get_game(game), deal_set.rules), {}
    for (name, skill), (measure, (host, guest)) in product(in_play.items(), MEASURES.items()):
        pairs[name, measure] = len(players), host
        players.append(Hybrid(players[host], players[guest], skill))

    def summarise(blocks: Iterable[Block]) -> Score:
        return score(deal_set, AgentResults.of(deal_set, blocks))

    gains = play_pairs(deal_set, players, [*pairs.values()], summarise, progress, workers=workers)
    rows = []
    for ((name, measure), (_, host)), gain in zip(pairs.items(), gains, strict=True):
        worth = -gain if host == OWN else Estimate(gain.mean, gain.low, gain.high)
        fallbacks = gain.opponent_fallback_rate if host == OWN else gain.fallback_rate
        rates = {"void_rate": gain.void_rate, "fallback_rate": fallbacks}
        rows.append({"skill": name, "measure": measure, **asdict(worth), **rates})
    return pd.DataFrame(rows).assign(rules=rules_in_short(game, rules))
