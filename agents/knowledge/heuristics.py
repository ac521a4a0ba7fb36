"""Runs a game's heuristic over a batch of decisions."""

import functools
from collections.abc import Callable

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Inputs
from ...envs.kernels.compiling import compile_apart, compile_loop
from .lookup import heuristic_kernel


def heuristic_actions(inputs: Inputs) -> np.ndarray:
    actions = np.empty(len(inputs), np.int64)
    records = inputs.game.observation.records(inputs.observation)
    heuristic_loop(inputs.game)(records, inputs.action_mask, actions)
    return actions


@functools.cache
def heuristic_loop(game: Game) -> Callable[[np.ndarray, np.ndarray, np.ndarray], None]:
    choose = heuristic_kernel(game)
    compile_apart(choose, game.name)  # the playouts call it too

    def heuristic(views: np.ndarray, masks: np.ndarray, actions: np.ndarray) -> None:
        for i in range(len(views)):
            actions[i] = choose(views[i], masks[i])

    return compile_loop(heuristic, game.name)
