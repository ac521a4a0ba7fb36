"""Plays the same deals with the seats exchanged, so that the luck of the cards cancels."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...agents import Agent
from ...agents.core.composite import games_at_once
from ...envs.system.threads import ShouldStop
from .deals import DealSet
from .entrants import are_twins
from .games import Block, PlayedGames, play_out
from .generators import restarted_generators
from .journal import Journal, Pair, opened_journal
from .progress import Progress, counter
from .workers import WorkerPool

Summary = TypeVar("Summary")

DEALS_AT_ONCE = 2048
SEARCHED_AT_ONCE = 16
"""Few, so that progress shows while an agent searches."""


class Chunk(NamedTuple):
    """What a worker plays at a time: consecutive deals, in one lineup."""

    lineup: int
    numbers: range


def play_pairs(
    deals: DealSet,
    agents: Sequence[Agent],
    pairs: Sequence[Pair],
    summarise: Callable[[Iterator[Block]], Summary],
    progress: Progress = None,
    journal: str | Path | None = None,
    workers: int | None = None,
) -> list[Summary]:
    """Play all the deals in every lineup, for each pair of indexes into `agents`.

    It gives what `summarise` makes of each pair's games, which come a block at a time. The blocks
    never depend on the workers, so neither do the results.
    """
    with (
        WorkerPool(workers, agents) as pool,
        counter(len(pairs) * deals.count * len(deals.lineups), progress) as advance,
        opened_journal(journal, deals, agents) as saved,
    ):
        return [_play_pair(deals, agents, pair, summarise, advance, pool, saved) for pair in pairs]


def _play_pair(
    deals: DealSet,
    agents: Sequence[Agent],
    pair: Pair,
    summarise: Callable[[Iterator[Block]], Summary],
    advance: Callable[[int], None],
    pool: WorkerPool,
    journal: Journal | None,
) -> Summary:
    players, lineups = [agents[index] for index in pair], range(len(deals.lineups))
    waits = games_at_once(*players) is not None
    searches = not waits and any(each.needs_views for each in players)
    size = SEARCHED_AT_ONCE if searches else DEALS_AT_ONCE

    def is_saved(lineup: int, number: int) -> bool:
        return journal is not None and journal.has(pair, lineup, number)

    def save(chunk: Chunk, games: PlayedGames) -> None:
        if journal is not None:
            journal.add(pair, chunk.lineup, games)

    def chunks(block: range) -> Iterator[Chunk]:
        """Each is wholly saved, or not at all. Games that wait on calls are played singly."""
        if waits:
            yield from single_games(block, lineups)
        elif journal is None:
            yield from (Chunk(lineup, block) for lineup in lineups)
        else:
            for lineup in lineups:
                for _, alike in itertools.groupby(block, functools.partial(is_saved, lineup)):
                    numbers = list(alike)
                    yield Chunk(lineup, range(numbers[0], numbers[-1] + 1))

    def gathered(block: range, played: Iterator[PlayedGames]) -> Block:
        by_lineup: list[list[PlayedGames]] = [[] for _ in lineups]
        for lineup, numbers in chunks(block):
            if journal is not None and is_saved(lineup, numbers[0]):
                by_lineup[lineup].append(journal.games(pair, lineup, numbers))
            else:
                by_lineup[lineup].append(next(played))
            advance(len(numbers))
        return [PlayedGames.joined(parts) for parts in by_lineup]

    every = (chunk for block in deals.blocks(size) for chunk in chunks(block))
    new = (chunk for chunk in every if not is_saved(chunk.lineup, chunk.numbers[0]))
    with play_chunks(deals, players, new, pool, save) as played:
        return summarise(gathered(block, played) for block in deals.blocks(size))


def single_games(numbers: range, lineups: range) -> Iterator[Chunk]:
    """A chunk for each game, deal by deal."""
    return (Chunk(lineup, range(number, number + 1)) for number in numbers for lineup in lineups)


def play_chunks(
    deals: DealSet,
    players: Sequence[Agent],
    chunks: Iterable[Chunk],
    pool: WorkerPool,
    save: Callable[[Chunk, PlayedGames], None] = lambda *_: None,
) -> contextlib.AbstractContextManager[Iterator[PlayedGames]]:
    """Gives each chunk's games in turn. The first of the two players has the lineup's seats."""
    play = functools.partial(_play_chunk, deals, are_twins(*players))

    def play_and_save(players: Sequence[Agent], chunk: Chunk, stop: ShouldStop) -> PlayedGames:
        """A game that has been paid for is saved without waiting for those before it."""
        save(chunk, games := play(players, chunk, stop))
        return games

    work = play_and_save if games_at_once(*players) else play
    return pool.map(work, players, chunks, deals.count, save)


def _play_chunk(
    deals: DealSet, twins: bool, players: Sequence[Agent], chunk: Chunk, stop: ShouldStop
) -> PlayedGames:
    agent, opponent = players
    own = deals.lineups[chunk.lineup]
    seated = [agent if seat in own else opponent for seat in range(agent.game.seats)]
    # With the same luck in each lineup, an agent would only mirror its games against itself.
    luck = chunk.lineup if twins else 0
    with restarted_generators(players, deals.seed, chunk.numbers[0], chunk.lineup):
        return play_out(deals.batch(chunk.numbers), seated, luck, stop)
