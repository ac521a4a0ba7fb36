"""Solves a half, an iteration at a time, and keeps the latest solutions."""

import functools
import threading
from collections.abc import Iterator

import numpy as np

from ....envs.kernels.compiling import compile_loop
from .half import Half, duels_in, fill_points
from .leaves import value_leaves
from .regrets import LEAST_REACH, Learner, match_regrets, update_regrets
from .tree import SIDES, Tree, half_tree

KEPT = 48
"""Solutions, of 4 MB each: enough for the deals that the arena plays side by side."""


class Solution:
    """Threads may share one, and its work."""

    def __init__(self, half: Half, iterations: int) -> None:
        self.half, self.iterations, self.tree = half, iterations, half_tree(duels_in(half))
        self._plan = np.zeros((len(self.tree.child), self.tree.placements[-1]), np.float32)
        self._steps, self._done, self._lock = self._iterate(), 0, threading.Lock()

    def advance(self) -> float:
        """Make another iteration if any is left, and give the share that is done."""
        with self._lock:
            if self._done < self.iterations:
                try:
                    self._done = next(self._steps, self.iterations)
                except BaseException:  # such as Ctrl-C, which ends the generator
                    self._steps, self._done = self._iterate(), 0
                    raise
            return self._done / self.iterations

    @property
    def plan(self) -> np.ndarray:
        """[nodes, placements] The chance that a side lays its cards so, if the other lets it."""
        while self.advance() < 1:
            pass
        return self._plan

    def _iterate(self) -> Iterator[int]:
        tree, plan = self.tree, self._plan
        points, plan[:] = points_of(self.half), 0
        regrets, strategy, reach, values = np.zeros((4, *plan.shape), np.float32)
        state, reach[0] = Learner(regrets, strategy, reach, values, plan), 1
        weights = np.arange(1, self.iterations + 1, dtype=np.float32) ** 2
        _begin(tree, state)
        for done, weight in enumerate(weights / weights.sum()):
            yield done
            _learn(tree, points, state, np.float32(1 - 1 / ((done + 1) ** 1.5 + 1)), weight)


solution_of = functools.lru_cache(KEPT)(Solution)


def points_of(half: Half) -> np.ndarray:
    """[side, duel, the other side's holding, its own] What the side wins, before the stake."""
    holdings = half_tree(duels_in(half)).holdings
    points = np.empty((SIDES, duels_in(half), len(holdings), len(holdings)), np.float32)
    _fill_points(half, holdings, points)
    return points


def begin(tree: Tree, state: Learner) -> None:
    for side in range(SIDES):
        match_regrets(tree, state, side, LEAST_REACH)


def learn(
    tree: Tree, points: np.ndarray, state: Learner, kept: np.float32, weight: np.float32
) -> None:
    for side in range(SIDES):
        value_leaves(tree, points, state, side)
        update_regrets(tree, state, side, kept)
        match_regrets(tree, state, side, weight)


_fill_points = compile_loop(fill_points, "gelin")
_begin, _learn = compile_loop(begin, "gelin"), compile_loop(learn, "gelin")
