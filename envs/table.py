"""One game in progress, played by moves in notation or by actions."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .engine import LAST_DEAL_NUMBER, Engine
from .errors import IllegalMove, InputError, shown, whole_number
from .game import Game
from .kernels.chance import stream_key
from .kernels.row import allows, copy_rows
from .options import Rules
from .pictures import Picture, draw
from .records import Played, Record
from .scene import Scene
from .worlds import Viewpoint

_ONLY_ROW = np.zeros(1, np.int64)


class _Move(NamedTuple):
    before: np.ndarray
    text: str
    after: np.ndarray


class Table:
    """Episode `number` of a seed's stream, or a given `deal`. Without a seed, a fresh one."""

    def __init__(
        self,
        game: str,
        seed: int | None = None,
        *,
        deal: Mapping[str, Any] | None = None,
        rules: Rules = None,
        match: bool = False,
        max_deals: int | None = None,
        stream: str = "training",
        number: int = 0,
    ) -> None:
        engine = Engine(game, rules, match, max_deals, seed, stream)
        self._begin(engine, whole_number("number", number, 0, LAST_DEAL_NUMBER), deal)

    @classmethod
    def on(cls, engine: Engine, number: int, deal: Mapping[str, Any] | None = None) -> "Table":
        """A table for one of an engine's episodes."""
        table = cls.__new__(cls)
        table._begin(engine, number, deal)
        return table

    def _begin(self, engine: Engine, number: int, deal: Mapping[str, Any] | None) -> None:
        self._engine = engine
        self._rows = engine.begin(np.array([number]))
        if deal is not None:
            self._rows = engine.with_deal(self._rows, deal)
        # Rows are replaced and never changed, so copies of a table can share them.
        self._move_start = self._rows
        self._picks: tuple[int, ...] = ()
        self._deals: tuple[tuple[np.ndarray, tuple[str, ...]], ...] = ((self._rows, ()),)
        self._last: _Move | None = None
        self._resampled = False
        # Actions made by `advance` whose moves are not yet written down, and the row before them.
        self._unwritten: tuple[int, ...] = ()
        self._written_to = self._rows

    @property
    def game(self) -> Game:
        return self._engine.game

    @property
    def rules(self) -> dict[str, Any]:
        return dict(self._engine.rules)

    @property
    def seat(self) -> int:
        """The seat to move; at the end, the one that moved last."""
        return int(self._rows["seat"][0])

    @property
    def phase(self) -> str:
        """The kind of decision to be made."""
        return self.game.phases[int(self._rows["phase"][0])]

    @property
    def over(self) -> bool:
        return bool(self._rows["episode"]["over"][0])

    @property
    def truncated(self) -> bool:
        """The match reached `max_deals` without a winner."""
        return bool(self._rows["episode"]["truncated"][0])

    @property
    def returns(self) -> list[float]:
        """One number a seat: zero until the episode is over, and then final."""
        return [float(value) for value in self._rows["episode"]["returns"][0]]

    @property
    def last_move(self) -> str | None:
        """The move that has just been completed; None before the first, and during one."""
        self._write_moves()
        return None if self._last is None or self._picks else self._last.text

    @property
    def action_mask(self) -> np.ndarray:
        return self.look()[1]

    def observe(self, seat: int) -> np.ndarray:
        return self._engine.observe(self._rows, [seat])[0]

    def look(self) -> tuple[np.ndarray, np.ndarray]:
        """The observation and the mask of the seat to move."""
        _, observations, masks = self._engine.look(self._rows, _ONLY_ROW)
        return observations[0], masks[0]

    def viewpoint(self) -> Viewpoint:
        """The game as the seat to move knows it, for an agent that searches."""
        self._check_not_over()
        return Viewpoint(self._engine, self._rows)

    def state(self) -> np.ndarray:
        """The privileged state, for critics. An agent must not see it."""
        return self._engine.state(self._rows)[0]

    def render(self, seat: int | None = None) -> str:
        """The table as text, as `seat` sees it; without a seat, with all cards up."""
        return self._engine.render(self._rows, seat)

    def render_ended_deal(self, seat: int | None = None) -> str | None:
        """The deal that the last move ended, if it ended one. A match has already dealt again."""
        ended = self._ended_deal()
        return None if ended is None else self._engine.render(ended, seat)

    def scene(self, seat: int | None = None) -> Scene:
        """What there is to draw, as `seat` sees it; without a seat, with all cards up."""
        return self._engine.scene(self._rows, seat)

    def ended_scene(self, seat: int | None = None) -> Scene | None:
        """Of the deal that the last move ended, if it ended one."""
        ended = self._ended_deal()
        return None if ended is None else self._engine.scene(ended, seat)

    def picture(self, seat: int | None = None, names: Sequence[str] | None = None) -> Picture:
        """The table drawn as `seat` sees it; without a seat, with all cards up."""
        return draw(self.scene(seat), seat or 0, names)

    def _repr_png_(self) -> bytes | None:
        """In a notebook: the view of the seat to move, and all the cards once the game is over."""
        drawable = self.game.scene is not None
        return self.picture(None if self.over else self.seat).png() if drawable else None

    def _ended_deal(self) -> np.ndarray | None:
        self._write_moves()
        return self._last.after if self._last is not None and self._last.after["over"][0] else None

    def narrate(self, seat: int | None = None) -> str | None:
        """The last move and what came of it, as `seat` saw them; None before the first."""
        self._write_moves()
        if self._last is None:
            return None
        before, move, after = self._last
        viewer = None if seat is None else self._engine.checked_seat(seat)
        return f"seat {before['seat'][0]}: {self.game.narrate(before[0], move, after[0], viewer)}"

    def advance(self, action: Any) -> None:
        """As `step`, but quicker, since the move is not put into words until someone asks."""
        rows = copy_rows(self._rows)
        made = self.game.is_action(action) and self.game.loops.step(rows, int(action))
        if not made or (self._engine.max_deals and rows["over"][0]):
            self.step(action)  # says why not, or deals again
            return
        if not self._unwritten:
            self._written_to = self._rows
        self._rows, self._unwritten = rows, (*self._unwritten, int(action))

    def _write_moves(self) -> None:
        if actions := self._unwritten:
            self._rows, self._unwritten = self._written_to, ()
            for action in actions:
                self.step(action)

    def step(self, action: Any) -> str | None:
        """Make one action. Returns the move in notation once the action completes it."""
        self._write_moves()
        self._check_not_over()
        if not self.game.is_action(action):
            last = self.game.actions - 1
            raise IllegalMove(f"an action is a whole number from 0 to {last}, not {shown(action)}")
        action, before = int(action), self._rows
        rows = copy_rows(before)
        if not self.game.loops.step(rows, action):
            reason = self.game.explain(self._move_start[0], [*self._picks, action])
            raise IllegalMove(f"seat {self.seat} cannot take action {action}: {reason}")
        move = self.game.notation.write_move(before[0], action)
        if move is None:
            self._rows, self._picks = rows, (*self._picks, action)
        else:
            self._finish_move(rows, move)
        return move

    def play(self, move: str) -> None:
        """Make a whole move, in place of any actions already taken towards one."""
        self._write_moves()
        self._check_not_over()
        if not isinstance(move, str):
            raise IllegalMove(f"a move is text, not {shown(move)}; step() takes an action")
        rows = copy_rows(self._move_start)
        try:
            written = self._spell(rows, self.game.notation.read_move(rows[0], move))
        except InputError as error:
            refusal = IllegalMove(f"seat {self.seat} cannot play {shown(move)}: {error}")
            refusal.reason = str(error)
            raise refusal from None
        self._finish_move(rows, written)

    def actions_of(self, move: str) -> list[int]:
        """The actions that make a whole move. Plays that differ only in suits may share them."""
        self.copy().play(move)  # refuses an illegal one
        self._write_moves()
        return self.game.notation.read_move(copy_rows(self._move_start)[0], move)

    def _spell(self, rows: np.ndarray, actions: Sequence[int]) -> str:
        written = None
        for action in actions:
            if not allows(rows[0], action):
                raise IllegalMove(self.game.explain(self._move_start[0], actions))
            written = self.game.notation.write_move(rows[0], action)
            self.game.loops.step(rows, action)
        assert written is not None, "read_move gives the actions of a whole move"
        return written

    def _finish_move(self, rows: np.ndarray, move: str) -> None:
        *earlier, (opening, moves) = self._deals
        self._deals = (*earlier, (opening, (*moves, move)))
        self._last = _Move(self._move_start, move, rows)
        self._rows, self._picks = rows, ()
        if rows["over"][0] and not self.over:
            self._rows = copy_rows(rows)
            self.game.loops.next_deal(self._rows, self._engine.blank)
            self._deals = (*self._deals, (self._rows, ()))
        self._move_start = self._rows

    def _check_not_over(self) -> None:
        if self.over:
            raise IllegalMove("the game is over")

    def copy(self) -> "Table":
        return copy.copy(self)

    def resample(self, seat: int, seed: int) -> "Table":
        """A table that `seat` cannot tell from this one, with all that it has not seen redrawn.

        The result depends only on the seat's view and the seed. A finished game stays as it is.
        """
        self._write_moves()
        key = stream_key("resample", whole_number("seed", seed, 0))
        world = self.copy()
        world._rows = copy_rows(self._move_start)
        self.game.loops.redraw(world._rows, self._engine.checked_seat(seat), key)
        world._move_start, world._picks, world._resampled = world._rows, (), True
        world._deals, world._last = ((world._rows, ()),), None
        if seat == self.seat:
            for action in self._picks:
                world.step(action)
        return world

    def record(self) -> dict[str, Any]:
        """The deal and the whole moves so far, ready for JSON."""
        if self._resampled:
            raise InputError("a resampled table has no record: its cards were never dealt")
        self._write_moves()
        write_deal, length = self.game.notation.write_deal, self._engine.max_deals
        deals = [Played(write_deal(opening[0]), moves) for opening, moves in self._deals]
        unusual = None if length == self.game.max_deals else length
        return Record(self.game.name, self.rules, deals, length > 0, unusual).to_json()

    @classmethod
    def from_record(cls, record: Any, seed: int = 0) -> "Table":
        """The table after a record's moves. The seed draws any further deals of a match."""
        *_, table = cls.replay(record, seed)
        return table

    @classmethod
    def replay(cls, record: Any, seed: int = 0) -> Iterator["Table"]:
        """The table at the start of each of a record's deals, and after each move."""
        game, rules, deals, match, max_deals = Record.from_json(record)
        table = cls(game, seed, rules=rules, match=match, max_deals=max_deals)
        for number, (deal, moves) in enumerate(deals, 1):
            where = f"deal {number}, " if match else ""
            if table.over or len(table._deals) != number:
                cause = "the match is over" if table.over else "the one before it is unfinished"
                raise InputError(f"deal {number} cannot be played: {cause}")
            table._rows = table._move_start = table._engine.with_deal(table._rows, deal)
            table._deals, table._last = (*table._deals[:-1], (table._rows, ())), None
            yield table.copy()
            for count, move in enumerate(moves, 1):
                try:
                    if len(table._deals) != number:
                        raise IllegalMove("the deal is over")
                    table.play(move)
                except IllegalMove as error:
                    raise IllegalMove(f"{where}move {count}: {error}") from None
                yield table.copy()

    def __repr__(self) -> str:
        status = "over" if self.over else f"seat {self.seat} to move"
        return f"<Table {self.game.name}, {status}>"
