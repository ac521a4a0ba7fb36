"""Watches an agent play itself, and turns what it did into shares with intervals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...agents import AgentSpec
from ...envs import Rules, Step
from .. import plots
from ..play.deals import DealSet
from ..play.entrants import load_entrants
from ..play.games import play_steps
from ..stats.estimates import Estimate
from ..stats.text import rules_in_short

FEWEST_FOR_A_SHARE = 20
"""A share from fewer deals is left out."""


class Finding(NamedTuple):
    """What an insight gives: a `table` of figures, and the `figure` that a notebook shows."""

    table: pd.DataFrame
    figure: Figure

    def _repr_png_(self) -> bytes:
        plot: Any = self.figure
        return plot._repr_png_()


class PhaseDecisions(NamedTuple):
    """The decisions of one phase, from many deals. Each array has a row for each."""

    deal: np.ndarray
    observation: np.ndarray
    mask: np.ndarray
    action: np.ndarray


class WatchedPlay:
    """An agent in every seat, on the benchmark's first deals."""

    def __init__(self, game: str, spec: AgentSpec, deals: int, rules: Rules) -> None:
        self.batch = DealSet.checked(game, rules, deals, fewest=1).batch()
        (agent,) = load_entrants([spec], game, rules)
        self.agent, self.game, self.rules = agent, agent.game, rules_in_short(game, rules)

    def steps(self) -> Iterator[tuple[np.ndarray, Step, np.ndarray]]:
        """Before each step: the deals that are still going, what they see and their actions."""
        return play_steps(self.batch, [self.agent] * self.game.seats)

    def decisions(self, phase: str, opening: bool = True) -> PhaseDecisions:
        """Those of a phase. With `opening`, play stops once every deal is past it."""
        wanted, parts = self.game.phases.index(phase), []
        for rows, step, actions in self.steps():
            phases = self.game.observation.records(step.observation)["phase"].argmax(axis=1)
            if opening and phases.min() > wanted:
                break
            own = phases == wanted
            parts.append((rows[own], step.observation[own], step.action_mask[own], actions[own]))
        return PhaseDecisions(*map(np.concatenate, zip(*parts, strict=True)))


def shares_by(deal: np.ndarray, x: np.ndarray, value: np.ndarray) -> pd.DataFrame:
    """The mean value at each x. Decisions of one deal are not independent, and count as one."""
    samples = pd.DataFrame({"deal": deal, "x": x, "value": value.astype(float)})
    rows = []
    for label, part in samples.groupby("x"):
        by_deal = part.groupby("deal")["value"]
        if by_deal.ngroups >= FEWEST_FOR_A_SHARE:
            share = Estimate.of_share(np.asarray(by_deal.sum()), np.asarray(by_deal.size()))
            rows.append({"x": label, **asdict(share), "deals": by_deal.ngroups})
    return pd.DataFrame(rows, columns=["x", "mean", "low", "high", "deals"])


def compared(
    game: str,
    specs: Sequence[AgentSpec],
    deals: int,
    rules: Rules,
    measure: Callable[[WatchedPlay], pd.DataFrame],
    *labels: str,
) -> Finding:
    """Each agent's `shares_by` in one plot, whose `labels` are its title and those of its axes."""
    plays = [WatchedPlay(game, spec, deals, rules) for spec in specs]
    parts = [measure(play).assign(agent=play.agent.name, rules=play.rules) for play in plays]
    table = pd.concat(parts, ignore_index=True)
    return Finding(table, plots.shares(table, *labels))
