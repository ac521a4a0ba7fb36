"""The games: one at a time with `Table`, or many at once with `Batch`.

A `View` is what one seat knows. Records are JSON, and `read_decisions` turns them into arrays.
Importing this registers the games' PettingZoo and Gymnasium ids.
"""

from . import banzipao, gelin, shengji
from .adapters import register_ids
from .core.batch import Batch, Step
from .core.game import GAMES, Game, get_game
from .core.table import Table, View, Worlds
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
    "Worlds",
    "get_game",
    "load_record",
    "read_decisions",
    "read_records",
    "register",
    "save_record",
]


def register(game: Game) -> None:
    """Add a `Game`, so that tables, batches, agents, the arena and training know it by its name.

    PettingZoo and Gymnasium then know it as `paizhuo/NAME-vVERSION`. `docs/kuhn.py` is an example.
    """
    GAMES[game.name] = game
    register_ids(game)


register(banzipao.GAME)
register(shengji.GAME)
register(gelin.GAME)
BUILT_IN = tuple(GAMES.values())
