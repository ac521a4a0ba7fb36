"""What whole moves are worth, as users are told it."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ..core.randomness import fresh_key, fresh_keys
from .race import Race, run

WORLDS = 64
"""The budget of an agent that has none of its own."""


class MoveValue(NamedTuple):
    """What `Agent.evaluate` says of one move. Intervals are of 95%, and cover the worlds' luck."""

    move: str
    """In notation."""
    value: float
    """The seat's expected return for the deal."""
    low: float
    """The lower end of its interval."""
    high: float
    """The upper end."""
    loss: float
    """How much less it is worth than the best of the moves."""
    loss_low: float
    """The lower end of that difference's interval, which is narrower: both meet the same cards."""
    loss_high: float
    """The upper end."""
    win: float
    """The chance that the seat's return is above zero."""


def move_values(race: Race, budget: int | None = None) -> list[MoveValue]:
    """Run the race, and give its moves with the leader first."""
    run([race], budget := budget or WORLDS)
    gains, counts = race.gains(), np.isfinite(race.values).sum(1)
    losses, scale = np.maximum(-gains.expected, 0), stdtrit(counts - 1, 0.975)
    values = np.clip(race.values[race.leader].mean() - losses, *race.view.game.returns)
    margins = scale * np.nanstd(race.values, 1, ddof=1) / np.sqrt(counts)
    figures = (
        *(values, *np.clip([values - margins, values + margins], *race.view.game.returns)),
        *(losses, losses - scale * gains.error, losses + scale * gains.error),
        _win_chances(race, values, 2 * budget),
    )
    rows = np.transpose(figures).tolist()
    order = np.lexsort([np.arange(len(rows)) != race.leader, losses])
    return [MoveValue(race.moves[index].move, *rows[index]) for index in order]


def _win_chances(race: Race, values: np.ndarray, playouts: int) -> np.ndarray:
    """Counted where the race saw the deals end, and otherwise read off a line through playouts."""
    if race.are_returns:
        wins = np.where(np.isnan(race.values), np.nan, race.values > 0)
        return np.clip(wins[race.leader].mean() + np.nanmean(wins - wins[race.leader], 1), 0, 1)
    lookahead, moves = race.lookahead._replace(depth=None), [each.actions for each in race.moves]
    drawn = race.draw(race.view, -(-playouts // len(moves)), fresh_key(race.random))
    worlds = lookahead.after_each(drawn, moves)
    returns = lookahead.values(worlds, fresh_keys(race.random, len(worlds)) | 1)[:, race.view.seat]
    slope = np.cov(returns > 0, returns, bias=True)[0, 1] / max(returns.var(), 1e-9)
    return np.clip((returns > 0).mean() + slope * (values - returns.mean()), 0, 1)
