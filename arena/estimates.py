"""A mean with its 95% interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float

    @staticmethod
    def of(samples: np.ndarray) -> "Estimate":
        """Student's t interval for the mean of independent samples."""
        mean = float(samples.mean())
        error = samples.std(ddof=1) / np.sqrt(len(samples))
        margin = float(stdtrit(len(samples) - 1, 0.975) * error)
        return Estimate(mean, mean - margin, mean + margin)

    @staticmethod
    def of_ratio(totals: np.ndarray, counts: np.ndarray) -> "Estimate":
        """For the mean of samples that come in independent groups, from each group's total."""
        mean = float(totals.sum() / counts.sum())
        if np.count_nonzero(counts) < 2:
            return Estimate(mean, np.nan, np.nan)
        totals, counts = totals[counts > 0], counts[counts > 0]
        return Estimate.of(mean + (totals - mean * counts) / counts.mean())

    @staticmethod
    def among(returns: np.ndarray, chosen: np.ndarray) -> "Estimate":
        """For the mean of the chosen games, of [deals, lineups]."""
        return Estimate.of_ratio((returns * chosen).sum(axis=1), chosen.sum(axis=1))

    def __neg__(self) -> "Estimate":
        return Estimate(0 - self.mean, 0 - self.high, 0 - self.low)

    def __str__(self) -> str:
        return f"{self.mean:+.3f} [{self.low:+.3f}, {self.high:+.3f}]"
