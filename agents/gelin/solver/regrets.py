"""Discounted regret minimisation, for all of a side's placements at once."""

from typing import NamedTuple

import numpy as np

from ....envs.kernels.compiling import kernel
from .tree import Tree

ZERO, HALF = np.float32(0), np.float32(0.5)
LEAST_REACH = np.float32(1e-6)
"""So that the plan also says what to do with a placement that it would never have made."""
LEAST_REGRET = np.float32(1e-12)
"""It keeps halved regrets from becoming denormal numbers, which are slow."""


class Learner(NamedTuple):
    """Each is [nodes, placements], for the side that moved to the node."""

    regrets: np.ndarray
    strategy: np.ndarray
    """The chance of the move and of its card."""
    reach: np.ndarray
    """The product of those chances over the side's moves so far."""
    values: np.ndarray
    """What the side wins from there on, weighted by the other side's reach."""
    plan: np.ndarray
    """The sum of the reaches over the iterations, the later ones counting more."""


@kernel
def discounted(regret: np.float32, kept: np.float32) -> np.float32:
    """A regret above zero keeps this share, and one below it half."""
    return regret * kept if regret > 0 else regret * HALF - LEAST_REGRET


@kernel
def update_regrets(tree: Tree, state: Learner, side: int, kept: np.float32) -> None:
    """Pass the values of the side's last moves up the tree, and regret what would have won more."""
    means = np.empty(tree.placements[-1], np.float32)
    for node in range(len(tree.mover) - 1, -1, -1):
        if tree.mover[node] != side:
            continue
        size, after = tree.placements[tree.laid[node, side] : tree.laid[node, side] + 2]
        means[:size] = 0
        for child in range(tree.first_child[node], tree.first_child[node + 1]):
            for start in range(0, after, size):
                chances, values = state.strategy[child, start:], state.values[child, start:]
                for i in range(size):
                    means[i] += chances[i] * values[i]
        for child in range(tree.first_child[node], tree.first_child[node + 1]):
            for start in range(0, after, size):
                regrets, values = state.regrets[child, start:], state.values[child, start:]
                for i in range(size):
                    regrets[i] = discounted(regrets[i] + values[i] - means[i], kept)
        before = state.values[tree.latest[node, side]]
        for i in range(size):
            before[i] += means[i]


@kernel
def match_regrets(tree: Tree, state: Learner, side: int, weight: np.float32) -> None:
    """Play in proportion to the regrets above zero, and add that to the plan."""
    totals = np.empty(tree.placements[-1], np.float32)
    for node in range(len(tree.mover)):
        if tree.mover[node] != side:
            continue
        size, after = tree.placements[tree.laid[node, side] : tree.laid[node, side] + 2]
        first, end = tree.first_child[node], tree.first_child[node + 1]
        totals[:size] = 0
        for child in range(first, end):
            for start in range(0, after, size):
                regrets = state.regrets[child, start:]
                for i in range(size):
                    totals[i] += max(regrets[i], ZERO)
        before, even = (
            state.reach[tree.latest[node, side]],
            np.float32(size / after / (end - first)),
        )
        for child in range(first, end):
            for start in range(0, after, size):
                regrets, chances = state.regrets[child, start:], state.strategy[child, start:]
                reach, plan = state.reach[child, start:], state.plan[child, start:]
                for i in range(size):
                    chance = max(regrets[i], ZERO) / totals[i] if totals[i] > 0 else even
                    chances[i], reach[i] = chance, chance * before[i]
                    plan[i] += weight * chance * (before[i] + LEAST_REACH)
