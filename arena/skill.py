"""Whether an agent has learned a skill: swap only those decisions, and see what changes."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd

from .. import agents
from ..agents import Agent, AgentSpec
from ..agents.base import stacked
from ..envs import Rules, Viewpoint, get_game
from .comparison import check_default_rules, compare
from .estimates import Estimate
from .progress import Progress, counter

MEASURES = ("over random", "over heuristic", "lent to heuristic")


class Hybrid(Agent):
    """One agent, with another making its decisions of some kinds."""

    def __init__(self, host: Agent, guest: Agent, phases: Sequence[str]) -> None:
        super().__init__(f"{host.name} with the {'/'.join(phases)} of {guest.name}", host.game)
        self._host, self._guest = host, guest
        self._phases = [host.game.phases.index(phase) for phase in phases]
        self.searches = host.searches or guest.searches

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return self._shared(observation, lambda who, own: who.choose(observation[own], mask[own]))

    def decide(self, viewpoints: Sequence[Viewpoint]) -> np.ndarray:
        observation, _ = stacked(viewpoints)
        return self._shared(observation, lambda who, own: who.decide([viewpoints[i] for i in own]))

    def _shared(
        self, observation: np.ndarray, ask: Callable[[Agent, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        lent = self.game.observation.records(observation)["phase"][:, self._phases].any(axis=1)
        actions = np.zeros(len(observation), np.int64)
        for agent, own in ((self._host, ~lent), (self._guest, lent)):
            if own.any():
                actions[own] = ask(agent, np.flatnonzero(own))
        return actions


def skills(
    game: str,
    agent: AgentSpec,
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    stream: str = "benchmark",
    progress: Progress = True,
) -> pd.DataFrame:
    """A row for each skill and measure. Above zero, the agent's own decisions are the better.

    "over random" and "over heuristic" are what the agent loses to itself when it takes theirs.
    "lent to heuristic" is what the heuristic wins from itself when it takes the agent's.
    """
    played = get_game(game)
    own, random, heuristic = (
        agents.load(spec, game, rules, seed=3 * seed + offset)
        for offset, spec in enumerate((agent, "random", "heuristic"))
    )
    check_default_rules(played, rules, own)
    named = played.skills or {phase: (phase,) for phase in played.phases}
    pairs = dict(zip(MEASURES, [(own, random), (own, heuristic), (heuristic, own)], strict=True))
    rows = []
    with counter(len(named) * len(pairs), progress, "swaps") as advance:
        for (skill, phases), (measure, (host, guest)) in product(named.items(), pairs.items()):
            hybrid = Hybrid(host, guest, phases)
            gain = compare(
                game, hybrid, host, deals, seed, rules or {}, stream=stream, both_ways=False
            )
            worth = -gain if host is own else Estimate(gain.mean, gain.low, gain.high)
            rows.append({"skill": skill, "measure": measure, **asdict(worth)})
            advance(1)
    return pd.DataFrame(rows)
