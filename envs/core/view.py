"""All that one seat knows of a deal, and nothing else."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import IllegalMove, InputError, whole_number
from ..kernels.chance import stream_key
from ..kernels.row import copy_rows
from ..records.transcripts import moves_in
from ..scene import Scene
from .engine import Engine
from .game import Game
from .history import Logs, SeenMove
from .past import Past
from .worlds import Worlds

if TYPE_CHECKING:
    from .table import Table


class View:
    """Made by `table.view()`, `batch.view(row)` and `View.from_record`. It never changes.

    Even its private members hold no hidden card. In their place it has stand-ins, which are drawn
    from what the seat knows and are the same for every deal that looks the same to it.
    """

    def __init__(
        self, engine: Engine, move_start: np.ndarray, picks: tuple[int, ...], past: Past, seat: int
    ) -> None:
        self.seat = engine.checked_seat(seat)
        self._engine = engine.without_seed()
        self._move_start = engine.redrawn(move_start, self.seat, 0)
        self._picks = picks if self.seat == move_start["seat"][0] else ()
        self._past = past.known_to(self.seat)

    @staticmethod
    def from_record(record: Any) -> "View":
        """The view that a seat's record describes, or an error at its first impossible move."""
        from ..records.positions import read_position  # which needs tables, which make views

        return read_position(record)

    def record(self) -> dict[str, Any]:
        """The position as JSON, with nothing that the seat has not seen."""
        from ..records.positions import write_position

        start, log = self._move_start, self._past.log
        return write_position(self._engine, start, log, self.seat, self._picks)

    @property
    def game(self) -> Game:
        return self._engine.game

    @property
    def rules(self) -> dict[str, Any]:
        return dict(self._engine.rules)

    @property
    def rule_inputs(self) -> np.ndarray:
        """The rules as numbers, laid out by `game.rule_inputs`."""
        return self.game.rule_inputs.of_rules(self._engine.rules)

    @property
    def in_match(self) -> bool:
        return self._engine.max_deals > 0

    @property
    def phase(self) -> str:
        return self.game.phases[int(self._move_start["phase"][0])]

    @property
    def to_move(self) -> int | None:
        """The seat to move; None once the deal is over."""
        return None if self._move_start["over"][0] else int(self._move_start["seat"][0])

    @property
    def picks(self) -> tuple[int, ...]:
        """The actions that the seat has already taken towards its move."""
        return self._picks

    @property
    def observation(self) -> np.ndarray:
        if self.to_move == self.seat:
            return self._engine.look(self._rows())[1][0]
        return self._engine.observe(self._move_start, [self.seat])[0]

    @property
    def action_mask(self) -> np.ndarray:
        """It is all false unless the seat is to move."""
        if self.to_move == self.seat:
            return self._engine.look(self._rows())[2][0]
        return np.zeros(self.game.actions, np.bool_)

    @property
    def hand(self) -> list[str]:
        """In notation. It is empty in a game that declares no scene."""
        if self.game.scene is None:
            return []
        return [card.name for card in self.scene().places[self.seat].hand if card.name]

    @property
    def history(self) -> np.ndarray:
        """[events, game.history.size] int8. It is empty in a game without a history."""
        if self.game.history is None:
            return np.zeros((0, 0), np.int8)
        return self._engine.history_of(self._move_start, self._past.log, self.seat)

    @property
    def moves(self) -> list[SeenMove]:
        """Each whole move of this deal with its seat, as this seat saw it: (2, "bury ?")."""
        if self.game.history is None:
            return list(self._past.told.get(self.seat, ()))
        return self._engine.moves_of(self._move_start, self._past.log, self.seat)

    def narrated_moves(self) -> list[SeenMove]:
        """`moves`, each with what came of it, found by playing the stand-in deal again."""
        if (positions := self.game.positions) is None:
            return self.moves
        deal, texts = positions.write(self._engine, self._move_start, self._past.log, None)
        alone = Engine(self.game.name, self.rules, False, None, 0, "training")
        moves = moves_in(alone, alone.with_deal(alone.blank, deal), texts)
        narrate = self.game.narrate
        return [
            (int(move.before["seat"][0]), narrate(move.before[0], text, move.after[0], self.seat))
            for text, move in zip(texts, moves, strict=True)
        ]

    def legal_moves(self) -> Iterator[str]:
        """Each whole move that the seat may make, once. They are found as they are asked for."""
        if self.to_move == self.seat:
            yield from self._engine.legal_moves(self._move_start)

    def actions_of(self, move: str) -> list[int]:
        """The actions that make a whole move, or `IllegalMove` with the rule that it breaks."""
        if self.to_move not in (None, self.seat):
            raise IllegalMove(f"seat {self.to_move} is to move, not seat {self.seat}")
        return self._engine.play(self._move_start, move)[1]

    def render(self) -> str:
        return self._engine.render(self._rows(), self.seat)

    def scene(self) -> Scene:
        return self._engine.scene(self._move_start, self.seat)

    def text(self, language: str = "en") -> str:
        """All that a reader needs in order to move, in "en" or "zh"."""
        from ..text.prompt import tell

        return tell(self, language)

    def table(self, seed: int = 0) -> "Table":
        """A whole table that agrees with the view. The seed draws what the seat has not seen."""
        from .table import Table

        key = stream_key("resample", whole_number("seed", seed, 0))
        world = self._engine.redrawn(self._move_start, self.seat, key)
        return Table.at(self._engine, world, self._past, self._picks)

    def worlds(self, count: int, key: int, history: bool = False) -> Worlds:
        """Ways that the hidden cards may lie, with no regard to how well the others have played."""
        if self.to_move != self.seat:
            raise InputError(f"worlds are drawn for the seat to move, and seat {self.seat} is not")
        logs = Logs.of(self._engine.history, self._past.log) if history else None
        return Worlds.drawn(self._engine, self._rows(), count, key, logs)

    def _rows(self) -> np.ndarray:
        """With the cards picked so far."""
        rows = copy_rows(self._move_start) if self._picks else self._move_start
        for action in self._picks:
            self.game.loops.step(rows, action)
        return rows

    def __repr__(self) -> str:
        return f"<View {self.game.name}, seat {self.seat}>"
