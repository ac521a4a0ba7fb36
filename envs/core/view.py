"""What one seat knows of a deal. `table.View` completes it with the ways to and from a table."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from ..errors import IllegalMove
from ..kernels.row import copy_rows
from ..records.positions import write_position
from ..records.transcripts import moves_in
from ..scene import Scene
from .engine import Engine
from .game import Game
from .history import SeenMove
from .past import Past


class BaseView:
    """All of a `View` that needs no table.

    Even its private members hold no hidden card. In their place it has stand-ins, which are drawn
    from what the seat knows and are the same for every deal that looks the same to it.
    """

    def __init__(
        self, engine: Engine, move_start: np.ndarray, picks: tuple[int, ...], past: Past, seat: int
    ) -> None:
        self.seat = engine.checked_seat(seat)
        """The seat whose view this is."""
        self._engine = engine.without_seed()
        self._move_start = engine.redrawn(move_start, self.seat, 0)
        self._picks = picks if self.seat == move_start["seat"][0] else ()
        self._past = past.known_to(self.seat)

    @property
    def game(self) -> Game:
        """The `Game` that is being played."""
        return self._engine.game

    @property
    def rules(self) -> dict[str, Any]:
        """The value of every option, by name."""
        return dict(self._engine.rules)

    @property
    def rule_inputs(self) -> np.ndarray:
        """The rules as an int8 vector, whose fields `game.rule_inputs` names."""
        return self.game.rule_inputs.of_rules(self._engine.rules)

    @property
    def in_match(self) -> bool:
        """Whether the deal is part of a match."""
        return self._engine.max_deals > 0

    @property
    def phase(self) -> str:
        """The kind of decision to be made: one of `game.phases`."""
        return self.game.phases[int(self._move_start["phase"][0])]

    @property
    def to_move(self) -> int | None:
        """The seat to move; None once the deal is over."""
        return None if self._move_start["over"][0] else int(self._move_start["seat"][0])

    @property
    def picks(self) -> tuple[int, ...]:
        """The actions that the seat has already taken towards a move of several cards."""
        return self._picks

    @property
    def observation(self) -> np.ndarray:
        """The seat's observation: an int8 vector, whose fields `game.observation.split` names."""
        if self.to_move == self.seat:
            return self._engine.look(self._rows())[1][0]
        return self._engine.observe(self._move_start, [self.seat])[0]

    @property
    def action_mask(self) -> np.ndarray:
        """[actions] bool: the legal actions. It is all false unless the seat is to move."""
        if self.to_move == self.seat:
            return self._engine.look(self._rows())[2][0]
        return np.zeros(self.game.actions, np.bool_)

    @property
    def hand(self) -> list[str]:
        """The seat's cards, such as `["3S", "RJ"]`; empty in a game that declares no scene."""
        if self.game.scene is None:
            return []
        return [card.name for card in self.scene().places[self.seat].hand if card.name]

    @property
    def history(self) -> np.ndarray:
        """[events, columns] int8: the deal so far, one row for each card or word of a move.

        `game.history` names the columns. It is empty in a game without a history.
        """
        if self.game.history is None:
            return np.zeros((0, 0), np.int8)
        return self._engine.history_of(self._move_start, self._past.log, self.seat)

    @property
    def moves(self) -> list[SeenMove]:
        """Each whole move of this deal with its seat, as this seat saw it: `(2, "bury ?")`."""
        if self.game.history is None:
            return list(self._past.narrated.get(self.seat, ()))
        return self._engine.moves_of(self._move_start, self._past.log, self.seat)

    def narrated_moves(self) -> list[SeenMove]:
        """`moves`, each with what came of it, such as who took the trick."""
        if (positions := self.game.positions) is None:
            return self.moves
        # The stand-in deal is played again, and narrated to this seat.
        deal, texts = positions.write(self._engine, self._move_start, self._past.log, None)
        engine = Engine(self.game.name, self.rules)
        moves = moves_in(engine, engine.with_deal(engine.blank, deal), texts)
        narrate = self.game.narrate
        return [
            (int(move.before["seat"][0]), narrate(move.before[0], text, move.after[0], self.seat))
            for text, move in zip(texts, moves, strict=True)
        ]

    def legal_moves(self) -> Iterator[str]:
        """Yield each whole move that the seat may make, once; none unless it is to move.

        They are found one at a time, so take only what you need: a Shengji burial has millions.
        """
        if self.to_move == self.seat:
            yield from self._engine.legal_moves(self._move_start)

    def actions_of(self, move: str) -> list[int]:
        """The actions that make a whole move. An illegal one raises `IllegalMove` with the rule."""
        if self.to_move not in (None, self.seat):
            raise IllegalMove(f"seat {self.to_move} is to move, not seat {self.seat}")
        return self._engine.play(self._move_start, move)[1]

    def render(self) -> str:
        """The table as text, as the seat sees it."""
        return self._engine.render(self._rows(), self.seat)

    def scene(self) -> Scene:
        """What the seat sees of the table, as data for drawing."""
        return self._engine.scene(self._move_start, self.seat)

    def record(self) -> dict[str, Any]:
        """The position, ready for JSON, with nothing that the seat has not seen.

        `View.from_record` reads it back.
        """
        start, log = self._move_start, self._past.log
        return write_position(self._engine, start, log, self.seat, self._picks)

    def at_move_start(self) -> Self:
        """The view as it was before the seat's `picks`."""
        view = copy.copy(self)
        view._picks = ()
        return view

    def _rows(self) -> np.ndarray:
        """The row with the cards that have been picked so far."""
        rows = copy_rows(self._move_start) if self._picks else self._move_start
        for action in self._picks:
            self.game.loops.step(rows, action)
        return rows

    def __repr__(self) -> str:
        return f"<View {self.game.name}, seat {self.seat}>"
