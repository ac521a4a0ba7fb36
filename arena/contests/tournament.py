"""Every pairing of several agents, on the same deals."""

import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, combinations, permutations
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...agents import Agent, AgentSpec
from ...agents.core.names import OURS, built_in
from ...envs import InputError, Rules, get_game
from ..play.deals import DealSet
from ..play.duplicate import play_pairs
from ..play.entrants import are_twins, load_entrants
from ..play.games import Block
from ..play.progress import Progress
from ..play.results import AgentResults
from ..stats.scores import score
from .standings import Pairing, Tournament

Entrants: TypeAlias = Sequence[AgentSpec] | Mapping[str, AgentSpec]

MOST_DEALS = 10**6
"""Fewer than in a comparison, since a tournament keeps every game."""
LADDER = ("random", "heuristic", "best-0.3", "best")


def tournament(
    game: str,
    agents: Entrants,
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    match: bool = False,
    stream: str = "benchmark",
    progress: Progress = True,
    journal: str | Path | None = None,
    workers: int | None = None,
) -> Tournament:
    """Play every pair of agents on the same duplicate deals, and rate them.

    `agents` is a list of what `agents.load` takes, or a dict that gives them names of your own.
    The other arguments are those of `compare`.

    >>> result = tournament("gelin", {"mine": "heuristic", "chance": "random"}, deals=100)
    >>> list(result.ratings["agent"])
    ['mine', 'chance']
    """
    deal_set = DealSet.checked(game, rules, deals, seed, stream, match, most=MOST_DEALS)
    names, players = named_entrants(agents, game, rules, deal_set.seed, "a tournament")
    pairs = list((permutations if deal_set.is_outnumbered else combinations)(range(len(names)), 2))
    twins = [are_twins(players[one], players[other]) for one, other in pairs]
    summarise = functools.partial(_sides, deal_set)
    played = play_pairs(deal_set, players, pairs, summarise, progress, journal, workers)
    pairings = {}
    for (one, other), sides, are_one in zip(pairs, played, twins, strict=True):
        keys = (names[one], names[other]), (names[other], names[one])
        for key, side in zip(keys, sides, strict=False):
            pairings[key] = _pairing(deal_set, side, are_one)
    return Tournament(deal_set, names, pairings)


def ladder(
    game: str, agent: AgentSpec, deals: int = 2000, rules: Rules = None, **settings: Any
) -> Tournament:
    """Rate an agent in a tournament with `random`, `heuristic`, `best-0.3` and `best`.

    It takes the keyword arguments of `tournament`.
    """
    baselines = [OURS + name for name in LADDER if name != built_in(agent)]
    return tournament(game, [agent, *baselines], deals, rules=rules, **settings)


def named_entrants(
    entrants: Entrants, game: str, rules: Rules, seed: int, contest: str
) -> tuple[list[str], list[Agent]]:
    """A different name for each entrant, and its agent."""
    # A set would give another order, and so other seats and seeds, in each process.
    if not isinstance(entrants, Collection) or isinstance(entrants, str | set) or len(entrants) < 2:
        raise InputError(f"{contest} needs a list of at least two agents")
    if isinstance(entrants, Mapping):
        specs, given, reserved = list(entrants.values()), list(entrants), set()
    else:  # Ratings are anchored at "heuristic", so no function of that name may take it.
        specs, given, reserved = list(entrants), None, set(map(built_in, entrants))
    names, players = [], load_entrants(specs, game, rules, seed)
    for index, (spec, agent) in enumerate(zip(specs, players, strict=True)):
        name = str(given[index]) if given else agent.name
        while name in names or (name in reserved and not built_in(spec)):
            name += f" ({index + 1})"
        if agent is not spec and not agent.parallel_by_default:
            agent.name = name  # so that the errors of a user's code say which one it is
        names.append(name)
    return names, players


class _Side(NamedTuple):
    """What a tournament keeps of one agent's games on a block of deals."""

    results: AgentResults
    roles: dict[str, np.ndarray]
    steps: Sequence[Sequence[Any]]


def _sides(deals: DealSet, blocks: Iterable[Block]) -> list[list[_Side]]:
    """The agent's side of each block, and the opponent's too if the table has two equal sides."""
    sides: list[list[_Side]] = [[]] if deals.is_outnumbered else [[], []]
    for block in blocks:
        for side, games in zip(sides, (block, block[::-1]), strict=False):
            steps = list(zip(*(each.steps() for each in games), strict=True))
            side.append(_Side(AgentResults.of(deals, [games]), _roles(deals, games), steps))
    return sides


def _roles(deals: DealSet, block: Block) -> dict[str, np.ndarray]:
    """The agent's [deals, lineups] labels, for each way of breaking results down."""
    if deals.match or (roles := get_game(deals.game).roles) is None:
        return {}
    columns = [
        {by: labels[:, seats[0]] for by, labels in roles(games.finals).items()}
        for games, seats in zip(block, deals.lineups, strict=True)
    ]
    return {by: np.stack([each[by] for each in columns], axis=1) for by in columns[0]}


def _pairing(deals: DealSet, blocks: Sequence[_Side], twins: bool) -> Pairing:
    results = AgentResults.joined([block.results for block in blocks])
    roles = {by: np.concatenate([block.roles[by] for block in blocks]) for by in blocks[0].roles}
    steps = list(chain.from_iterable(block.steps for block in blocks))
    return Pairing(score(deals, results, twins), results.returns, roles, steps)
