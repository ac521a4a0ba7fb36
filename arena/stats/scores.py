"""The figures that sum up one agent's games against another."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..play.deals import DealSet
from ..play.results import AgentResults
from .estimates import Estimate
from .text import caveats, game_and_rules, with_note


@dataclass(frozen=True)
class Score(Estimate):
    """An agent's return a game with its 95% interval, and how often it won.

    Attributes:
        win_rate, loss_rate: The shares of games in which its return is above and below zero.
        win_low, win_high, loss_low, loss_high: Their 95% intervals.
        void_rate: The share of deals that were thrown in unplayed. They count as a return of 0.
        truncated_rate: The share of matches that were cut off with no winner. They count likewise.
        fallback_rate: The share of its free moves for which a language model gave no legal answer.
        opponent_fallback_rate: The same for the opponent.
    """

    win_rate: float
    loss_rate: float
    void_rate: float
    truncated_rate: float
    win_low: float
    win_high: float
    loss_low: float
    loss_high: float
    fallback_rate: float
    opponent_fallback_rate: float

    @property
    def caveats(self) -> str:
        """Such as `73% void`, or nothing if the agents themselves played every game out."""
        return caveats(vars(self))

    def __str__(self) -> str:
        return with_note(Estimate.__str__(self), self.caveats)


@dataclass(frozen=True)
class GameScore(Score):
    """A score that says its `game`, every option of its `rules`, and the `agent` it is about."""

    game: str
    rules: dict[str, Any]
    agent: str

    def __str__(self) -> str:
        setting = game_and_rules(self.game, self.rules)
        return with_note(f"{Estimate.__str__(self)} in {setting}", self.caveats)


def score(deals: DealSet, results: AgentResults, twins: bool = False) -> Score:
    """Sum up an agent's results. With `twins`, its opponent was the same policy."""
    returns = results.returns
    games = np.full(len(returns), returns.shape[1])
    wins = Estimate.of_share((returns > 0).sum(axis=1), games)
    losses = Estimate.of_share((returns < 0).sum(axis=1), games)
    tried, fallbacks = results.tallies.sum(axis=(0, 1)).T
    ours, theirs = (fallbacks / np.maximum(tried, 1)).tolist()
    return Score(
        **asdict(mean_return(deals, returns, twins)),
        win_rate=wins.mean,
        loss_rate=losses.mean,
        void_rate=float(results.void.mean()),
        truncated_rate=float(results.truncated.mean()),
        win_low=wins.low,
        win_high=wins.high,
        loss_low=losses.low,
        loss_high=losses.high,
        fallback_rate=ours,
        opponent_fallback_rate=theirs,
    )


def mean_return(deals: DealSet, returns: np.ndarray, twins: bool = False) -> Estimate:
    """The mean of [deals, playings] returns. Only twins that tie on every deal get exactly 0."""
    if twins and not returns.sum(axis=1).any():
        return Estimate(0.0, 0.0, 0.0)
    return Estimate.of_returns(returns, deals.limits)
