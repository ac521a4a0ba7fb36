"""Bradley-Terry ratings by choix, on the Elo scale, with intervals from resampling the deals."""

import choix
import numpy as np

ELO = 400 / np.log(10)
RESAMPLINGS = 400


def rate(edges: np.ndarray, anchor: int | None) -> np.ndarray:
    """[agents, 3] Each one's rating, and its 95% interval, from [agents, agents, deals] edges.

    An agent wins a deal if it comes out ahead over the deal's playings; a tie is half a win.
    The anchor's rating is 0, or without one the mean is.
    """
    wins, deals = (np.sign(edges) + 1) / 2, edges.shape[2]
    random = np.random.default_rng(0)
    weights = (
        np.bincount(random.integers(deals, size=deals), minlength=deals) for _ in range(RESAMPLINGS)
    )
    low, high = np.quantile([_fit(wins @ each, anchor) for each in weights], [0.025, 0.975], axis=0)
    return np.stack([_fit(wins.sum(axis=2), anchor), low, high], axis=1)


def _fit(wins: np.ndarray, anchor: int | None) -> np.ndarray:
    # One imagined tie for each pair keeps the rating of an unbeaten agent finite.
    counts = (wins + 0.5) * (1 - np.eye(len(wins)))
    strengths = choix.ilsr_pairwise_dense(counts, max_iter=10_000)
    return ELO * (strengths - (0 if anchor is None else strengths[anchor]))
