"""Determinised Monte Carlo: try each action in imagined deals, and let the heuristic play them out.

Published figures depend on this agent. Do not change how it plays; give a better one a new name.
"""

import functools
from collections.abc import Callable

import numpy as np

from ...envs import Game, View
from ...envs.core.inputs import Inputs
from ...envs.core.worlds import Worlds
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.row import Rows
from ..agent import Agent, views_for
from ..core.chance import fresh_key, generator, one_hot
from ..knowledge import heuristic_kernel
from .heuristic import HeuristicAgent

HEATS = ((1 / 8, 8), (3 / 8, 3))
"""After each of these shares of the worlds, only so many rivals of the heuristic's action go on."""
MARGIN = 1.0
"""A rival must beat the heuristic's action by this many standard errors."""


class RolloutAgent(Agent):
    needs_views = True

    def __init__(self, name: str, game: Game, worlds: int, seed: int | None) -> None:
        super().__init__(name, game, seed)
        self.worlds = worlds
        self._heuristic = HeuristicAgent(game)

    def policy(self, inputs: Inputs) -> np.ndarray:
        return one_hot(self.game, self.sample(inputs))

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions = self._heuristic.sample(inputs)
        for place, view in enumerate(views_for(self, inputs)):
            if view.action_mask.sum() > 1:
                key = fresh_key(generator(inputs, place, self.random))
                actions[place] = self._best(view, int(actions[place]), key)
        return actions

    def _best(self, view: View, usual: int, key: int) -> int:
        rivals = np.setdiff1d(np.flatnonzero(view.action_mask), usual)
        worlds = view.worlds(self.worlds, key)
        return by_heats(worlds, usual, rivals, lambda *of: played_out(*of)[..., view.seat], MARGIN)


def by_heats(
    worlds: Worlds,
    usual: int,
    rivals: np.ndarray,
    returns_of: Callable[[Worlds, np.ndarray], np.ndarray],
    margin: float,
) -> int:
    """The usual action, unless a rival beats it by `margin` standard errors.

    `returns_of` gives [actions, worlds] what each action brings the seat.
    """

    def proven(gains: np.ndarray) -> np.ndarray:
        return gains.mean(1) - margin * gains.std(1) / np.sqrt(gains.shape[1])

    gains = np.zeros((len(rivals), 0))
    for share, places in (*HEATS, (1, 1)):
        fresh = worlds.take(np.arange(gains.shape[1], int(share * len(worlds))))
        returns = returns_of(fresh, np.append(usual, rivals))
        gains = np.hstack([gains, returns[1:] - returns[0]])
        ahead = np.argsort(-(gains.mean(1) if share < 1 else proven(gains)), kind="stable")
        rivals, gains = rivals[ahead[:places]], gains[ahead[:places]]
    return int(rivals[0]) if proven(gains)[0] > 0 else usual


def played_out(worlds: Worlds, actions: np.ndarray) -> np.ndarray:
    """[actions, worlds, seats] The returns if each action is made and the heuristic plays on."""
    trials = worlds.take(np.tile(np.arange(len(worlds)), len(actions)))
    trials.step(np.repeat(actions, len(worlds)))
    _, views, vectors, masks = worlds.engine.buffers(1)
    _playout_loop(worlds.engine.game)(trials.rows, views, vectors, masks, masks.view(np.bool_))
    return trials.returns.reshape(len(actions), len(worlds), -1)


@functools.cache
def _playout_loop(game: Game) -> Callable[..., None]:
    choose, show, act = heuristic_kernel(game), game.loops.show, game.loops.act_until_choice

    def playout(
        rows: Rows, views: Rows, vectors: np.ndarray, masks: np.ndarray, flags: np.ndarray
    ) -> None:
        for i in range(len(rows)):
            while not rows[i].over:
                show(rows[i], 0, views, vectors, masks)
                act(rows[i], choose(views[0], flags[0]))

    return compile_loop(playout, game.name)
