"""Imagined deals that agree with a seat's view, for an agent that searches."""

from collections.abc import Sequence

import numpy as np

from .engine import Engine
from .errors import InputError
from .history import NO_LOGS, Logs
from .kernels.row import joined_rows, take_rows


class Worlds:
    """Imagined deals, to be played out. Unlike a `Batch`, a finished one is not dealt again."""

    def __init__(self, engine: Engine, rows: np.ndarray, logs: Logs | None = None) -> None:
        self.engine, self.rows, self.logs = engine, rows, logs

    def __len__(self) -> int:
        return len(self.rows)

    @staticmethod
    def drawn(
        engine: Engine, games: np.ndarray, count: int, key: int, logs: Logs | None = None
    ) -> "Worlds":
        """For each game in turn, `count` that its seat to move cannot tell from it."""
        worlds = Worlds(engine, games, logs).take(np.repeat(np.arange(len(games)), count))
        for game, seat in enumerate(games["seat"].tolist()):
            own = worlds.rows[game * count : (game + 1) * count]
            engine.game.loops.redraw(own, seat, key ^ game)
        return worlds

    @staticmethod
    def joined(parts: Sequence["Worlds"]) -> "Worlds":
        logs = [part.logs for part in parts if part.logs is not None]
        rows = joined_rows([part.rows for part in parts])
        return Worlds(parts[0].engine, rows, Logs.joined(logs) if len(logs) == len(parts) else None)

    def take(self, indices: np.ndarray) -> "Worlds":
        """Copies of these worlds."""
        logs = None if self.logs is None else self.logs.take(indices)
        return Worlds(self.engine, take_rows(self.rows, indices), logs)

    def step(self, actions: np.ndarray, chosen: np.ndarray | None = None) -> None:
        """Make a legal action in every world, or each chosen one, and any forced ones after it."""
        chosen = np.arange(len(self)) if chosen is None else chosen
        self.engine.game.loops.imagine(self.rows, *(self.logs or NO_LOGS), chosen, actions)

    def look(self, chosen: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The observations and masks of the seats to move."""
        return self.engine.look(self.rows, chosen)[1:]

    def history(self, chosen: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The histories of the seats to move, and their lengths, as `Batch.history` gives them."""
        if self.logs is None:
            raise InputError("these worlds keep no history: draw them with history=True")
        chosen = np.arange(len(self)) if chosen is None else chosen
        return self.engine.recall(self.rows, self.logs, chosen, self.rows["seat"][chosen])

    def rule_inputs(self, chosen: np.ndarray | None = None) -> np.ndarray:
        inputs = self.engine.game.rule_inputs.of_rows(self.rows)
        return inputs if chosen is None else inputs[chosen]

    def hidden(self) -> np.ndarray:
        return self.engine.hidden(self.rows)

    def unfinished(self) -> np.ndarray:
        return np.flatnonzero(~self.rows["over"])

    @property
    def returns(self) -> np.ndarray:
        """[worlds, seats] Of the deal, even in a match; zero until it is over."""
        return self.rows["returns"].astype(np.float64)
