"""The person's average return against each agent, over all the saved games."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....agents import shipped
from ....arena import Estimate
from ....envs import GAMES
from ....envs.messages import message, plural
from ..opponents import agent_word
from .games import SavedGame

ENOUGH_DEALS = 30
"""With fewer, an interval is too wide to tell a player anything."""


class Matchup(NamedTuple):
    """The deals that are averaged together."""

    game: str
    rules: str
    opponent: str
    """Its `versioned_name`."""


def averages(games: Iterable[SavedGame], with_intervals: bool = False) -> dict[Matchup, str]:
    """A sentence for each matchup. A deal that a seed has dealt again counts the first time."""
    returns: dict[Matchup, dict[tuple[int, ...], int]] = defaultdict(dict)
    known = (saved for saved in games if saved.details.game in GAMES)
    for each in (saved.details for saved in sorted(known, key=lambda saved: saved.played)):
        for deal, (opponent, result) in enumerate(zip(each.opponents, each.returns, strict=False)):
            cards = each.seed, each.number, each.match, deal, each.seat
            returns[Matchup(each.game, each.rules, opponent)].setdefault(cards, result)
    return {
        each: _write_average(each, [*deals.values()], with_intervals)
        for each, deals in returns.items()
    }


def _write_average(matchup: Matchup, returns: list[int], with_interval: bool) -> str:
    estimate = Estimate.of_returns(np.array(returns, float)[:, None], GAMES[matchup.game].returns)
    is_enough, verdict = (
        len(returns) >= ENOUGH_DEALS,
        message("too few deals to tell who is better"),
    )
    if is_enough and estimate.low > 0:
        verdict = message("you are clearly ahead")
    elif is_enough and estimate.high < 0:
        verdict = message("you are clearly behind")
    if is_enough and with_interval:
        verdict = message(
            "{verdict} (95%: {low:+.2f} to {high:+.2f})",
            verdict=verdict,
            low=estimate.low,
            high=estimate.high,
        )
    return message(
        "against {agent}, over {deals}, your average is {mean:+z.2f}: {verdict}",
        agent=agent_word("best" if matchup.opponent == shipped.RELEASES[-1] else matchup.opponent),
        deals=plural("{count} deal", "{count} deals", len(returns)),
        mean=estimate.mean,
        verdict=verdict,
    )
