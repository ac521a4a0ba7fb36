"""Bradley-Terry ratings by choix, on the Elo scale, with intervals from reweighting the deals."""

import choix
import numpy as np
from scipy.sparse.csgraph import shortest_path

from .estimates import TAIL

ELO = 400 / np.log(10)
RESAMPLINGS = 400
IMAGINED_TIE = 0.5
"""A win of this size each way keeps the rating of an unbeaten agent finite."""
NEXT_TO_NOTHING = 1e-4


def rate(edges: np.ndarray, anchor: int | None) -> np.ndarray:
    """[agents, 3] Each one's rating, and its 95% interval, from [agents, agents, deals] edges.

    An agent wins a deal if it comes out ahead over the deal's playings; a tie is half a win.
    The anchor's rating is 0, or without one the mean is. An end that nothing bounds is infinite.
    """
    wins = (np.sign(edges) + 1) / 2
    totals = wins.sum(axis=2)
    ratings = _fit(totals + IMAGINED_TIE, anchor)
    low, high = _resampled_interval(wins, anchor)
    # An agent can be any distance above those who never beat it, directly or through others.
    beats = np.isfinite(shortest_path(totals > 0))
    base = slice(None) if anchor is None else [anchor]
    low = np.where(beats[:, base].all(axis=1), np.minimum(low, ratings), -np.inf)
    high = np.where(beats[base].all(axis=0), np.maximum(high, ratings), np.inf)
    return np.stack([ratings, low, high], axis=1)


def _resampled_interval(wins: np.ndarray, anchor: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Spans two Bayesian bootstraps: of the deals alone, and with an imagined win for each side.

    For two agents and lopsided outcomes, these give the two ends of the exact binomial interval.
    """
    random, fits = np.random.default_rng(0), []
    for _ in range(RESAMPLINGS):
        totals = wins @ random.exponential(size=wins.shape[2])
        imagined = random.exponential(size=totals.shape)
        fits.append([_fit(totals + extra, anchor) for extra in (NEXT_TO_NOTHING, imagined)])
    low, high = np.quantile(fits, [TAIL, 1 - TAIL], axis=0, method="weibull")
    return low.min(axis=0), high.max(axis=0)


def _fit(wins: np.ndarray, anchor: int | None) -> np.ndarray:
    strengths = choix.ilsr_pairwise_dense(wins * (1 - np.eye(len(wins))), max_iter=10_000, tol=1e-4)
    return ELO * (strengths - (0 if anchor is None else strengths[anchor]))
