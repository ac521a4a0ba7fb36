"""A record, move by move, with what an agent makes of each decision."""

import functools
import itertools
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

from .... import agents
from ....envs import InputError, Table, View
from ....envs.errors import whole_number
from ....envs.records.format import Record
from ..frames import Frame
from ..opponents import strongest
from .hints import VIEWS_REMEMBERED, Adviser, Lesson

CHECKED_AT_ONCE = 20
"""How many deals of a match are checked on opening. The rest are read as they are asked for."""
DEALS_REMEMBERED = 4


class Moment(NamedTuple):
    """A deal as it stood after one move, or at its start."""

    table: Table
    frame: Frame
    instead: str
    """The move that the agent prefers to the one just made, if any."""
    deal: int


class Decision(NamedTuple):
    """A move for which there was a choice."""

    number: int
    view: View
    """What its seat knew before it."""
    move: str
    instead: str
    """The move that the agent prefers, if any."""


class Review:
    """A record and an agent that marks it. Threads may share one.

    Deals are numbered from 0, and the moves of each from 1.
    """

    def __init__(self, record: Any, agent: str | None = None) -> None:
        self.moves = [deal.moves for deal in Record.from_json(record).deals]
        self._unread, self._openings = Table.replay(record), []
        self._fault: InputError | None = None
        self._reading = threading.Lock()
        self._read_to(CHECKED_AT_ONCE)
        self.game, self.rules = self._openings[0].game, self._openings[0].rules
        self.match = "deals" in record
        loaded = agents.load(agent or strongest(self.game), self.game.name, self.rules, seed=0)
        self.adviser = Adviser(loaded, self.rules)
        self.tables = functools.lru_cache(DEALS_REMEMBERED)(self._tables)
        self._decision = functools.lru_cache(VIEWS_REMEMBERED)(self._read_decision)
        self.lesson = functools.lru_cache(VIEWS_REMEMBERED)(self._lesson)

    def __len__(self) -> int:
        return len(self.moves)

    def frames(self, deal: int, viewer: int | None) -> list[Frame]:
        opening, *later = self.tables(deal)
        return list(
            itertools.accumulate(later, Frame.after, initial=Frame.opening(opening, viewer))
        )

    def moments(self, deal: int, viewer: int | None) -> list[Moment]:
        marks = {each.number: each.instead for each in self.decisions(deal, viewer)}
        pairs = zip(self.tables(deal), self.frames(deal, viewer), strict=True)
        return [Moment(table, frame, marks.get(frame.moves, ""), deal) for table, frame in pairs]

    def decisions(self, deal: int, viewer: int | None, first: int = 1) -> Iterator[Decision]:
        """Those worth a look. A seat gets only its own, since the agent's moves show cards."""
        for number, before in enumerate(self.tables(deal)[:-1], 1):
            is_asked_for = number >= first and viewer in (None, before.seat)
            decision = self._decision(deal, number) if is_asked_for else None
            if decision and not self._is_idle_pass(deal, decision):
                yield decision

    def _read_to(self, deal: int) -> None:
        """Check the record up to that deal's opening, or to its end."""
        with self._reading:
            while len(self._openings) <= deal:
                if self._fault:
                    raise self._fault
                try:
                    table = next(self._unread, None)
                except InputError as error:
                    self._fault = error
                    raise
                if table is None:
                    return
                if table.last_move is None:
                    self._openings.append(table)

    def _tables(self, deal: int) -> list[Table]:
        """The table at the deal's start, and after each move."""
        self._read_to(whole_number("deal", deal, 0, len(self) - 1) + 1)
        opening = self._openings[deal]
        return [opening, *opening.copy().play_through(self.moves[deal])]

    def _read_decision(self, deal: int, number: int) -> Decision | None:
        tables = self.tables(deal)
        whole_number("move", number, 1, len(tables) - 1)
        view, move = tables[number - 1].view(), str(tables[number].last_move)
        if not self.adviser.has_opinions or len([*itertools.islice(view.legal_moves(), 2)]) < 2:
            return None
        return Decision(number, view, move, self.adviser.objection(view, move))

    def _is_idle_pass(self, deal: int, decision: Decision) -> bool:
        """A pass in the draw counts only if the agent would bid, and only the first time."""
        if not self.game.scene or decision.move != decision.view.scene().draw_pass:
            return False
        round_before = decision.number - self.game.seats
        earlier = self._decision(deal, round_before) if round_before > 0 else None
        return not decision.instead or bool(earlier and earlier.instead == decision.instead)

    def _lesson(self, deal: int, number: int) -> Lesson:
        if (decision := self._decision(deal, number)) is None:
            raise InputError(f"there is nothing to say of move {number}")
        return self.adviser.lesson(decision.view, decision.move)
