"""What each placement wins at the leaves of a half. It is a sum over the duels."""

from typing import NamedTuple

import numpy as np

from ....envs.kernels.compiling import kernel
from .regrets import Learner
from .swaps import DuelSwaps, learn_swaps, spread_chances
from .tree import Tree


class Payoffs(NamedTuple):
    points: np.ndarray
    """[side, duel, the other side's holding, its own] What the side wins, before the stake."""
    rival: int
    swap_regrets: np.ndarray
    """[leaves, duel, choice, holding] The rival's."""
    swap_strategy: np.ndarray


@kernel
def value_leaves(tree: Tree, payoffs: Payoffs, state: Learner, side: int, kept: np.float32) -> None:
    """Fill in the values of the side's last moves, against the other side's present strategy."""
    inner, likely = len(tree.mover), np.empty(tree.placements[-1], np.uint16)
    chances, won = np.empty((2, len(tree.holdings)), np.float32)
    state.values[:] = 0
    for leaf in range(len(tree.span)):
        reach = state.reach[tree.latest[inner + leaf, 1 - side]]
        values, count = state.values[tree.latest[inner + leaf, side]], list_positive(reach, likely)
        for duel in range(tree.span.shape[2] if count else 0):
            low, _, high = tree.span[leaf, 1 - side, duel]
            holding_of = tree.holding_of[tree.pattern[leaf, 1 - side, duel]]
            chances[: high - low] = 0
            for placement in likely[:count]:
                chances[holding_of[placement]] += reach[placement]
            value_duel(tree, payoffs, side, leaf, duel, chances, won, kept)
            holding_of = tree.holding_of[tree.pattern[leaf, side, duel]]
            for placement in range(len(values)):
                values[placement] += won[holding_of[placement]]


@kernel
def value_duel(
    tree: Tree,
    payoffs: Payoffs,
    side: int,
    leaf: int,
    duel: int,
    chances: np.ndarray,
    won: np.ndarray,
    kept: np.float32,
) -> None:
    """From the `chances` of the other side's holdings, find what each of the side's has `won`."""
    start, own_swaps, end = tree.span[leaf, side, duel]
    low, others_swaps, high = tree.span[leaf, 1 - side, duel]
    points = payoffs.points[side, duel]
    swaps = DuelSwaps(
        tree.swapped, payoffs.swap_regrets[leaf, duel], payoffs.swap_strategy[leaf, duel]
    )
    if side == payoffs.rival:
        sum_rows(points[low:others_swaps], chances, start, won[: end - start])
        learn_swaps(swaps, won[: end - start], start, own_swaps - start, kept)
    else:
        spread_chances(swaps, chances, low, others_swaps - low)
        sum_rows(points[low:high], chances, start, won[: own_swaps - start])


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
