"""Plays the same deals with the seats exchanged, so that the luck of the cards cancels."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..agents import Agent
from ..envs import Batch, Step, Table
from ..envs.kernels.chance import fork, stream_key
from ..envs.kernels.compiling import compile_loop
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
    spelt: Sequence[Mapping[int, str]]
    """For each deal, by step, the moves whose suits a `Player` chose."""

    def taken(self) -> list[Sequence[Any]]:
        """Each deal's actions, with a move in place of one that does not say all of it."""
        taken = [row[row != NO_ACTION] for row in self.actions]
        return [
            [moves.get(step, action) for step, action in enumerate(row)] if moves else row
            for row, moves in zip(taken, self.spelt, strict=True)
        ]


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
    size = SEARCHED_AT_ONCE if agent.needs_views or opponent.needs_views else DEALS_AT_ONCE
    for first in range(0, deals.count, size):
        playings = []
        for lineup, seats in enumerate(agent.game.lineups):
            # Sharing its luck between lineups, an agent would only mirror its games against itself.
            luck = lineup if agent.name == opponent.name else 0
            playings.append(play_out(deals.batch(first, size), agent, opponent, seats, luck))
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


def _forks(keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    forked = np.empty_like(keys)
    for i in range(len(keys)):
        forked[i] = fork(keys[i], labels[i])
    return forked


forks = compile_loop(_forks, "arena")


def turns(batch: Batch, players: Sequence[Agent], luck: int = 0) -> Iterator[Turn]:
    """Play each row's first episode, however long it takes. A turn is given before it is made.

    The agents' chance depends on the seed, the episode, the step and `luck` alone. It has a stream
    of its own, so it tells nothing about the cards.
    """
    step, rows, steps = batch.reset(), np.arange(batch.size), itertools.count()
    keys = forks(np.full(batch.size, stream_key(f"agents/{luck}", batch.seed)), batch.numbers())
    while len(rows):
        chance = forks(keys[rows], np.full(len(rows), next(steps)))
        actions = choose_actions(batch, rows, step, players, step.seat, chance)
        yield Turn(rows, step, actions)
        step = batch.step(actions, rows)
        rows, step = rows[~step.done], step.select(~step.done)


def play_out(
    batch: Batch, agent: Agent, opponent: Agent, seats: Collection[int], luck: int = 0
) -> Playing:
    players = [agent if seat in seats else opponent for seat in range(batch.game.seats)]
    taken = []
    for rows, _, actions in turns(batch, players, luck):
        taken.append(np.full(batch.size, NO_ACTION, np.int16))
        taken[-1][rows] = actions
    finals = batch.finals(np.arange(batch.size))
    ended = enumerate((batch.numbers() - batch.size).tolist())
    spelt = [batch.spelt(row, number) for row, number in ended]
    returns = finals["episode"]["returns"].astype(np.float64)
    return Playing(returns, finals, np.stack(taken, axis=1), spelt)
