"""The games. Importing this registers their PettingZoo ids."""

import pettingzoo

from . import banzipao, gelin, shengji
from .batch import Batch, Step
from .errors import IllegalMove, InputError
from .game import GAMES, Game, get_game
from .options import Rules
from .records import load_record, save_record
from .table import Table

__all__ = [
    "GAMES",
    "Batch",
    "Game",
    "IllegalMove",
    "InputError",
    "Rules",
    "Step",
    "Table",
    "get_game",
    "load_record",
    "register",
    "save_record",
]


def register(game: Game) -> None:
    """Make a game known by its name, and to PettingZoo as `paizhuo/NAME-vVERSION`."""
    GAMES[game.name] = game
    pettingzoo.register(
        "aec",
        f"paizhuo/{game.name}-v{game.version}",
        entry_point=f"{__name__}.aec:CardEnv",
        kwargs={"game": game.name},
    )


register(banzipao.GAME)
register(shengji.GAME)
register(gelin.GAME)
