"""What an environment's observations hold, and their spaces."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces

from ..core.batch import Batch
from ..core.game import Game
from ..core.table import Table
from ..errors import InputError, shown
from ..kernels.layout import Layout

Parts: TypeAlias = dict[str, np.ndarray]
Observation: TypeAlias = np.ndarray | Parts


def box(layouts: Sequence[Layout], dtype: Any, repeats: tuple[int, ...] = ()) -> spaces.Box:
    """The space of these layouts' vectors, end to end."""
    low = np.tile(np.concatenate([layout.low for layout in layouts]), (*repeats, 1))
    high = np.tile(np.concatenate([layout.high for layout in layouts]), (*repeats, 1))
    return spaces.Box(low.astype(dtype), high.astype(dtype), dtype=dtype)


class Observer:
    """Gives the game's observation, and beside it the history and the rules if they are wanted.

    Gymnasium's take float32, since learners store what wrappers have scaled in the space's type.
    """

    def __init__(self, game: Game, dtype: Any, history: bool, rule_inputs: bool) -> None:
        for name, flag in {"history": history, "rule_inputs": rule_inputs}.items():
            if flag not in (False, True):
                raise InputError(f"{name} must be True or False, not {shown(flag)}")
        if history and game.history is None:
            raise InputError(f"{game.name} declares no history")
        self._game, self._dtype = game, dtype
        self._history, self._rule_inputs = history, rule_inputs

    def spaces(self) -> dict[str, Any]:
        game = self._game
        parts = {"observation": box([game.observation], self._dtype)}
        if self._history and game.history is not None:
            parts["history"] = box([game.history], self._dtype, (game.history.longest,))
        if self._rule_inputs:
            parts["rules"] = box([game.rule_inputs], self._dtype)
        return parts

    def space(self) -> Any:
        """Of what `packed` gives."""
        parts = self.spaces()
        return spaces.Dict(parts) if len(parts) > 1 else parts["observation"]

    def packed(self, parts: Parts) -> Observation:
        """The game's observation alone is an array, not a dict."""
        return parts if len(parts) > 1 else parts["observation"]

    def at_table(self, table: Table, seat: int, observation: np.ndarray) -> Parts:
        parts = {"observation": observation.astype(self._dtype, copy=False)}
        if self._history:
            parts["history"] = self._padded(table.view(seat).history[None])[0]
        if self._rule_inputs:
            parts["rules"] = self._game.rule_vector(table.rules).astype(self._dtype)
        return parts

    def in_batch(self, batch: Batch, observations: np.ndarray) -> Parts:
        """Of the seats to move, whose observations these are."""
        parts = {"observation": observations.astype(self._dtype)}
        if self._history:
            parts["history"] = self._padded(batch.history()[0])
        if self._rule_inputs:
            parts["rules"] = batch.rule_inputs().astype(self._dtype)
        return parts

    def at_end(self, batch: Batch, rows: np.ndarray, seats: np.ndarray) -> Parts:
        """Of one seat in each of these rows, as its last episode ended."""
        parts = {"observation": batch.final_observations(rows, seats).astype(self._dtype)}
        if self._history:
            parts["history"] = self._padded(batch.final_history(rows, seats)[0])
        if self._rule_inputs:
            parts["rules"] = batch.rule_inputs(rows).astype(self._dtype)
        return parts

    def _padded(self, histories: np.ndarray) -> np.ndarray:
        assert self._game.history is not None, "the constructor has checked"
        count, events, size = histories.shape
        padded = np.zeros((count, self._game.history.longest, size), self._dtype)
        padded[:, :events] = histories
        return padded
