"""Finds what this package knows about playing a game, in the folder of the game's name.

`heuristic.py` there has the kernel `choose(observation, mask)`. `features.py` has `VERSION`, the
layout `FEATURES` and the kernel `describe(observation, actions, features)`. Both are optional.
"""

import importlib
import importlib.util
from types import ModuleType

from ..envs import Game


def game_module(game: Game, name: str) -> ModuleType | None:
    package = f"{__package__}.{game.name}"
    if importlib.util.find_spec(package) and importlib.util.find_spec(f"{package}.{name}"):
        return importlib.import_module(f"{package}.{name}")
    return None
