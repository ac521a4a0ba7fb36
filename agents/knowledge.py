"""Finds what this package knows about playing a game, in the folder of the game's name.

`heuristic.py` there has the kernel `choose(observation, mask)`. `features.py` has `VERSION`, the
layout `FEATURES` and the kernel `describe(observation, actions, features)`. `summary.py` has the
observation's fields that are `LEFT_OUT`, the fields `ADDED` and the kernel `summarise(observation,
summary)`. All are optional.
"""

import importlib
import importlib.util
from collections.abc import Callable
from types import ModuleType

import numpy as np

from ..envs import Game, InputError
from ..envs.kernels.row import Row


def game_module(game: Game, name: str) -> ModuleType | None:
    package = f"{__package__}.{game.name}"
    if importlib.util.find_spec(package) and importlib.util.find_spec(f"{package}.{name}"):
        return importlib.import_module(f"{package}.{name}")
    return None


def heuristic_kernel(game: Game) -> Callable[[Row, np.ndarray], int]:
    if (module := game_module(game, "heuristic")) is None:
        raise InputError(f"{game.name} has no heuristic")
    return module.choose
