"""The deal or match in progress, which is saved after each move."""

import contextlib
import functools
from collections.abc import Mapping
from typing import Any

from ....agents import Agent
from ....envs import InputError, Table
from ....envs.core.turns import take_turn
from ....envs.messages import message
from ....envs.records.format import Record
from ..frames import Frame
from ..saved.games import GameDetails, GameWriter, Overtaken, SavedGame, finished_part


class LiveGame:
    """`table` holds every card, and `frame` all that the person may see.

    `opponent` is the `versioned_name` of the agent that plays from now on.
    """

    def __init__(self, details: GameDetails, opponent: str, name: str | None = None) -> None:
        """A new game, or the saved one of that name as its files now have it."""
        self.details, self.writer = details, GameWriter(details.game, name)
        self.returns: list[int] = []
        self.save_fault = ""
        self._opponent, self._is_worth_keeping = opponent, name is not None
        self._earlier_turns = 0
        if name:
            self._restore(SavedGame.named(name))
        else:
            self.table = Table(
                details.game,
                details.seed,
                rules=details.rules,
                match=details.match,
                number=details.number,
            )
            self.frame = Frame.opening(self.table, details.seat)

    @property
    def turn(self) -> int:
        """A count that rises with each move and each deal, and is the same after a restart."""
        return self._earlier_turns + self.frame.moves

    def open_deal(self) -> None:
        """Go on to a match's next deal."""
        self._earlier_turns = self.turn + 1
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

    def keep(self) -> None:
        """Save the game from now on, though the person has not yet moved."""
        self._is_worth_keeping = True
        self.save()

    def save(self) -> None:
        """Save the game, or else set `save_fault`: a full disk does not stop play."""
        if not self._is_worth_keeping and not self.returns:
            return
        table, earlier = self.table, self.details.opponents
        progress = {
            "deals_opened": len(self.returns) + (not self.frame.over),
            "returns": list(self.returns),
            "opponents": earlier + [self._opponent] * (len(self.returns) - len(earlier)),
            "over": table.over,
            "outcome": int(table.returns[self.details.seat]) if table.over else None,
        }
        try:
            self.writer.save(table.record(), self.details.model_copy(update=progress))
            self.save_fault = ""
        except Overtaken:
            raise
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

    def _restore(self, saved: SavedGame) -> None:
        self.details = saved.details
        with saved.opened() as record:
            self._replay(record)
        if self.returns != saved.details.returns:  # it was stopped between its two files
            with contextlib.suppress(Overtaken):
                self.save()

    def _replay(self, record: Mapping[str, Any]) -> None:
        *earlier, latest = Record.from_json(record).deals
        if earlier and not latest.moves and self.details.deals_opened <= len(earlier):
            record = finished_part(record, len(earlier))  # the person was reading a result
        deal: list[Table] = []
        for table in Table.replay(record, self.details.seed, self.details.number):
            if table.last_move is None:
                self._earlier_turns, deal = self._earlier_turns + len(deal), []
            deal.append(table)
            self._note_result(table)
        self.table, opening = deal[-1], Frame.opening(deal[0], self.details.seat)
        self.frame = functools.reduce(Frame.after, deal[1:], opening)
