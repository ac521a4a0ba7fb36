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
    """The methods that show a `Table`: as `seat` sees it, or without a seat with all cards up."""

    _engine: Engine
    _rows: np.ndarray

    @abstractmethod
    def _latest(self) -> Move | None:
        """The last whole move. In a match it may be of the deal before."""

    def render(self, seat: int | None = None) -> str:
        """The table as text: as a seat sees it, or without one with all cards up."""
        return self._engine.render(self._rows, seat)

    def scene(self, seat: int | None = None) -> Scene:
        """What a seat sees of the table, as data for drawing; without a seat, all cards up."""
        return self._engine.scene(self._rows, seat)

    def picture(self, seat: int | None = None, names: Sequence[str] | None = None) -> Picture:
        """The table drawn as a seat sees it, or without one with all cards up.

        `names` has one for each seat. The picture shows itself in a notebook, and has `save(path)`.
        """
        return draw(self.scene(seat), seat or 0, names)

    def narrate(self, seat: int | None = None) -> str | None:
        """The last move and what came of it, as a seat saw them; None before the first move."""
        if (move := self._latest()) is None:
            return None
        viewer = None if seat is None else self._engine.checked_seat(seat)
        narration = self._engine.game.narrate(move.before[0], move.text, move.after[0], viewer)
        return labelled(seat_word(move.before["seat"][0]), narration)

    def render_ended_deal(self, seat: int | None = None) -> str | None:
        """As `render`, of the deal that the last move ended, or None. A match has dealt again."""
        ended = self._ended_deal()
        return None if ended is None else self._engine.render(ended, seat)

    def ended_scene(self, seat: int | None = None) -> Scene | None:
        """As `scene`, of the deal that the last move ended; None if it ended none."""
        ended = self._ended_deal()
        return None if ended is None else self._engine.scene(ended, seat)

    def ended_returns(self) -> list[int] | None:
        """The returns of the deal that the last move ended, even in a match; otherwise None."""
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
