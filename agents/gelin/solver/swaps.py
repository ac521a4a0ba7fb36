"""Lets the rival, at a price, swap a duel's assassin for one that adds, or add or drop one unseen.

Without that, a solution would think a line safe from all that the rival holds in the other colour.
The price stands for what such a move costs it in the other half.
"""

from typing import NamedTuple

import numpy as np

from ....envs.kernels.compiling import kernel
from .regrets import ZERO, discounted

PRICE = 0.4
"""In points, before the stake."""
KEEP = 0


class DuelSwaps(NamedTuple):
    """Of one duel at one leaf. Each is [choice, holding]."""

    leads_to: np.ndarray
    """The holding after the choice."""
    regrets: np.ndarray
    strategy: np.ndarray


@kernel
def spread_chances(swaps: DuelSwaps, chances: np.ndarray, start: int, size: int) -> None:
    """From the chances of `size` holdings as they were laid, make those after the swaps."""
    for holding in range(size):
        if chances[holding] > 0:
            for choice in range(1, len(swaps.regrets)):
                after = swaps.leads_to[choice, start + holding] - start
                chances[after] += chances[holding] * swaps.strategy[choice, holding]
            chances[holding] *= swaps.strategy[KEEP, holding]


@kernel
def learn_swaps(swaps: DuelSwaps, won: np.ndarray, start: int, size: int, kept: np.float32) -> None:
    """From what each holding wins after the swaps, make what it wins as it was laid."""
    for holding in range(size):
        after, mean, total = swaps.leads_to[:, start + holding], ZERO, ZERO
        regrets, chances = swaps.regrets[:, holding], swaps.strategy[:, holding]
        for choice in range(len(after)):
            mean += chances[choice] * won[after[choice] - start]
        for choice in range(len(after)):
            regrets[choice] = discounted(regrets[choice] + won[after[choice] - start] - mean, kept)
            total += max(regrets[choice], ZERO)
        for choice in range(len(after) if total > 0 else 0):
            chances[choice] = max(regrets[choice], ZERO) / total
        won[holding] = mean
