"""The person's average return against each agent, over all the saved games."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....agents import shipped
from ....arena import Estimate
from ....envs import GAMES
from ....envs.messages import message, plural
from ..estimates import write_estimate
from ..opponents import agent_word
from .games import SavedGame


class Matchup(NamedTuple):
    """The deals that are averaged together."""

    game: str
    rules: str
    opponent: str
    """Its `versioned_name`."""


def averages(games: Iterable[SavedGame]) -> dict[Matchup, str]:
    """A sentence for each matchup. Every finished deal counts once, in a match too."""
    returns: dict[Matchup, list[int]] = defaultdict(list)
    for each in (saved.details for saved in games if saved.details.game in GAMES):
        deals = list(zip(each.opponents, each.returns, strict=False))
        for opponent, result in deals[each.shared_deals :]:
            returns[Matchup(each.game, each.rules, opponent)].append(result)
    return {matchup: _write_average(matchup, each) for matchup, each in returns.items()}


def _write_average(matchup: Matchup, returns: list[int]) -> str:
    estimate = Estimate.of_returns(np.array(returns, float)[:, None], GAMES[matchup.game].returns)
    return message(
        "against {agent}, over {deals}, your average is {result}",
        agent=agent_word("best" if matchup.opponent == shipped.RELEASES[-1] else matchup.opponent),
        deals=plural("{count} deal", "{count} deals", len(returns)),
        result=write_estimate(estimate),
    )
