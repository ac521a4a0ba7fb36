"""What a searching agent is given: its seat's view, and worlds that agree with that view."""

from collections.abc import Sequence

import numpy as np

from .engine import Engine
from .kernels.row import joined_rows, take_rows


class Viewpoint:
    """A game as the seat to move knows it. Nothing that it hands out depends on a hidden card."""

    def __init__(self, engine: Engine, rows: np.ndarray) -> None:
        self._engine, self._rows = engine, rows
        seats, observations, masks = engine.look(rows)
        self.seat, self.observation, self.action_mask = int(seats[0]), observations[0], masks[0]

    def worlds(self, count: int, key: int) -> "Worlds":
        """Ways that the hidden cards may lie, with no regard to how the others have played."""
        return Worlds.drawn(self._engine, self._rows, count, key)


class Worlds:
    """Imagined deals, to be played out. Unlike a `Batch`, a finished one is not dealt again."""

    def __init__(self, engine: Engine, rows: np.ndarray) -> None:
        self.engine, self.rows = engine, rows

    def __len__(self) -> int:
        return len(self.rows)

    @staticmethod
    def drawn(engine: Engine, games: np.ndarray, count: int, key: int) -> "Worlds":
        """For each game in turn, `count` that its seat to move cannot tell from it."""
        rows = take_rows(games, np.repeat(np.arange(len(games)), count))
        for game, seat in enumerate(games["seat"].tolist()):
            engine.game.loops.redraw(rows[game * count : (game + 1) * count], seat, key ^ game)
        return Worlds(engine, rows)

    @staticmethod
    def joined(parts: Sequence["Worlds"]) -> "Worlds":
        return Worlds(parts[0].engine, joined_rows([part.rows for part in parts]))

    def take(self, indices: np.ndarray) -> "Worlds":
        """Copies of these worlds."""
        return Worlds(self.engine, take_rows(self.rows, indices))

    def step(self, actions: np.ndarray, chosen: np.ndarray | None = None) -> None:
        """Make a legal action in every world, or each chosen one, and any forced ones after it."""
        chosen = np.arange(len(self)) if chosen is None else chosen
        self.engine.game.loops.imagine(self.rows, chosen, actions)

    def look(self, chosen: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The observations and masks of the seats to move."""
        return self.engine.look(self.rows, chosen)[1:]

    def hidden(self) -> np.ndarray:
        return self.engine.hidden(self.rows)

    def unfinished(self) -> np.ndarray:
        return np.flatnonzero(~self.rows["over"])

    @property
    def returns(self) -> np.ndarray:
        """[worlds, seats] Of the deal, even in a match; zero until it is over."""
        return self.rows["returns"].astype(np.float64)
