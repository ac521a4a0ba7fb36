"""What came of one agent's games against another, and the figures that sum it up."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from ...envs import Rules, get_game
from ..play.duplicate import DealSet, Playing
from .estimates import Estimate, Range

RATES = {
    "void_rate": "void",
    "truncated_rate": "truncated",
    "fallback_rate": "of moves random",
    "opponent_fallback_rate": "of opponent's moves random",
}
"""What a reader must know beside a score, and the words that follow each share."""


class Outcomes(NamedTuple):
    """Each begins [deals, lineups]."""

    returns: np.ndarray
    void: np.ndarray
    truncated: np.ndarray
    tallies: np.ndarray
    """[deals, lineups, 2, 2] The agent's `tally`, and then the opponent's."""

    @staticmethod
    def of(deals: DealSet, playings: Sequence[Playing]) -> "Outcomes":
        """From one block's playings, for the agent that had the seats of each lineup in turn."""
        game, columns = get_game(deals.game), []
        for seats, playing in zip(game.lineups, playings, strict=True):
            truncated = playing.finals["episode"]["truncated"]
            void = np.zeros_like(truncated)
            if game.void is not None and not deals.match:  # a match goes on after a void deal
                void = game.void(playing.finals)
            ours = np.isin(range(game.seats), seats)
            tallies = np.stack([playing.tallies[:, side].sum(axis=1) for side in (ours, ~ours)], 1)
            columns.append((playing.returns[:, seats[0]], void, truncated, tallies))
        return Outcomes(*(np.stack(each, axis=1) for each in zip(*columns, strict=True)))

    @staticmethod
    def joined(blocks: Sequence["Outcomes"]) -> "Outcomes":
        return Outcomes(*map(np.concatenate, zip(*blocks, strict=True)))


@dataclass(frozen=True)
class Score(Estimate):
    """`mean`, `low` and `high` are the agent's return a game, and its 95% interval."""

    win_rate: float
    """The share of games in which the agent's return is above zero."""
    loss_rate: float
    void_rate: float
    """The share of deals that were thrown in unplayed. They count, with a return of 0."""
    truncated_rate: float
    """The share of matches that were cut off without a winner. They count likewise."""
    win_low: float
    win_high: float
    loss_low: float
    loss_high: float
    fallback_rate: float
    """The share of its free moves for which a language model gave no legal answer."""
    opponent_fallback_rate: float

    @staticmethod
    def of(deals: DealSet, outcomes: Outcomes, against_itself: bool) -> "Score":
        returns = outcomes.returns
        games = np.full(len(returns), returns.shape[1])
        wins = Estimate.of_share((returns > 0).sum(axis=1), games)
        losses = Estimate.of_share((returns < 0).sum(axis=1), games)
        tried, fallbacks = outcomes.tallies.sum(axis=(0, 1)).T
        ours, theirs = (fallbacks / np.maximum(tried, 1)).tolist()
        return Score(
            **asdict(mean_return(deals, returns, against_itself)),
            win_rate=wins.mean,
            loss_rate=losses.mean,
            void_rate=float(outcomes.void.mean()),
            truncated_rate=float(outcomes.truncated.mean()),
            win_low=wins.low,
            win_high=wins.high,
            loss_low=losses.low,
            loss_high=losses.high,
            fallback_rate=ours,
            opponent_fallback_rate=theirs,
        )

    @property
    def undecided(self) -> str:
        """Such as `73% void`, or nothing if the agents themselves played every game out."""
        return undecided(*(getattr(self, rate) for rate in RATES))

    def __str__(self) -> str:
        return with_note(Estimate.__str__(self), self.undecided)


def mean_return(deals: DealSet, returns: np.ndarray, against_itself: bool) -> Estimate:
    """A level score leaves room for a rare difference, unless the two agents are one."""
    if against_itself and not returns.sum(axis=1).any():
        return Estimate(0.0, 0.0, 0.0)
    return Estimate.of_returns(returns, return_limits(deals))


def return_limits(deals: DealSet) -> Range:
    return (-1, 1) if deals.match else get_game(deals.game).returns


def undecided(*rates: float) -> str:
    """From the first few of the `RATES`."""
    named = zip(rates, RATES.values(), strict=False)
    return ", ".join(f"{100 * rate:.3g}% {kind}" for rate, kind in named if rate > 0)


def with_note(text: str, note: str) -> str:
    return f"{text} ({note})" if note else text


def rules_in_short(game: str, rules: Rules) -> str:
    """As `--rules` takes them: `standard,decks=1`."""
    book = get_game(game).rulebook
    return book.describe(book.resolve(rules))
