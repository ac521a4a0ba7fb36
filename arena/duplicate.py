"""Plays the same deals with the seats exchanged, so that the luck of the cards cancels."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..agents import Agent
from ..envs import Batch
from ..envs.players import choose_actions

DEALS_AT_ONCE = 2048


@dataclass(frozen=True)
class DealSet:
    """Episodes 0 to `count` - 1 of a seed's stream."""

    game: str
    rules: Mapping[str, Any]
    count: int
    seed: int
    stream: str
    match: bool

    def batch(self, first: int) -> Batch:
        size = min(DEALS_AT_ONCE, self.count - first)
        return Batch(
            self.game,
            size,
            self.seed,
            self.rules,
            match=self.match,
            stream=self.stream,
            first=first,
        )


def duplicate_returns(
    deals: DealSet, agent: Agent, opponent: Agent, advance: Callable[[int], None]
) -> np.ndarray:
    """[deals, lineups] The agent's return. `advance` is told how many games have been added."""
    blocks = []
    for first in range(0, deals.count, DEALS_AT_ONCE):
        columns = []
        for seats in agent.game.lineups:
            columns.append(_play_out(deals.batch(first), agent, opponent, seats)[:, seats[0]])
            advance(len(columns[-1]))
        blocks.append(np.stack(columns, axis=1))
    return np.concatenate(blocks)


def _play_out(batch: Batch, agent: Agent, opponent: Agent, seats: Collection[int]) -> np.ndarray:
    """[size, seats] The returns of each row's first episode, however long it takes."""
    players = [agent if seat in seats else opponent for seat in range(batch.game.seats)]
    step, rows = batch.reset(), np.arange(batch.size)
    returns = np.zeros(step.rewards.shape)
    while len(rows):
        step = batch.step(choose_actions(batch, rows, step, players, step.seat), rows)
        returns[rows] = step.rewards
        rows, step = rows[~step.done], step.select(~step.done)
    return returns
