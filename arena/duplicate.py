"""Plays the same deals with the seats exchanged, so that the luck of the cards cancels."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..agents import Agent
from ..envs import Batch, Step, Table
from ..envs.players import choose_actions

BENCHMARK_VERSION = 1
"""Of the benchmark stream's deals. A test pins them, so that figures stay comparable."""
DEALS_AT_ONCE = 2048
SEARCHED_AT_ONCE = 32
"""Few, so that progress shows while an agent searches."""
NO_ACTION = -1


@dataclass(frozen=True)
class DealSet:
    """Episodes 0 to `count` - 1 of a seed's stream."""

    game: str
    rules: Mapping[str, Any]
    count: int
    seed: int
    stream: str
    match: bool

    def __str__(self) -> str:
        version = f"-v{BENCHMARK_VERSION}" * (self.stream == "benchmark")
        return f"{self.stream}{version}/{self.seed}"

    def batch(self, first: int, size: int) -> Batch:
        settings: dict[str, Any] = {"match": self.match, "stream": self.stream, "first": first}
        return Batch(self.game, min(size, self.count - first), self.seed, self.rules, **settings)

    def table(self, number: int) -> Table:
        settings: dict[str, Any] = {"match": self.match, "stream": self.stream, "number": number}
        return Table(self.game, self.seed, rules=self.rules, **settings)


class Playing(NamedTuple):
    """Some deals, played once."""

    returns: np.ndarray
    """[deals, seats]"""
    finals: np.ndarray
    actions: np.ndarray
    """[deals, steps] `NO_ACTION` after the end."""


class Turn(NamedTuple):
    """One step of the rows whose episodes are still going."""

    rows: np.ndarray
    step: Step
    """What they see before it."""
    actions: np.ndarray


def duplicate_playings(
    deals: DealSet, agent: Agent, opponent: Agent, advance: Callable[[int], None]
) -> Iterator[list[Playing]]:
    """For each block of deals, its playing in each lineup. `advance` is told of new games."""
    size = SEARCHED_AT_ONCE if agent.searches or opponent.searches else DEALS_AT_ONCE
    for first in range(0, deals.count, size):
        playings = []
        for seats in agent.game.lineups:
            playings.append(play_out(deals.batch(first, size), agent, opponent, seats))
            advance(len(playings[-1].returns))
        yield playings


def duplicate_returns(
    deals: DealSet, agent: Agent, opponent: Agent, advance: Callable[[int], None]
) -> np.ndarray:
    """[deals, lineups] The agent's return."""
    blocks = duplicate_playings(deals, agent, opponent, advance)
    return np.concatenate([own_values(agent, [each.returns for each in block]) for block in blocks])


def own_values(agent: Agent, by_lineup: list[np.ndarray]) -> np.ndarray:
    """[deals, lineups] From a [deals, seats] array for each lineup, the agent's entries."""
    lineups = agent.game.lineups
    return np.stack([each[:, seats[0]] for each, seats in zip(by_lineup, lineups, strict=True)], 1)


def turns(batch: Batch, players: Sequence[Agent]) -> Iterator[Turn]:
    """Play each row's first episode, however long it takes. A turn is given before it is made."""
    step, rows = batch.reset(), np.arange(batch.size)
    while len(rows):
        actions = choose_actions(batch, rows, step, players, step.seat)
        yield Turn(rows, step, actions)
        step = batch.step(actions, rows)
        rows, step = rows[~step.done], step.select(~step.done)


def play_out(batch: Batch, agent: Agent, opponent: Agent, seats: Collection[int]) -> Playing:
    players = [agent if seat in seats else opponent for seat in range(batch.game.seats)]
    taken = []
    for rows, _, actions in turns(batch, players):
        taken.append(np.full(batch.size, NO_ACTION, np.int16))
        taken[-1][rows] = actions
    finals = batch.finals(np.arange(batch.size))
    return Playing(finals["episode"]["returns"].astype(np.float64), finals, np.stack(taken, axis=1))
