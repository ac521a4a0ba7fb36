"""The person's running result against each agent, over all the saved games."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....arena.stats.estimates import Estimate
from ....envs import GAMES
from ....envs.messages import layout, message, plural
from ..opponents import agent_word
from .games import SavedGame


class Matchup(NamedTuple):
    game: str
    rules: str
    agent: str


def running_results(games: Iterable[SavedGame]) -> dict[Matchup, str]:
    """Every finished deal counts, in a match too."""
    returns: dict[Matchup, list[int]] = defaultdict(list)
    for each in (saved.details for saved in games):
        if each.returns and each.game in GAMES:
            returns[Matchup(each.game, each.rules, each.agent)] += each.returns
    return {matchup: _result(matchup, each) for matchup, each in returns.items()}


def _result(matchup: Matchup, returns: list[int]) -> str:
    estimate = Estimate.of_returns(np.array(returns, float)[:, None], GAMES[matchup.game].returns)
    return message(
        "against {agent}, over {deals}, your average is {result}",
        agent=agent_word(matchup.agent),
        deals=plural("{count} deal", "{count} deals", len(returns)),
        result=with_interval(estimate),
    )


def with_interval(estimate: Estimate) -> str:
    if math.isnan(estimate.low):
        return layout("{mean:+.2f}", mean=estimate.mean)
    return message(
        "{mean:+.2f} (95%: {low:+.2f} to {high:+.2f})",
        mean=estimate.mean,
        low=estimate.low,
        high=estimate.high,
    )
