"""The agents that need no network: random play, a game's heuristic, a user's function."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Inputs
from ...envs.kernels.compiling import compile_loop
from ..agent import Agent
from ..core.chance import one_hot, uniforms
from ..core.checks import asked_actions
from ..knowledge import heuristic_kernel

Policy = Callable[[np.ndarray, np.ndarray], Any]
"""(observations [rows, n], masks [rows, actions]) -> one action a row."""


class RandomAgent(Agent):
    """Takes each legal action equally often."""

    def __init__(self, game: Game, seed: int | None) -> None:
        super().__init__("random", game, seed)

    def policy(self, inputs: Inputs) -> np.ndarray:
        return inputs.action_mask / inputs.action_mask.sum(axis=1, keepdims=True)

    def sample(self, inputs: Inputs) -> np.ndarray:
        counts = np.count_nonzero(inputs.action_mask, axis=1)
        if inputs.keys is None:
            places = self.random.integers(counts)
        else:
            places = (uniforms(inputs, self.random) * counts).astype(np.int64)
        legal = np.flatnonzero(inputs.action_mask)
        return legal[np.cumsum(counts) - counts + places] % self.game.actions


class HeuristicAgent(Agent):
    """A game's compiled rules of thumb. It is deterministic."""

    def __init__(self, game: Game) -> None:
        super().__init__("heuristic", game)
        _heuristic_loop(game)

    def policy(self, inputs: Inputs) -> np.ndarray:
        return one_hot(self.game, self.sample(inputs))

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions = np.empty(len(inputs), np.int64)
        records = self.game.observation.records(inputs.observation)
        _heuristic_loop(self.game)(records, inputs.action_mask, actions)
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

    can_be_copied = False

    def __init__(self, name: str, game: Game, policy: Policy) -> None:
        super().__init__(name, game)
        self._function = policy

    def policy(self, inputs: Inputs) -> np.ndarray:
        return one_hot(self.game, self.sample(inputs))

    def sample(self, inputs: Inputs) -> np.ndarray:
        return asked_actions(self.name, self._function, inputs)
