"""The games. Importing this registers their PettingZoo and Gymnasium ids."""

import gymnasium
import pettingzoo

from . import banzipao, gelin, shengji
from .batch import Batch, Step
from .errors import IllegalMove, InputError, PolicyError
from .game import GAMES, Game, get_game
from .options import Rules
from .records import load_record, save_record
from .replays import Replay
from .table import Table
from .worlds import Viewpoint

__all__ = [
    "GAMES",
    "Batch",
    "Game",
    "IllegalMove",
    "InputError",
    "PolicyError",
    "Replay",
    "Rules",
    "Step",
    "Table",
    "Viewpoint",
    "get_game",
    "load_record",
    "register",
    "save_record",
]


def register(game: Game) -> None:
    """Make a game known by its name, and to both libraries as `paizhuo/NAME-vVERSION`."""
    GAMES[game.name] = game
    name, kwargs = f"paizhuo/{game.name}-v{game.version}", {"game": game.name}
    pettingzoo.register("aec", name, entry_point=f"{__name__}.aec:CardEnv", kwargs=kwargs)
    # Named by strings, since opponents are agents and this package does not import those.
    gymnasium.register(
        name,
        entry_point="paizhuo.agents.gym:make_env",
        vector_entry_point="paizhuo.agents.gym:make_vector_env",
        kwargs=kwargs,
    )


register(banzipao.GAME)
register(shengji.GAME)
register(gelin.GAME)
