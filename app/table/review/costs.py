"""What a move cost, as far as its seat could have known."""

import numpy as np

from ....agents import Agent
from ....arena.stats.estimates import Estimate
from ....envs import View
from ....envs.core.table import Worlds

WORLDS = 128


def cost_of(view: View, made: str, advised: str, player: Agent) -> Estimate:
    """How much more the advised move returns, over deals that agree with the view.

    Both moves are made in the same deals, and `player` plays on for every seat.
    """
    drawn = view.worlds(WORLDS, 0, history=view.game.history is not None)
    worlds = Worlds.joined([_after(drawn, view, move) for move in (advised, made)])
    player.reseed(0)
    player.play_on(worlds)
    with_advice, as_played = np.split(worlds.returns[:, view.seat], 2)
    low, high = view.game.returns
    return Estimate.of_returns((with_advice - as_played)[:, None], (low - high, high - low))


def _after(drawn: Worlds, view: View, move: str) -> Worlds:
    """Worlds make forced actions by themselves, so those are left out."""
    worlds, trial = drawn.take(np.arange(len(drawn))), view.table()
    for place, action in enumerate(view.actions_of(move)):
        if not place or trial.action_mask.sum() > 1:
            worlds.step(np.full(len(worlds), action))
        trial.step(action)
    return worlds
