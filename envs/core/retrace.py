"""Plays a deal again from its start in each of a seat's worlds, as far as it has come."""

import functools
from collections.abc import Callable

import numpy as np

from ..errors import InputError
from ..kernels.compiling import compile_loop
from ..kernels.row import Rows
from .game import Game
from .history import Logs
from .table import View, Worlds


class Retrace:
    """All the worlds keep in step, since they share the moves that everyone saw."""

    def __init__(self, view: View, count: int, key: int) -> None:
        if not can_retrace(view.game):
            raise InputError(f"{view.game.name} does not declare how a deal is retraced")
        self._view, self._ends = view, view.worlds(count, key, history=True)
        engine, logs = self._ends.engine, self._ends.logs
        assert logs is not None
        self._log, rows = logs.log(0), np.zeros(count, view.game.row)
        for carried in ("rules", "episode"):
            rows[carried] = self._ends.rows[carried]
        self._deal_again, self._mark_next, self._make = _loops(view.game)
        self._deal_again(self._ends.rows, rows)
        self.worlds = Worlds(engine, rows, Logs.blank(engine.history, count))
        """As they stand on the way."""

    @property
    def _logs(self) -> Logs:
        assert self.worlds.logs is not None
        return self.worlds.logs

    @property
    def is_done(self) -> bool:
        return self._logs.counts[0] == len(self._log)

    @property
    def seat(self) -> int:
        return int(self.worlds.rows["seat"][0])

    def possible(self) -> np.ndarray:
        """[worlds, actions] What the coming action may have been; just one, if it was seen."""
        marks = np.zeros((len(self.worlds), self._view.game.actions), np.bool_)
        rest = self._log[self._logs.counts[0] :]
        self._mark_next(self._ends.rows, self.worlds.rows, self._view.seat, rest, marks)
        return marks

    def keep(self, indices: np.ndarray) -> None:
        """Go on with copies of these worlds."""
        self._ends = Worlds(self._ends.engine, self._ends.rows).take(indices)
        self.worlds = self.worlds.take(indices)

    def step(self, actions: np.ndarray) -> None:
        """Each must be legal and `possible`."""
        self._make(self.worlds.rows, *self._logs, actions)

    def finish(self) -> Worlds:
        """The worlds, with the cards that the seat has picked for its own move."""
        for action in self._view.picks:
            self.step(np.full(len(self.worlds), action))
        return self.worlds


def can_retrace(game: Game) -> bool:
    return game.history is not None and game.history.retracing is not None


@functools.cache
def _loops(game: Game) -> list[Callable[..., None]]:
    assert game.history is not None and game.history.retracing is not None
    (deal_again, mark_next), start = game.history.retracing, game.kernels.start
    refresh, make = game.loops.refresh, game.loops.make

    def open_again(ends: Rows, rows: Rows) -> None:
        for i in range(len(rows)):
            deal_again(ends[i], rows[i])
            start(rows[i])
            refresh(rows[i])

    def mark_all(ends: Rows, rows: Rows, viewer: int, events: Rows, marks: np.ndarray) -> None:
        for i in range(len(rows)):
            mark_next(ends[i], rows[i], viewer, events, marks[i])

    def make_all(rows: Rows, logs: Rows, counts: np.ndarray, actions: np.ndarray) -> None:
        for i in range(len(rows)):
            make(rows[i], actions[i], logs, counts, i)

    return [compile_loop(each, game.name) for each in (open_again, mark_all, make_all)]
