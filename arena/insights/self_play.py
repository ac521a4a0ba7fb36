"""Watches an agent play itself, and turns what it did into shares with intervals."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ... import agents
from ...agents import Agent, AgentSpec
from ...envs import Batch, Rules
from ..contests.comparison import check_default_rules
from ..play.duplicate import turns
from ..stats.estimates import Estimate
from ..stats.scores import rules_in_short

FEWEST_DEALS = 20
"""A share from fewer is left out."""


class Finding(NamedTuple):
    table: pd.DataFrame
    figure: Figure

    def _repr_png_(self) -> bytes:
        plot: Any = self.figure
        return plot._repr_png_()


class Decisions(NamedTuple):
    """Of one kind, from many deals."""

    deal: np.ndarray
    observation: np.ndarray
    mask: np.ndarray
    action: np.ndarray


def decisions(agent: Agent, phase: str, deals: int, rules: Rules, opening: bool) -> Decisions:
    """With `opening`, the phase comes early, and play stops once every deal is past it."""
    game, parts = agent.game, []
    wanted = game.phases.index(phase)
    batch = Batch(game.name, deals, 0, rules, stream="benchmark")
    for rows, step, actions in turns(batch, [agent] * game.seats):
        phases = game.observation.records(step.observation)["phase"].argmax(axis=1)
        if opening and phases.min() > wanted:
            break
        own = phases == wanted
        parts.append((rows[own], step.observation[own], step.action_mask[own], actions[own]))
    return Decisions(*map(np.concatenate, zip(*parts, strict=True)))


def shares_by(deal: np.ndarray, x: np.ndarray, value: np.ndarray) -> pd.DataFrame:
    """The mean value at each x. Decisions of one deal are not independent, and count as one."""
    samples = pd.DataFrame({"deal": deal, "x": x, "value": value.astype(float)})
    rows = []
    for label, part in samples.groupby("x"):
        by_deal = part.groupby("deal")["value"]
        if by_deal.ngroups >= FEWEST_DEALS:
            share = Estimate.of_share(np.asarray(by_deal.sum()), np.asarray(by_deal.size()))
            rows.append({"x": label, **asdict(share), "deals": by_deal.ngroups})
    return pd.DataFrame(rows, columns=["x", "mean", "low", "high", "deals"])


def watched(spec: AgentSpec, game: str, rules: Rules) -> Agent:
    agent = agents.load(spec, game, rules, seed=0)
    check_default_rules(agent.game, rules, agent)
    return agent


def for_each(
    specs: Sequence[AgentSpec], game: str, rules: Rules, measure: Callable[[Agent], pd.DataFrame]
) -> pd.DataFrame:
    players = [watched(spec, game, rules) for spec in specs]
    parts = [measure(each).assign(agent=each.name) for each in players]
    return pd.concat(parts, ignore_index=True).assign(rules=rules_in_short(game, rules))
