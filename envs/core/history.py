"""What has happened in a deal, as numbers.

A deal has one *log*, of events that every seat saw, with any face-down card left blank. A seat's
*history* is that log with its own secrets filled in from the row. So a log gives nothing away, and
it also serves every imagined world of its deal.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..kernels.layout import Field, Layout
from ..kernels.row import Row, Rows

Note = Callable[[Row, int, Rows, int], int]
"""The kernel (s, action, log, count): `apply` the action, write its events whole from `log[count]`
on, and give the new count. A whole move has at least one event, and an unfinished move none."""

Recall = Callable[[Row, int, Rows, int, Rows], int]
"""The kernel (s, seat, log, count, events): write what the seat knows of the log's first `count`
events into the zeroed `events`, with seats counted from its own, and give their number."""


class Retracing(NamedTuple):
    """Kernels that play a deal again in one of a seat's worlds, so that its moves can be judged."""

    deal_again: Callable[[Row, Row], None]
    """(world, s): put the world's deal into the cleared row `s`."""
    mark_next: Callable[[Row, Row, int, Rows, np.ndarray], None]
    """(world, s, viewer, events, marks): mark the actions in `s` that agree with all that the
    viewer knows. `events` are the rest of the log, from the coming move on."""


SeenMove = tuple[int, str]
"""A seat, and its move as the viewer saw it."""


class History(Layout):
    """A game's events: their fields, and how they are written and read. Padding is all zeros."""

    def __init__(
        self,
        *fields: Field,
        version: int,
        longest: int,
        note: Note,
        recall: Recall,
        moves: Callable[[Row, int, Rows], list[SeenMove]],
        unlogged: int = 0,
        retracing: Retracing | None = None,
    ) -> None:
        super().__init__(*fields)
        self.dtype = np.dtype((np.record, self.dtype))
        self.version = version
        """Weights store it. It rises when the fields or their meaning change."""
        self.longest = longest
        """No log and no history of a deal has more events."""
        self.unlogged = unlogged
        """The most events that `recall` adds to a log's, such as a seat's own draws."""
        self.note, self.recall, self.retracing = note, recall, retracing
        self.moves = moves
        """(s, seat, events): the seat's history as moves in notation."""


class Logs(NamedTuple):
    """The logs of several deals."""

    events: Rows
    """[deals, longest]"""
    counts: np.ndarray

    @staticmethod
    def blank(history: History, size: int) -> "Logs":
        return Logs(np.zeros((size, history.longest), history.dtype), np.zeros(size, np.int64))

    @staticmethod
    def of(history: History, log: Rows, copies: int = 1) -> "Logs":
        """Copies of one deal's log, with room for the rest of the deal."""
        logs = Logs.blank(history, copies)
        _as_bytes(logs.events)[:, : log.nbytes], logs.counts[:] = _as_bytes(log), len(log)
        return logs

    @staticmethod
    def joined(parts: Sequence["Logs"]) -> "Logs":
        events = np.concatenate([_as_bytes(part.events) for part in parts])
        counts = np.concatenate([part.counts for part in parts])
        return Logs(events.view(parts[0].events.dtype), counts)

    def take(self, deals: np.ndarray) -> "Logs":
        return Logs(_as_bytes(self.events)[deals].view(self.events.dtype), self.counts[deals])

    def put(self, deals: np.ndarray, logs: "Logs") -> None:
        _as_bytes(self.events)[deals], self.counts[deals] = _as_bytes(logs.events), logs.counts

    def write(self, deal: int, log: Rows) -> None:
        _as_bytes(self.events)[deal, : log.nbytes], self.counts[deal] = _as_bytes(log), len(log)

    def log(self, deal: int) -> Rows:
        """A copy of one deal's events so far."""
        return _as_bytes(self.events[deal, : self.counts[deal]]).copy().view(self.events.dtype)


NO_LOGS = (None, None)
"""Given to a loop in place of `Logs`, it is compiled without them."""


def _as_bytes(events: Rows) -> np.ndarray:
    """Numpy copies records field by field, and bytes many times faster."""
    return events.view(np.int8)
