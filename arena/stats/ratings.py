"""Bradley-Terry ratings by choix, on the Elo scale, with their intervals."""

import numpy as np
from scipy.sparse.csgraph import laplacian, shortest_path
from scipy.special import expit

from .estimates import TAIL, Estimate

ELO = 400 / np.log(10)
IMAGINED_TIE = 0.5
"""A win of this size each way keeps the rating of an unbeaten agent finite."""
NEXT_TO_NOTHING = 1e-9


def rate(edges: np.ndarray, anchor: int | None) -> np.ndarray:
    """[agents, 3] Each one's rating, and its 95% interval, from [agents, agents, deals] edges.

    An agent wins a deal if it comes out ahead over the deal's playings; a tie is half a win.
    The anchor's rating is 0, or without one the mean is. An end that nothing bounds is infinite.
    """
    wins = (np.sign(edges) + 1) / 2
    totals = wins.sum(axis=2)
    ratings = _fit(totals + IMAGINED_TIE, anchor)
    low, high = ratings.copy(), ratings.copy()
    for agent, worths in enumerate(_worths_of_wins(ratings, anchor)):
        if agent != anchor:
            low[agent] = min(low[agent], _fit(_best_case(wins, -worths), anchor)[agent])
            high[agent] = max(high[agent], _fit(_best_case(wins, worths), anchor)[agent])
    # An agent can be any distance above those who never beat it, directly or through others.
    beats = np.isfinite(shortest_path(totals > 0))
    base = slice(None) if anchor is None else [anchor]
    low[~beats[:, base].all(axis=1)] = -np.inf
    high[~beats[base].all(axis=0)] = np.inf
    return np.stack([ratings, low, high], axis=1)


def _worths_of_wins(ratings: np.ndarray, anchor: int | None) -> np.ndarray:
    """[agent, winner, loser] How fast the agent's rating rises as the winner wins more often."""
    chances = expit((ratings[:, None] - ratings) / ELO)
    slopes = np.linalg.pinv(np.asarray(laplacian(chances * chances.T)), rtol=1e-12)
    slopes -= 0 if anchor is None else slopes[anchor].copy()
    return slopes[:, :, None] - slopes[:, None, :]


def _best_case(wins: np.ndarray, worths: np.ndarray) -> np.ndarray:
    """[winner, loser] The shares of wins at the upper end of one rating's interval.

    Each deal gave the agent some share of the results that help it. That share has an interval
    like any other, and every pairing is moved the helpful way until its upper end is reached.
    """
    helpful, shares = np.maximum(worths, 0), wins.mean(axis=2)
    helped = Estimate.of_share(np.tensordot(helpful / helpful.sum(), wins), np.ones(wins.shape[2]))
    moved = (helped.high - helped.mean) / max(1 - helped.mean, NEXT_TO_NOTHING)
    moved = min(moved, 1 - TAIL)  # the exact bound on a result that was seen just once
    return shares + moved * ((np.sign(worths) + 1) / 2 - shares) + NEXT_TO_NOTHING


def _fit(wins: np.ndarray, anchor: int | None) -> np.ndarray:
    import choix  # it takes over half a second, which a comparison of two need not wait

    strengths = choix.ilsr_pairwise_dense(wins * (1 - np.eye(len(wins))), max_iter=10_000, tol=1e-5)
    return ELO * (strengths - (0 if anchor is None else strengths[anchor]))
