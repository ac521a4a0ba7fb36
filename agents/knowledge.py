"""What is known about playing a game: a heuristic, features and a summary. All are optional.

For the package's own games they are in the folder of the game's name. `heuristic.py` there has the
kernel `choose(observation, mask)`. `features.py` has `VERSION`, the layout `FEATURES` and the
kernel `describe(observation, actions, features)`. `summary.py` has the observation's fields that
are `LEFT_OUT`, the fields `ADDED` and the kernel `summarise(observation, summary)`. `rule_signs.py`
has the `SIGNS` by which an observation shows options, as `agents/core/rules.py` describes them.
"""

import importlib
import importlib.util
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..envs import Game, InputError, get_game
from ..envs.errors import whole_number
from ..envs.kernels.compiling import kernel
from ..envs.kernels.layout import Field, Layout
from ..envs.kernels.row import Row

NO_FEATURE = Field("zero", (), "unused")
"""What a game without features has. It stays first, so that weights from before them still fit."""

_parts: dict[tuple[Game, str], Any] = {}
"""Those that were registered or looked for. Compiled loops hold them, so they cannot change."""


def register(
    game: str,
    *,
    heuristic: Callable[[Row, np.ndarray], int] | None = None,
    features: Sequence[Field] = (),
    describe: Callable[[Row, np.ndarray, np.ndarray], None] | None = None,
    version: int = 1,
) -> None:
    """Give a game of your own its `heuristic`, or `features` and a kernel to `describe` them.

    Raise `version` when you add features, which go at the end.
    """
    played, parts = get_game(game), {}
    if bool(features) != (describe is not None):
        raise InputError("features and describe go together")
    if heuristic is not None:
        parts["heuristic"] = SimpleNamespace(choose=kernel(heuristic))
    if describe is not None:
        parts["features"] = SimpleNamespace(
            VERSION=whole_number("version", version, 1),
            FEATURES=Layout(NO_FEATURE, *features),
            describe=kernel(describe),
        )
    for name in parts:
        if _packaged(played, name) or _parts.get((played, name)):
            raise InputError(f"{game} has its {name} already")
        if (played, name) in _parts:
            raise InputError(f"register the {name} of {game} before its first network is made")
    adopt(played, parts)


def registered(game: Game) -> dict[str, Any]:
    """The parts that a game has been given, for another process to `adopt`."""
    return {name: part for (own, name), part in _parts.items() if own is game and part}


def adopt(game: Game, parts: Mapping[str, Any]) -> None:
    _parts.update({(game, name): part for name, part in parts.items()})


def game_module(game: Game, name: str) -> Any:
    """None if the game has no such part."""
    if (game, name) not in _parts:
        _parts[game, name] = _packaged(game, name)
    return _parts[game, name]


def heuristic_kernel(game: Game) -> Callable[[Row, np.ndarray], int]:
    module = _parts.get((game, "heuristic")) or _packaged(game, "heuristic")
    if module is None:
        raise InputError(f"{game.name} has no heuristic: give it one with knowledge.register")
    return module.choose


def _packaged(game: Game, name: str) -> Any:
    package = f"{__package__}.{game.name}"
    found = importlib.util.find_spec(package) if game.name.isidentifier() else None
    if found and found.submodule_search_locations and importlib.util.find_spec(f"{package}.{name}"):
        return importlib.import_module(f"{package}.{name}")
    return None
