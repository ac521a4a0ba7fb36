"""A record, move by move, with an agent's marks on the moves that it would not have made."""

import functools
import itertools
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .... import agents
from ....arena.stats.estimates import Estimate
from ....envs import InputError, Table
from ....envs.errors import whole_number
from ....envs.records.format import Record
from ..frames import Frame
from ..opponents import strongest
from .costs import cost_of
from .hints import Advice, objection

CHECKED_AT_ONCE = 20
"""How many deals of a match are checked on opening. The rest are read as they are asked for."""
DEALS_REMEMBERED = 4


class Moment(NamedTuple):
    """A deal as it stood after one move, or at its start."""

    table: Table
    frame: Frame
    instead: Sequence[Advice]
    """What the agent prefers to the move that has just been made."""


class Review:
    """A record and an agent that marks it. Threads may share one.

    Deals are numbered from 0, and the moves of each from 1.
    """

    def __init__(self, record: Any, agent: str | None = None) -> None:
        self.moves = [deal.moves for deal in Record.from_json(record).deals]
        self._unread, self._openings = Table.replay(record), []
        self._fault: InputError | None = None
        self._reading, self._thinking = threading.Lock(), threading.Lock()
        self._read_to(CHECKED_AT_ONCE)
        self.game, self.rules = self._openings[0].game, self._openings[0].rules
        self.match = "deals" in record
        self.agent = agents.load(agent or strongest(self.game), self.game.name, self.rules, seed=0)
        self.tables = functools.lru_cache(DEALS_REMEMBERED)(self._tables)
        self._objection, self.cost = functools.cache(self._ask), functools.cache(self._cost)

    def __len__(self) -> int:
        return len(self.moves)

    def frames(self, deal: int, viewer: int | None) -> list[Frame]:
        opening, *later = self.tables(deal)
        return list(
            itertools.accumulate(later, Frame.after, initial=Frame.opening(opening, viewer))
        )

    def moments(self, deal: int, viewer: int | None) -> list[Moment]:
        marks = dict(self.marks(deal, viewer))
        pairs = zip(self.tables(deal), self.frames(deal, viewer), strict=True)
        return [Moment(table, frame, marks.get(frame.moves, ())) for table, frame in pairs]

    def marks(
        self, deal: int, viewer: int | None, first: int = 1
    ) -> Iterator[tuple[int, list[Advice]]]:
        """Each move's number and mark. A seat gets only its own, since a mark shows cards."""
        for number, before in enumerate(self.tables(deal)[:-1], 1):
            if number >= first and viewer in (None, before.seat):
                yield number, self.mark(deal, number)

    def mark(self, deal: int, number: int) -> list[Advice]:
        """The agent's own moves, if it would not have made this one; otherwise nothing.

        A bid that is passed over card after card is marked only the first time.
        """
        advice, round_before = self._objection(deal, number), number - self.game.seats
        if advice and round_before > 0 and self._is_draw_pass(deal, round_before):
            earlier = self._objection(deal, round_before)
            if earlier and earlier[0].move == advice[0].move:
                return []
        return advice

    def costliest(self, deal: int, seat: int) -> list[tuple[int, Estimate]]:
        """The numbers and costs of a seat's marked moves, the costliest first."""
        marked = [number for number, advice in self.marks(deal, seat) if advice]
        costs = [(number, self.cost(deal, number)) for number in marked]
        return sorted(costs, key=lambda each: -each[1].mean)

    @functools.cached_property
    def _player(self) -> agents.Agent:
        return agents.load(strongest(self.game), self.game.name, self.rules, seed=0)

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

    def _around(self, deal: int, number: int) -> tuple[Table, str]:
        """The table before a move, and the move."""
        tables = self.tables(deal)
        whole_number("move", number, 1, len(tables) - 1)
        return tables[number - 1], str(tables[number].last_move)

    def _is_draw_pass(self, deal: int, number: int) -> bool:
        table, move = self._around(deal, number)
        return move == Frame.opening(table, table.seat).scene.draw_pass

    def _ask(self, deal: int, number: int) -> list[Advice]:
        table, move = self._around(deal, number)
        if self.agent.name == "random":
            return []
        with self._thinking:
            return objection(self.agent, table, move)

    def _cost(self, deal: int, number: int) -> Estimate:
        table, move = self._around(deal, number)
        if not (advice := self.mark(deal, number)):
            raise InputError(f"move {number} is not marked, so it has no cost")
        with self._thinking:
            return cost_of(table.view(), move, advice[0].move, self._player)
