"""Every pairing of several agents, on the same deals."""

import functools
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, combinations, permutations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ... import agents as catalogue
from ...agents import Agent, AgentSpec
from ...agents.core.names import OURS, built_in
from ...envs import Game, InputError, Rules, get_game
from ...envs.errors import whole_number
from ..play.duplicate import DealSet, Playing, are_twins, duplicate_playings, own_values
from ..play.journal import opened_journal
from ..play.progress import Progress, counter
from ..play.workers import WorkerPool
from ..stats.scores import Outcomes, Score
from .comparison import check_default_rules, is_outnumbered
from .standings import Pairing, Tournament

Entrants: TypeAlias = Sequence[AgentSpec] | Mapping[str, AgentSpec]

MOST_DEALS = 10**6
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
    """Play every pairing on deals 0 to `deals` - 1. A dict gives the agents names of your own."""
    played = get_game(game)
    deals, seed = whole_number("deals", deals, 2, MOST_DEALS), whole_number("seed", seed, 0)
    deal_set = DealSet(game, played.rulebook.resolve(rules), deals, seed, stream, match)
    players = _named(agents, played, rules, seed)
    check_default_rules(played, rules, *players.values())
    pairs = list((permutations if is_outnumbered(played) else combinations)(players, 2))
    pairings, places = {}, {name: place for place, name in enumerate(players)}
    with (
        WorkerPool(workers, list(players.values())) as pool,
        counter(len(pairs) * deals * len(played.lineups), progress) as advance,
        opened_journal(journal, deal_set, list(players.values())) as saved,
    ):
        for agent, opponent in pairs:
            twins = are_twins(players[agent], players[opponent])
            pages = saved and saved.pages(places[agent], places[opponent])
            pair = players[agent], players[opponent]
            sides = functools.partial(_sides, deal_set, players[agent])
            blocks = duplicate_playings(deal_set, *pair, sides, advance, pool, pages)
            ours, theirs = (_pairing(deal_set, side, twins) for side in zip(*blocks, strict=True))
            pairings[agent, opponent] = ours
            if not is_outnumbered(played):
                pairings[opponent, agent] = theirs
    return Tournament(deal_set, list(players), pairings)


def ladder(
    game: str, agent: AgentSpec, deals: int = 2000, rules: Rules = None, **settings: Any
) -> Tournament:
    """Rate an agent among those of `LADDER`. It takes `tournament`'s settings."""
    rungs = [OURS + name for name in LADDER if name != built_in(agent)]
    return tournament(game, [agent, *rungs], deals, rules=rules, **settings)


def _named(entrants: Entrants, game: Game, rules: Rules, seed: int) -> dict[str, Agent]:
    # A set would give another order, and so other seats and seeds, in each process.
    if not isinstance(entrants, Collection) or isinstance(entrants, str | set) or len(entrants) < 2:
        raise InputError("a tournament needs a list of at least two agents")
    given = (
        entrants.items() if isinstance(entrants, Mapping) else [(None, each) for each in entrants]
    )
    # Ratings are anchored at the name "heuristic", so no function of that name may take it.
    players, ours = {}, {built_in(spec) for name, spec in given if name is None}
    for place, (name, spec) in enumerate(given):
        agent = catalogue.load(spec, game.name, rules, seed=len(entrants) * seed + place)
        name = agent.name if name is None else str(name)
        while name in players or (name in ours and not built_in(spec)):
            name += f" ({place + 1})"
        if agent is not spec and not agent.can_be_copied:
            agent.name = name  # so that the errors of a user's code say which one it is
        players[name] = agent
    return players


def _sides(deals: DealSet, agent: Agent, block: list[Playing]) -> list[tuple]:
    """The agent's side of a block's games, and the opponent's if that is the other lineup's."""
    taken, sides = [each.taken() for each in block], []
    for playings, actions in ((block, taken), (block[::-1], taken[::-1])):
        roles = {} if deals.match else _roles(agent, playings)
        sides.append((Outcomes.of(deals, playings), roles, zip(*actions, strict=True)))
    return sides


def _roles(agent: Agent, playings: Sequence[Playing]) -> dict[str, np.ndarray]:
    """[deals, lineups] The agent's labels, for each way of breaking results down."""
    if agent.game.roles is None:
        return {}
    labels = [agent.game.roles(each.finals) for each in playings]
    return {by: own_values(agent, [each[by] for each in labels]) for by in labels[0]}


def _pairing(deals: DealSet, blocks: Sequence[tuple], twins: bool) -> Pairing:
    """From the outcomes, roles and actions of each block of deals."""
    parts, roles, actions = zip(*blocks, strict=True)
    outcomes = Outcomes.joined(parts)
    return Pairing(
        Score.of(deals, outcomes, twins),
        outcomes.returns,
        {by: np.concatenate([each[by] for each in roles]) for by in roles[0]},
        list(chain.from_iterable(actions)),
    )
