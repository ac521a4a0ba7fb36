"""A record, move by move, with an agent's marks on the moves that it would not have made."""

import functools
import threading
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ... import agents
from ...envs import Table
from ...envs.errors import whole_number
from .advice import Advice, objection
from .watching import Frame


class Moment(NamedTuple):
    table: Table
    frame: Frame
    instead: Sequence[Advice]
    """What the agent prefers to the move that has just been made."""


class Review:
    def __init__(self, record: Any, agent: str) -> None:
        self.deals: list[list[Table]] = []
        for table in Table.replay(record):
            if table.last_move is None:
                self.deals.append([])
            self.deals[-1].append(table)
        self.game = self.deals[0][0].game
        self.agent = agents.load(agent, self.game.name, self.deals[0][0].rules, seed=0)
        self._objection, self._lock = functools.cache(self._ask), threading.Lock()

    def moments(self, deal: int, viewer: int | None) -> list[Moment]:
        """A mark shows cards of the mover's, so a seat is shown only those on its own moves."""
        tables = self.deals[whole_number("deal", deal, 0, len(self.deals) - 1)]
        moments = [Moment(tables[0], Frame.opening(tables[0], viewer), ())]
        for before, after in pairwise(tables):
            instead = (
                self._objection(before, after.last_move) if viewer in (None, before.seat) else ()
            )
            moments.append(Moment(after, moments[-1].frame.after(after), instead))
        return moments

    def _ask(self, table: Table, move: str) -> list[Advice]:
        with self._lock:
            return objection(self.agent, table, move)
