"""Finds a game's knowledge: declared in its folder of the package, or registered by a user."""

import importlib
import importlib.util
from collections.abc import Callable, Sequence

import numpy as np

from ...envs import BUILT_IN, Game, InputError, get_game
from ...envs.errors import whole_number
from ...envs.kernels.compiling import kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row, Rows
from .cards import CardLayout
from .declaration import NO_FEATURE, Features, GameKnowledge, Heuristic

_known: dict[Game, GameKnowledge] = {}
_settled: set[Game] = set()


def register(
    game: str,
    *,
    cards: CardLayout | None = None,
    heuristic: Heuristic | None = None,
    features: Sequence[Field] = (),
    describe: Callable[[Row, np.ndarray, Rows], None] | None = None,
    version: int = 1,
) -> None:
    """Say where the cards are in a game of your own, or give it a heuristic or features.

    With `cards`, the model of that name can learn the game.
    `heuristic(observation, mask)` returns an action; the agents `heuristic` and `rollout` play by
    it. `describe(observation, actions, features)` fills in one record of the fields `features` for
    each legal action. Both are compiled as kernels, and `docs/kuhn_knowledge.py` is an example.

    Register the features before the game's first network is made or loaded. To add more later, put
    them at the end and raise `version`: older weights then still load.
    """
    played = get_game(game)
    known = knowledge_of(played)
    if bool(features) != (describe is not None):
        raise InputError("features and describe go together")
    if cards is not None:
        if known.cards is not None:
            raise InputError(f"{game} has its card layout already")
        known = known._replace(cards=cards)
    if heuristic is not None:
        if known.heuristic is not None:
            raise InputError(f"{game} has its heuristic already")
        known = known._replace(heuristic=kernel(heuristic))
    if describe is not None:
        if known.features is not None:
            raise InputError(f"{game} has its features already")
        if played in _settled:
            raise InputError(f"register the features of {game} before its first network is made")
        layout, version = Layout(NO_FEATURE, *features), whole_number("version", version, 1)
        known = known._replace(features=Features(layout, kernel(describe), version))
    adopt(played, known)


def knowledge_of(game: Game) -> GameKnowledge:
    """The game's knowledge so far. A game's folder is imported only once it is asked for."""
    if game not in _known:
        folder = f"paizhuo.agents.{game.name}"
        is_declared = game in BUILT_IN and importlib.util.find_spec(folder)
        _known[game] = importlib.import_module(folder).KNOWLEDGE if is_declared else GameKnowledge()
    return _known[game]


def settled(game: Game) -> GameKnowledge:
    """The game's knowledge, for networks to be built on. It can then be given no features."""
    _settled.add(game)
    return knowledge_of(game)


def adopt(game: Game, knowledge: GameKnowledge) -> None:
    """Set the game's knowledge, as a worker does with what its parent process had registered."""
    _known[game] = knowledge


def heuristic_kernel(game: Game) -> Heuristic:
    """The game's heuristic. Raises `InputError` if it has none."""
    if (choose := knowledge_of(game).heuristic) is None:
        raise InputError(f"{game.name} has no heuristic: give it one with knowledge.register")
    return choose
