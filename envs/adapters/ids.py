"""Makes a game known to PettingZoo and Gymnasium, as `paizhuo/NAME-vVERSION`."""

import multiprocessing

import gymnasium
import pettingzoo

from ..core.game import Game
from .aec import CardEnv


def register_ids(game: Game) -> None:
    """Register a game's ids with both libraries. `envs.register` calls this."""
    name, kwargs = f"paizhuo/{game.name}-v{game.version}", {"game": game.name}
    # Older releases of PettingZoo have no ids. Their users make a `CardEnv` themselves.
    if hasattr(pettingzoo, "register"):
        pettingzoo.register("aec", name, entry_point=CardEnv, kwargs=kwargs)
    # Named by strings, since opponents are agents and this package does not import those.
    gymnasium.register(
        name,
        entry_point="paizhuo.agents.gym:make_env",
        vector_entry_point="paizhuo.agents.gym:make_vector_env",
        kwargs=kwargs,
    )


# A worker that is not forked knows only what it imports, and from a notebook that is nothing.
# Every new process is sent these settings, and has to import this package to unpickle them.
vars(multiprocessing.current_process())["_config"]["paizhuo"] = register_ids
