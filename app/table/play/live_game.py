"""The deal or match in progress, which is saved after each move."""

import functools
from collections.abc import Mapping
from typing import Any

from ....agents import Agent
from ....envs import InputError, Table, load_record
from ....envs.core.turns import take_turn
from ....envs.messages import message
from ....envs.records.format import Record
from ..frames import Frame
from ..saved.games import GameDetails, GameWriter, SavedGame, finished_part


class LiveGame:
    """`table` holds every card, and `frame` all that the person may see.

    `opponent` is the `versioned_name` of the agent that plays from now on.
    """

    def __init__(self, details: GameDetails, opponent: str, saved: SavedGame | None = None) -> None:
        self.details, self.writer = details, GameWriter(details.game, saved)
        self.returns: list[int] = []
        self.save_fault = ""
        self._opponent, self._is_worth_keeping = opponent, saved is not None
        self.table = Table(
            details.game,
            details.seed,
            rules=details.rules,
            match=details.match,
            number=details.number,
        )
        self.open_deal()
        if saved:
            self._restore(load_record(saved.path))
            if self.returns != saved.details.returns:  # it was stopped between its two files
                self.save()

    def open_deal(self) -> None:
        self.frame = Frame.opening(self.table, self.details.seat)

    def play(self, move: str, chosen: bool = True) -> None:
        """Make the person's move. Saving begins with the first that they have chosen."""
        self.table.play(move)
        self._is_worth_keeping |= chosen
        self._watch()

    def let_move(self, agent: Agent) -> None:
        """Have the agent make one whole move."""
        take_turn(self.table, agent)
        while self.table.last_move is None:
            take_turn(self.table, agent)
        self._watch()

    def save(self) -> None:
        """Save the game, or else set `save_fault`: a full disk does not stop play."""
        if not self._is_worth_keeping and not self.returns:
            return
        earlier = self.details.opponents
        opponents = earlier + [self._opponent] * (len(self.returns) - len(earlier))
        progress = {"returns": list(self.returns), "opponents": opponents, "over": self.table.over}
        try:
            self.writer.save(self.table.record(), self.details.model_copy(update=progress))
            self.save_fault = ""
        except (OSError, InputError) as error:
            self.save_fault = message("the game cannot be saved: {cause}", cause=str(error))

    def finished_record(self) -> dict[str, Any]:
        return finished_part(self.table.record(), len(self.returns))

    def _watch(self) -> None:
        self.frame = self.frame.after(self.table)
        self._note_result(self.table)

    def _note_result(self, table: Table) -> None:
        if returns := table.ended_returns():
            self.returns.append(returns[self.details.seat])

    def _restore(self, record: Mapping[str, Any]) -> None:
        *earlier, latest = Record.from_json(record).deals
        if earlier and not latest.moves:  # the person was reading a result
            record = finished_part(record, len(earlier))
        deal: list[Table] = []
        for table in Table.replay(record, self.details.seed, self.details.number):
            deal = [table] if table.last_move is None else [*deal, table]
            self._note_result(table)
        self.table, opening = deal[-1], Frame.opening(deal[0], self.details.seat)
        self.frame = functools.reduce(Frame.after, deal[1:], opening)
