"""Plays each game of a batch to its end."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...agents import Agent
from ...envs import Batch, Step
from ...envs.core.turns import choose_actions
from ...envs.kernels.chance import fork, stream_key
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.row import joined_rows
from ...envs.records.transcripts import with_moves
from ...envs.system.threads import ShouldStop, never


class PlayedGames(NamedTuple):
    """Finished games, one for each of some deals."""

    numbers: np.ndarray
    """[deals] Their numbers in the stream, rising."""
    finals: np.ndarray
    """[deals] Their last states."""
    actions: Sequence[np.ndarray]
    named_moves: Sequence[Mapping[int, str]]
    """For each deal, by step, the moves whose suits a `Player` chose."""
    tallies: np.ndarray
    """[deals, seats, 2] Each seat's `Agent.tally`."""

    @staticmethod
    def joined(parts: Sequence["PlayedGames"]) -> "PlayedGames":
        if len(parts) == 1:
            return parts[0]
        numbers, finals, actions, named_moves, tallies = zip(*parts, strict=True)
        return PlayedGames(
            np.concatenate(numbers),
            joined_rows(finals),
            [*itertools.chain(*actions)],
            [*itertools.chain(*named_moves)],
            np.concatenate(tallies),
        )

    @property
    def returns(self) -> np.ndarray:
        """[deals, seats]"""
        return self.finals["episode"]["returns"].astype(np.float64)

    def steps(self) -> list[Any]:
        """Each deal's actions, with each named move standing in for its action."""
        return [
            [*with_moves(row, moves)] if moves else row
            for row, moves in zip(self.actions, self.named_moves, strict=True)
        ]


Block: TypeAlias = Sequence[PlayedGames]
"""The games of the same deals in each lineup."""


def _forks(keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    forked = np.empty_like(keys)
    for i in range(len(keys)):
        forked[i] = fork(keys[i], labels[i])
    return forked


forks = compile_loop(_forks, "arena")


def play_steps(
    batch: Batch, players: Sequence[Agent], luck: int = 0, should_stop: ShouldStop = never
) -> Iterator[tuple[np.ndarray, Step, np.ndarray]]:
    """Play each row's first episode, with one of the `players` in each seat.

    Before each step it gives the rows that are still playing, what they see and their actions.
    The agents' chance depends on the seed, the episode, the step and `luck` alone. It has a stream
    of its own, so it tells nothing about the cards.
    """
    step, rows, steps = batch.reset(), np.arange(batch.size), itertools.count()
    keys = forks(np.full(batch.size, stream_key(f"agents/{luck}", batch.seed)), batch.numbers())
    while len(rows):
        if should_stop():
            raise CancelledError
        chance = forks(keys[rows], np.full(len(rows), next(steps)))
        actions = choose_actions(batch, rows, step, players, step.seat, chance)
        yield rows, step, actions
        step = batch.step(actions, rows)
        rows, step = rows[~step.done], step.select(~step.done)


def play_out(
    batch: Batch, players: Sequence[Agent], luck: int = 0, should_stop: ShouldStop = never
) -> PlayedGames:
    """The games of `play_steps`. An error carries those that had ended, as its `finished`."""
    taken, lengths, began = [], np.zeros(batch.size, int), None

    def ended(began: np.ndarray) -> PlayedGames:
        rows = np.flatnonzero(batch.numbers() > began)
        padded = zip(np.stack(taken, axis=1)[rows], lengths[rows].tolist(), strict=True)
        actions = [row[:length] for row, length in padded]
        named_moves = list(map(batch.named_moves, rows.tolist(), began[rows].tolist()))
        tallies = np.zeros((len(rows), len(players), 2), np.int64)
        for seat, player in enumerate(players):
            if player.needs_views:
                tallies[:, seat] = [player.tally(batch, row, seat) for row in rows.tolist()]
        return PlayedGames(began[rows], batch.finals(rows), actions, named_moves, tallies)

    try:
        for rows, _, actions in play_steps(batch, players, luck, should_stop):
            began = batch.numbers() if began is None else began
            taken.append(np.zeros(batch.size, np.int16))
            taken[-1][rows], lengths[rows] = actions, len(taken)
        assert began is not None
        return ended(began)
    except BaseException as error:
        if began is not None and (batch.numbers() > began).any():
            vars(error)["finished"] = ended(began)
        raise
