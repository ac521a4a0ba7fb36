"""The whole moves of one deal so far, in the form from which views are made."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.row import Rows, copy_rows
from .game import Game, Move
from .history import Logs, SeenMove


class Past(NamedTuple):
    """A deal's whole moves so far. It never changes, so tables and views can share one."""

    log: Rows
    """The public events. It is empty in a game without a history."""
    narrated: Mapping[int, tuple[SeenMove, ...]]
    """Only in a game without a history: by seat, the moves as they were narrated to it."""

    @staticmethod
    def empty(game: Game) -> "Past":
        return Past(np.zeros(0, np.int8 if game.history is None else game.history.dtype), {})

    def after(self, game: Game, moves: Sequence[Move]) -> "Past":
        if not moves:
            return self
        if game.history is None:
            narrated = {
                seat: (
                    *self.narrated.get(seat, ()),
                    *(_as_seen(game, it, seat) for it in moves),
                )
                for seat in range(game.seats)
            }
            return Past(self.log, narrated)
        logs = Logs.of(game.history, self.log)
        for move in moves:
            game.loops.note(copy_rows(move.before_last_action), move.last_action, *logs)
        return Past(logs.log(0), {})

    def known_to(self, seat: int) -> "Past":
        return Past(self.log, {seat: self.narrated[seat]} if seat in self.narrated else {})


def _as_seen(game: Game, move: Move, viewer: int) -> SeenMove:
    before, after = move.before[0], move.after[0]
    return int(before["seat"]), str(game.narrate(before, move.text, after, viewer))
