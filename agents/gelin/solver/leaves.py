"""What each placement wins at the leaves of a half. It is a sum over the duels."""

import numpy as np

from ....envs.kernels.compiling import kernel
from .regrets import Learner
from .tree import Tree


@kernel
def value_leaves(tree: Tree, points: np.ndarray, state: Learner, side: int) -> None:
    """Fill in the values of the side's last moves, against the other side's present strategy."""
    inner, likely = len(tree.mover), np.empty(tree.placements[-1], np.uint16)
    chances, won = np.empty((2, len(tree.holdings)), np.float32)
    state.values[:] = 0
    for leaf in range(len(tree.span)):
        reach = state.reach[tree.latest[inner + leaf, 1 - side]]
        values, count = state.values[tree.latest[inner + leaf, side]], list_positive(reach, likely)
        for duel in range(points.shape[1] if count else 0):
            (low, high), (start, end) = tree.span[leaf, 1 - side, duel], tree.span[leaf, side, duel]
            holding_of = tree.holding_of[tree.pattern[leaf, 1 - side, duel]]
            chances[: high - low] = 0
            for placement in likely[:count]:
                chances[holding_of[placement]] += reach[placement]
            sum_rows(points[side, duel, low:high], chances, start, won[: end - start])
            holding_of = tree.holding_of[tree.pattern[leaf, side, duel]]
            for placement in range(len(values)):
                values[placement] += won[holding_of[placement]]


@kernel
def list_positive(reach: np.ndarray, placements: np.ndarray) -> int:
    """Most placements soon have no chance, and can be skipped."""
    count = 0
    for placement in range(len(reach)):
        placements[np.uint64(count)] = placement
        count += reach[placement] > 0
    return count


@kernel
def sum_rows(rows: np.ndarray, weights: np.ndarray, start: int, total: np.ndarray) -> None:
    """The weighted sum of the rows, from the column `start` on."""
    total[:] = 0
    for index in range(len(rows)):
        if weights[index] > 0:
            weight, row = weights[index], rows[index, start:]
            for column in range(len(total)):
                total[column] += weight * row[column]
