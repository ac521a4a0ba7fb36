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

    def __str__(self) -> str:
        return f"{self.mean:+.3f} [{self.low:+.3f}, {self.high:+.3f}]"
