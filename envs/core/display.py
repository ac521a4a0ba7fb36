"""How a table shows itself: as text, as a scene and as a picture."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ..pictures import Picture
from ..pictures.layout import draw
from ..scene import Scene
from ..text.scene_text import labelled, seat_word
from .engine import Engine
from .game import Move


class Display(ABC):
    """Each method shows the table as `seat` sees it, or without a seat with all cards up."""

    _engine: Engine
    _rows: np.ndarray

    @abstractmethod
    def _latest(self) -> Move | None:
        """The last whole move. In a match it may be of the deal before."""

    def render(self, seat: int | None = None) -> str:
        return self._engine.render(self._rows, seat)

    def scene(self, seat: int | None = None) -> Scene:
        return self._engine.scene(self._rows, seat)

    def picture(self, seat: int | None = None, names: Sequence[str] | None = None) -> Picture:
        return draw(self.scene(seat), seat or 0, names)

    def narrate(self, seat: int | None = None) -> str | None:
        """The last move and what came of it; None before the first."""
        if (move := self._latest()) is None:
            return None
        viewer = None if seat is None else self._engine.checked_seat(seat)
        told = self._engine.game.narrate(move.before[0], move.text, move.after[0], viewer)
        return labelled(seat_word(move.before["seat"][0]), told)

    def render_ended_deal(self, seat: int | None = None) -> str | None:
        """The deal that the last move ended, if it ended one. A match has already dealt again."""
        ended = self._ended_deal()
        return None if ended is None else self._engine.render(ended, seat)

    def ended_scene(self, seat: int | None = None) -> Scene | None:
        """Of the deal that the last move ended, if it ended one."""
        ended = self._ended_deal()
        return None if ended is None else self._engine.scene(ended, seat)

    def ended_returns(self) -> list[int] | None:
        """Of the deal that the last move ended, if it ended one, even in a match."""
        ended = self._ended_deal()
        return None if ended is None else ended["returns"][0].tolist()

    def _ended_deal(self) -> np.ndarray | None:
        move = self._latest()
        return move.after if move is not None and move.after["over"][0] else None

    def _repr_png_(self) -> bytes | None:
        """In a notebook: the view of the seat to move, and all the cards once the game is over."""
        if self._engine.game.scene is None:
            return None
        over = self._rows["episode"]["over"][0]
        return self.picture(None if over else int(self._rows["seat"][0])).png()
