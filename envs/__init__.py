"""The games. Importing this registers their PettingZoo and Gymnasium ids."""

from . import banzipao, gelin, shengji
from .adapters import register_ids
from .core.batch import Batch, Step
from .core.game import GAMES, Game, get_game
from .core.table import Table
from .core.view import View
from .errors import IllegalMove, InputError, PolicyError
from .options import Rules
from .records.datasets import DecisionBatch, read_decisions
from .records.files import load_record, read_records, save_record
from .records.replays import Replay

__all__ = [
    "GAMES",
    "Batch",
    "DecisionBatch",
    "Game",
    "IllegalMove",
    "InputError",
    "PolicyError",
    "Replay",
    "Rules",
    "Step",
    "Table",
    "View",
    "get_game",
    "load_record",
    "read_decisions",
    "read_records",
    "register",
    "save_record",
]


def register(game: Game) -> None:
    """Make a game known by its name, and to both libraries as `paizhuo/NAME-vVERSION`."""
    GAMES[game.name] = game
    register_ids(game)


register(banzipao.GAME)
register(shengji.GAME)
register(gelin.GAME)
BUILT_IN = tuple(GAMES.values())
