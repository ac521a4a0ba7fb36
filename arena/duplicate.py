"""Plays the same deals with the seats exchanged, so that the luck of the cards cancels."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..agents import Agent
from ..envs import Batch, IllegalMove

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
    step = batch.reset()
    returns = np.zeros(step.rewards.shape)
    playing = np.ones(batch.size, np.bool_)
    is_agent = np.isin(np.arange(batch.game.seats), list(seats))
    while playing.any():
        actions = batch.sample()  # keeps the rows that have finished moving; they are not counted
        for mover, turn in ((agent, is_agent[step.seat]), (opponent, ~is_agent[step.seat])):
            if len(rows := np.flatnonzero(playing & turn)):
                actions[rows] = mover.choose(step.observation[rows], step.action_mask[rows])
                _check_legal(batch, mover, rows[~step.action_mask[rows, actions[rows]]], actions)
        step = batch.step(actions)
        ended = playing & step.done
        returns[ended] = step.rewards[ended]
        playing &= ~ended
    return returns


def _check_legal(batch: Batch, mover: Agent, refused: np.ndarray, actions: np.ndarray) -> None:
    for row in refused:
        try:
            batch.table(row).step(actions[row])
        except IllegalMove as error:
            raise IllegalMove(f"{mover.name} broke a rule: {error}") from None
