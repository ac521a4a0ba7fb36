"""One agent against another."""

import functools
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...agents import AgentSpec
from ...envs import Rules
from ..play.deals import DealSet
from ..play.duplicate import play_pairs
from ..play.entrants import are_twins, load_entrants
from ..play.progress import Progress
from ..play.results import AgentResults
from ..stats.estimates import Estimate
from ..stats.scores import GameScore, Score, mean_return, score


@dataclass(frozen=True)
class Comparison(GameScore):
    """What `compare` gives: the first agent's `Score`, and what it was measured on.

    Attributes:
        game, agent, opponent: Their names.
        rules: The value of every option.
        deals, seed, match: As `compare` was given them.
        deal_set: The deals' stream, version and seed, such as `benchmark-v1/0`.
        reverse: Where an agent is alone among copies of the other, the opponent's score when it is
            the lone one. None in a game of two equal sides, or without `both_ways`.
        edge: Half the difference of those two scores. It changes sign when the agents swap.
    """

    opponent: str
    deals: int
    seed: int
    deal_set: str
    match: bool
    reverse: Score | None
    edge: Estimate | None

    def to_json(self) -> dict[str, Any]:
        """All the fields as a dict, ready for `json.dumps`."""
        return asdict(self)


def compare(
    game: str,
    agent: AgentSpec,
    opponent: AgentSpec,
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    match: bool = False,
    stream: str = "benchmark",
    both_ways: bool = True,
    progress: Progress = None,
    journal: str | Path | None = None,
    workers: int | None = None,
) -> Comparison:
    """Measure what `agent` wins from `opponent`, playing each deal with the seats exchanged.

    Args:
        game: The game's name.
        agent, opponent: Anything that `agents.load` takes: a name, a run's folder, a function.
        deals, seed, stream: It plays deals 0 to `deals` - 1 of this seed's stream.
        rules: A preset's name, or a dict of options.
        match: Play whole matches in place of single deals.
        both_ways: Where an agent is alone among copies of the other, also play the reverse.
        progress: True for a bar, or a function of the games played so far and their total.
        journal: A file that saves finished games. Those found in it are not played again.
        workers: How many threads or processes play. By default every core does, but a policy of
            your own stays in this thread.

    >>> result = compare("gelin", "heuristic", "random", deals=100)
    >>> 0 < result.low < result.mean < result.high
    True
    """
    deal_set = DealSet.checked(game, rules, deals, seed, stream, match)
    players = load_entrants([agent, opponent], game, rules, deal_set.seed)
    twins = are_twins(*players)
    pairs = [(0, 1), (1, 0)] if both_ways and deal_set.is_outnumbered else [(0, 1)]
    summarise = functools.partial(AgentResults.of, deal_set)
    ours, *theirs = play_pairs(deal_set, players, pairs, summarise, progress, journal, workers)
    reverse = edge = None
    if theirs:
        reverse = score(deal_set, theirs[0], twins)
        edge = mean_return(deal_set, np.hstack([ours.returns, -theirs[0].returns]), twins)
    return Comparison(
        **asdict(score(deal_set, ours, twins)),
        game=game,
        rules=dict(deal_set.rules),
        agent=players[0].name,
        opponent=players[1].name,
        deals=deal_set.count,
        seed=deal_set.seed,
        deal_set=str(deal_set),
        match=match,
        reverse=reverse,
        edge=edge,
    )
