"""The agents that need no network: random play, a game's heuristic, a user's function."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..envs import Game, PolicyError
from ..envs.kernels.compiling import compile_loop
from .base import Agent
from .knowledge import heuristic_kernel

Policy = Callable[[np.ndarray, np.ndarray], Any]
"""(observations [rows, n], masks [rows, actions]) -> one action a row."""


class RandomAgent(Agent):
    """Takes each legal action equally often."""

    def __init__(self, game: Game, seed: int | None) -> None:
        super().__init__("random", game, seed)

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        counts = np.count_nonzero(mask, axis=1)
        chosen = np.cumsum(counts) - counts + self.random.integers(counts)
        return np.flatnonzero(mask)[chosen] % self.game.actions

    def weigh(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return mask / mask.sum(axis=1, keepdims=True)


class HeuristicAgent(Agent):
    """A game's compiled rules of thumb. It is deterministic."""

    def __init__(self, game: Game) -> None:
        super().__init__("heuristic", game)
        _heuristic_loop(game)

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        actions = np.empty(len(mask), np.int64)
        _heuristic_loop(self.game)(self.game.observation.records(observation), mask, actions)
        return actions


@functools.cache
def _heuristic_loop(game: Game) -> Callable[[np.ndarray, np.ndarray, np.ndarray], None]:
    choose = heuristic_kernel(game)

    def heuristic(views: np.ndarray, masks: np.ndarray, actions: np.ndarray) -> None:
        for i in range(len(views)):
            actions[i] = choose(views[i], masks[i])

    return compile_loop(heuristic, game.name)


class FunctionAgent(Agent):
    """A user's policy. What it returns is checked; what it raises is reported under its name."""

    def __init__(self, name: str, game: Game, policy: Policy) -> None:
        super().__init__(name, game)
        self._policy = policy

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        try:
            actions = np.asarray(self._policy(observation.copy(), mask.copy()))
        except Exception as error:
            raise PolicyError(f"{self.name} raised {type(error).__name__}: {error}") from error
        if actions.shape != (len(mask),) or actions.dtype.kind not in "iu":
            raise PolicyError(
                f"{self.name} must return {len(mask)} whole numbers, an action for each row, "
                f"not {actions.dtype} of shape {actions.shape}"
            )
        if (strange := (actions < 0) | (actions >= self.game.actions)).any():
            last = self.game.actions - 1
            raise PolicyError(f"{self.name} chose {actions[strange][0]}; actions are 0 to {last}")
        return actions.astype(np.int64)
