"""A mean with its 95% interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from .text import with_interval

TAIL = 0.025
Range = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A `mean`, and the `low` and `high` ends of its 95% interval.

    The ends are NaN where a single deal or run is all there is to go on.

    >>> print(Estimate.of_seeds([0.1, 0.2, 0.3]))
    +0.200 [-0.048, +0.448]
    """

    mean: float
    low: float
    high: float

    @staticmethod
    def of_returns(
        returns: np.ndarray, limits: Range, chosen: np.ndarray | None = None
    ) -> "Estimate":
        """The mean of [deals, playings] returns, or of those that the mask `chosen` picks.

        `limits` are the game's lowest and highest return. They can be absurdly far off, so an
        unseen deal is taken to go either way by as much as the largest one seen, twice an average
        game, or 1, whichever is most.
        """
        chosen = np.ones(returns.shape, np.bool_) if chosen is None else chosen
        totals, counts = (returns * chosen).sum(axis=1), chosen.sum(axis=1)
        largest = np.abs(totals / np.maximum(counts, 1)).max()
        reach = float(max(largest, 2 * np.abs(returns).mean(), 1))
        return _estimate(totals, counts, (max(-reach, limits[0]), min(reach, limits[1])), limits)

    @staticmethod
    def of_share(hits: np.ndarray, chances: np.ndarray) -> "Estimate":
        """A share, from two arrays: each deal's number of hits, and its number of chances."""
        return _estimate(hits, chances, (0, 1), (0, 1))

    @staticmethod
    def of_seeds(figures: Sequence[float] | np.ndarray) -> "Estimate":
        """A method's mean with Student's t interval, from one figure for each of its runs."""
        values = np.asarray(figures, float)
        count, mean = len(values), float(values.mean())
        if count < 2:
            return Estimate(mean, math.nan, math.nan)
        margin = float(stdtrit(count - 1, 1 - TAIL) * values.std(ddof=1)) / math.sqrt(count)
        return Estimate(mean, mean - margin, mean + margin)

    def __neg__(self) -> "Estimate":
        return Estimate(0 - self.mean, 0 - self.high, 0 - self.low)

    def __str__(self) -> str:
        return with_interval(self.mean, self.low, self.high, "+.3f")


def _estimate(totals: np.ndarray, counts: np.ndarray, extremes: Range, limits: Range) -> Estimate:
    """The games of one deal share their cards, so the independent samples are the deals."""
    totals, counts = totals[counts > 0], counts[counts > 0]
    mean = float(totals.sum() / counts.sum())
    if len(counts) < 2:
        return Estimate(mean, math.nan, math.nan)
    deviations = (totals - mean * counts) / counts.mean()
    low = mean - _margin_above(-deviations, mean - extremes[0])
    high = mean + _margin_above(deviations, extremes[1] - mean)
    return Estimate(mean, float(max(low, limits[0])), float(min(high, limits[1])))


def _margin_above(deviations: np.ndarray, extreme: float) -> float:
    """Student's t margin, widened for the two ways in which few, lopsided samples mislead it."""
    count, squares = len(deviations), float((deviations**2).sum())
    scale = stdtrit(count - 1, 1 - TAIL) ** 2 / count
    # Where the long tail is above, a higher mean comes with a higher variance, as in Wilson's
    # interval for a share. So margin² = scale × (variance + slope × margin).
    slope = max((deviations**3).sum() / squares, 0) if squares else 0
    lean = scale * slope / 2
    skewed = lean + math.sqrt(lean**2 + scale * squares / (count - 1))
    # This share of all deals could be extreme without one of them turning up.
    unseen = 1 - TAIL ** (1 / count)
    return max(skewed, unseen * extreme)
