"""Imagined deals that agree with a seat's view, for an agent that searches."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import IllegalMove, InputError, checked_indices, shown, whole_number
from ..kernels.row import joined_rows, take_rows
from .engine import Engine
from .history import NO_LOGS, Logs

MOST_WORLDS = 2**20


class Worlds:
    """Imagined deals that agree with all that a seat has seen, to be played out together.

    `view.worlds` and `batch.worlds` make them. Unlike a row of a `Batch`, a finished world is not
    dealt again. Where a method takes `chosen`, that is rising indices of worlds, or None for all.

    >>> from paizhuo import envs
    >>> worlds = envs.Table("gelin", seed=1).view().worlds(8, key=0)
    >>> while len(going := worlds.unfinished()):
    ...     observations, masks = worlds.look(going)
    ...     worlds.step(masks.argmax(axis=1), going)
    >>> worlds.returns.shape
    (8, 2)
    """

    def __init__(self, engine: Engine, rows: np.ndarray, logs: Logs | None = None) -> None:
        self.engine, self.rows, self.logs = engine, rows, logs

    def __len__(self) -> int:
        return len(self.rows)

    @staticmethod
    def drawn(
        engine: Engine, games: np.ndarray, count: int, key: int, logs: Logs | None = None
    ) -> "Worlds":
        """For each row in turn, `count` worlds that its seat to move cannot tell from it."""
        count = whole_number("count", count, 1, MOST_WORLDS)
        key = whole_number("key", key, -(2**63), 2**64 - 1)
        key -= 2**64 * (key >= 2**63)  # the same bits, as the kernels' signed number
        worlds = Worlds(engine, games, logs).take(np.repeat(np.arange(len(games)), count))
        for game, seat in enumerate(games["seat"].tolist()):
            own = worlds.rows[game * count : (game + 1) * count]
            engine.game.loops.redraw(own, seat, key ^ game)
        return worlds

    @staticmethod
    def joined(parts: Sequence["Worlds"]) -> "Worlds":
        """All these worlds as one set, in order. They must be of one game."""
        if len({part.engine.game.name for part in parts}) != 1:
            raise InputError("the worlds to be joined must be of one game")
        logs = [part.logs for part in parts if part.logs is not None]
        rows = joined_rows([part.rows for part in parts])
        return Worlds(parts[0].engine, rows, Logs.joined(logs) if len(logs) == len(parts) else None)

    def take(self, indices: Any) -> "Worlds":
        """Copies of the worlds at these indices, which may repeat and come in any order."""
        indices = checked_indices("indices", indices, len(self), rising=False)
        logs = None if self.logs is None else self.logs.take(indices)
        return Worlds(self.engine, take_rows(self.rows, indices), logs)

    def step(self, actions: Any, chosen: Any = None) -> None:
        """Make one action in each chosen world, and any after it that leave no choice.

        If any action is illegal, `IllegalMove` names its world and no world changes.
        """
        chosen = self._chosen(chosen)
        actions = self._legal(actions, chosen)
        self.engine.game.loops.imagine(self.rows, *(self.logs or NO_LOGS), chosen, actions)

    def look(self, chosen: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The observations and the action masks of the seats to move."""
        return self.engine.look(self.rows, self._chosen(chosen))[1:]

    def history(self, chosen: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The histories of the seats to move, and their lengths, as `Batch.history` gives them."""
        if self.logs is None:
            raise InputError("these worlds keep no history: draw them with history=True")
        chosen = self._chosen(chosen)
        return self.engine.recall(self.rows, self.logs, chosen, self.rows["seat"][chosen])

    def rule_inputs(self, chosen: Any = None) -> np.ndarray:
        """[worlds, r] int8: each one's rules, whose fields `game.rule_inputs` names."""
        return self.engine.game.rule_inputs.of_rows(self.rows)[self._chosen(chosen)]

    def hidden(self) -> np.ndarray:
        """[worlds, m] int8: what the seat to move does not know in each world."""
        return self.engine.hidden(self.rows)

    def unfinished(self) -> np.ndarray:
        """The indices of the worlds whose deal is not over."""
        return np.flatnonzero(~self.rows["over"])

    @property
    def returns(self) -> np.ndarray:
        """[worlds, seats] The deal's returns, even in a match; zero until it is over."""
        return self.rows["returns"].astype(np.float64)

    def _chosen(self, chosen: Any) -> np.ndarray:
        size = len(self)
        return np.arange(size) if chosen is None else checked_indices("chosen", chosen, size)

    def _legal(self, actions: Any, chosen: np.ndarray) -> np.ndarray:
        given, count = np.asarray(actions), len(chosen)
        if given.shape != chosen.shape or (count and given.dtype.kind not in "iu"):
            raise IllegalMove(f"expected {count} whole numbers, one a world, not {shown(actions)}")
        checked = given.astype(np.int64)
        index = self.engine.game.loops.first_refused(self.rows, chosen, checked, 0, count)
        if index < 0:
            return checked
        world = self.rows[chosen[index]]
        cause = "the deal is over" if world["over"] else f"seat {world['seat']}'s mask forbids it"
        raise IllegalMove(f"world {chosen[index]} cannot take action {given[index]}: {cause}")
