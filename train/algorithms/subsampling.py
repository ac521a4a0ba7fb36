"""Chooses the decisions to learn from. Most teach little: the move was plain, or changed nothing.

Each is kept with a chance in proportion to the size of its gradient, and weighted by one over that
chance. So the expected gradient is that of learning from all of them.
"""

import numpy as np

CRITIC_SHARE = 0.15
"""The critic learns from a surprise even where the policy was certain."""
FLOOR = 0.1
"""Of the mean size, added to every decision's, for the losses that need no surprise."""


def gradient_sizes(advantage: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """How much each decision would teach. `norms` are of its log_prob's gradient."""
    sizes = np.abs(advantage) * (norms + CRITIC_SHARE)
    return sizes + FLOOR * sizes.mean() + 1e-12


def chances_to_keep(sizes: np.ndarray, share: float) -> np.ndarray:
    """In proportion to the sizes, but at most 1, and with a mean of about `share`."""
    chances = np.full(sizes.shape, 1.0) if share == 1 else sizes * (share / sizes.mean())
    for _ in range(3):
        chances = np.minimum(chances, 1)
        chances *= share / chances.mean()
    return np.minimum(chances, 1)


def subsample(
    sizes: np.ndarray, share: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Which decisions are kept, and the weight of each."""
    chances = chances_to_keep(sizes, share)
    kept = random.random(chances.shape) < chances
    kept.flat[chances.argmax()] = True  # never none at all
    return kept, (kept.mean() / chances).astype(np.float32)
