"""The games. Importing this registers their PettingZoo and Gymnasium ids."""

from . import banzipao, gelin, shengji
from .adapters import register_ids
from .batch import Batch, Step
from .datasets import DecisionBatch, read_decisions
from .errors import IllegalMove, InputError, PolicyError
from .game import GAMES, Game, get_game
from .options import Rules
from .record_files import load_record, read_records, save_record
from .replays import Replay
from .table import Table
from .view import View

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
