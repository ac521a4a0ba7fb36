"""Plays the same deals with the seats exchanged, so that the luck of the cards cancels."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ...agents import Agent
from ...agents.custom.fingerprints import fingerprint
from ...envs import Batch, Step, Table
from ...envs.core.turns import choose_actions
from ...envs.kernels.chance import fork, stream_key
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.row import joined_rows
from ...envs.system.threads import ShouldStop, never
from .generators import restarted_generators
from .workers import WorkerPool, games_at_once

if TYPE_CHECKING:
    from .journal import Pages

Summary = TypeVar("Summary")

BENCHMARK_VERSION = 1
"""Of the benchmark stream's deals. A test pins them, so that figures stay comparable."""
DEALS_AT_ONCE = 2048
SEARCHED_AT_ONCE = 16
"""Few, so that progress shows while an agent searches."""
NO_ACTION = -1


@dataclass(frozen=True)
class DealSet:
    """Episodes 0 to `count` - 1 of a seed's stream."""

    game: str
    rules: Mapping[str, Any]
    count: int
    seed: int
    stream: str
    match: bool

    def __str__(self) -> str:
        version = f"-v{BENCHMARK_VERSION}" * (self.stream == "benchmark")
        return f"{self.stream}{version}/{self.seed}"

    def batch(self, first: int, size: int) -> Batch:
        settings: dict[str, Any] = {"match": self.match, "stream": self.stream, "first": first}
        return Batch(self.game, min(size, self.count - first), self.seed, self.rules, **settings)

    def table(self, number: int) -> Table:
        settings: dict[str, Any] = {"match": self.match, "stream": self.stream, "number": number}
        return Table(self.game, self.seed, rules=self.rules, **settings)


class Playing(NamedTuple):
    """Some deals, played once."""

    numbers: np.ndarray
    """[deals] Of the stream's episodes, rising."""
    returns: np.ndarray
    """[deals, seats]"""
    finals: np.ndarray
    actions: Sequence[np.ndarray]
    """[deals, steps] `NO_ACTION` after the end."""
    spelt: Sequence[Mapping[int, str]]
    """For each deal, by step, the moves whose suits a `Player` chose."""
    tallies: np.ndarray
    """[deals, seats, 2] Each seat's `Agent.tally`."""

    @staticmethod
    def joined(parts: Sequence["Playing"]) -> "Playing":
        if len(parts) == 1:
            return parts[0]
        numbers, returns, finals, actions, spelt, tallies = zip(*parts, strict=True)
        return Playing(
            np.concatenate(numbers),
            np.concatenate(returns),
            joined_rows(finals),
            [*itertools.chain(*actions)],
            [*itertools.chain(*spelt)],
            np.concatenate(tallies),
        )

    def taken(self) -> list[Sequence[Any]]:
        """Each deal's actions, with a move in place of one that does not say all of it."""
        taken: list[Any] = [row[row != NO_ACTION] for row in self.actions]
        return [
            [moves.get(step, action) for step, action in enumerate(row)] if moves else row
            for row, moves in zip(taken, self.spelt, strict=True)
        ]


class Turn(NamedTuple):
    """One step of the rows whose episodes are still going."""

    rows: np.ndarray
    step: Step
    """What they see before it."""
    actions: np.ndarray


class Stretch(NamedTuple):
    """Deals in a row, in one lineup."""

    lineup: int
    first: int
    size: int


def duplicate_playings(
    deals: DealSet,
    agent: Agent,
    opponent: Agent,
    summarise: Callable[[list[Playing]], Summary],
    advance: Callable[[int], None],
    pool: WorkerPool,
    saved: "Pages | None" = None,
) -> list[Summary]:
    """For each block of deals, a summary of its playings, one in each lineup.

    `advance` is told of new games. Those that are among the `saved` are not played again, and the
    others are added to them. The blocks never depend on the workers, so neither do the results.
    """
    lineups, at_once = len(agent.game.lineups), games_at_once(agent, opponent)
    searches = at_once is None and (agent.needs_views or opponent.needs_views)
    size, summaries = SEARCHED_AT_ONCE if searches else DEALS_AT_ONCE, []

    def blocks() -> Iterator[list[Stretch]]:
        for first in range(0, deals.count, size):
            numbers = range(first, min(first + size, deals.count))
            yield _stretches(numbers, lineups, saved, alone=at_once is not None)

    def is_new(stretch: Stretch) -> bool:
        return saved is None or not saved.has(stretch.lineup, stretch.first)

    new = filter(is_new, itertools.chain.from_iterable(blocks()))
    with played(deals, [agent, opponent], new, pool, saved) as playings:
        for stretches in blocks():
            by_lineup: list[list[Playing]] = [[] for _ in range(lineups)]
            for stretch in stretches:
                playing = next(playings) if not saved or is_new(stretch) else saved.playing(stretch)
                by_lineup[stretch.lineup].append(playing)
                advance(stretch.size)
            summaries.append(summarise([Playing.joined(parts) for parts in by_lineup]))
    return summaries


def played(
    deals: DealSet,
    agents: Sequence[Agent],
    stretches: Iterable[Stretch],
    pool: WorkerPool,
    saved: "Pages | None" = None,
) -> contextlib.AbstractContextManager[Iterator[Playing]]:
    """Each stretch's playing in turn, with the first agent in its lineup."""
    play = functools.partial(_play, deals, are_twins(*agents))

    def keep(stretch: Stretch, playing: Playing) -> None:
        if saved is not None:
            saved.add(stretch.lineup, playing)

    def play_and_keep(agents: Sequence[Agent], stretch: Stretch, stop: ShouldStop) -> Playing:
        """A game that has been paid for does not wait for those before it."""
        keep(stretch, playing := play(agents, stretch, stop))
        return playing

    work = play_and_keep if games_at_once(*agents) else play
    return pool.map(work, agents, stretches, deals.count, keep)


def are_twins(agent: Agent, opponent: Agent) -> bool:
    """Whether they are one policy. A name tells only ours apart."""
    return type(agent) is type(opponent) and (
        (fingerprint(agent) or agent.name, agent.fingerprint())
        == (fingerprint(opponent) or opponent.name, opponent.fingerprint())
    )


def _play(
    deals: DealSet,
    twins: bool,
    agents: Sequence[Agent],
    stretch: Stretch,
    stop: ShouldStop,
) -> Playing:
    agent, opponent = agents
    # Sharing its luck between lineups, an agent would only mirror its games against itself.
    luck = stretch.lineup if twins else 0
    batch, seats = deals.batch(stretch.first, stretch.size), agent.game.lineups[stretch.lineup]
    with restarted_generators(agents, deals.seed, stretch.first, stretch.lineup):
        return play_out(batch, agent, opponent, seats, luck, stop)


def _stretches(numbers: range, lineups: int, saved: "Pages | None", alone: bool) -> list[Stretch]:
    """Each is wholly saved, or not at all. With `alone`, each is one game."""
    if alone:
        return [Stretch(lineup, number, 1) for number in numbers for lineup in range(lineups)]
    stretches = []
    for lineup in range(lineups):
        is_saved = functools.partial(saved.has, lineup) if saved is not None else lambda _: False
        for _, alike in itertools.groupby(numbers, is_saved):
            first, *rest = alike
            stretches.append(Stretch(lineup, first, 1 + len(rest)))
    return stretches


def duplicate_returns(
    deals: DealSet, agent: Agent, opponent: Agent, advance: Callable[[int], None]
) -> np.ndarray:
    """[deals, lineups] The agent's return."""

    def returns(block: list[Playing]) -> np.ndarray:
        return own_values(agent, [each.returns for each in block])

    with WorkerPool() as pool:
        return np.concatenate(duplicate_playings(deals, agent, opponent, returns, advance, pool))


def own_values(agent: Agent, by_lineup: list[np.ndarray]) -> np.ndarray:
    """[deals, lineups] From a [deals, seats] array for each lineup, the agent's entries."""
    lineups = agent.game.lineups
    return np.stack([each[:, seats[0]] for each, seats in zip(by_lineup, lineups, strict=True)], 1)


def _forks(keys: np.ndarray, labels: np.ndarray) -> np.ndarray:
    forked = np.empty_like(keys)
    for i in range(len(keys)):
        forked[i] = fork(keys[i], labels[i])
    return forked


forks = compile_loop(_forks, "arena")


def turns(
    batch: Batch, players: Sequence[Agent], luck: int = 0, stop: ShouldStop = never
) -> Iterator[Turn]:
    """Play each row's first episode, however long it takes. A turn is given before it is made.

    The agents' chance depends on the seed, the episode, the step and `luck` alone. It has a stream
    of its own, so it tells nothing about the cards.
    """
    step, rows, steps = batch.reset(), np.arange(batch.size), itertools.count()
    keys = forks(np.full(batch.size, stream_key(f"agents/{luck}", batch.seed)), batch.numbers())
    while len(rows):
        if stop():
            raise CancelledError
        chance = forks(keys[rows], np.full(len(rows), next(steps)))
        actions = choose_actions(batch, rows, step, players, step.seat, chance)
        yield Turn(rows, step, actions)
        step = batch.step(actions, rows)
        rows, step = rows[~step.done], step.select(~step.done)


def play_out(
    batch: Batch,
    agent: Agent,
    opponent: Agent,
    seats: Collection[int],
    luck: int = 0,
    stop: ShouldStop = never,
) -> Playing:
    """What it raises has the deals that had ended as its `finished`."""
    players = [agent if seat in seats else opponent for seat in range(batch.game.seats)]
    taken, numbers = [], None
    try:
        for rows, _, actions in turns(batch, players, luck, stop):
            numbers = batch.numbers() if numbers is None else numbers
            taken.append(np.full(batch.size, NO_ACTION, np.int16))
            taken[-1][rows] = actions
        return _ended(batch, players, numbers, taken)
    except BaseException as error:
        if numbers is not None and (batch.numbers() > numbers).any():
            vars(error)["finished"] = _ended(batch, players, numbers, taken)
        raise


def _ended(batch: Batch, players: list[Agent], began: Any, taken: list[np.ndarray]) -> Playing:
    """The rows that are past the episodes with which they `began`."""
    rows = np.flatnonzero(batch.numbers() > began)
    finals, numbers = batch.finals(rows), began[rows]
    spelt = list(map(batch.named_moves, rows.tolist(), numbers.tolist()))
    returns = finals["episode"]["returns"].astype(np.float64)
    tallies = np.zeros((len(rows), len(players), 2), np.int64)
    for seat, player in enumerate(players):
        if player.needs_views:
            tallies[:, seat] = [player.tally(batch, row, seat) for row in rows.tolist()]
    return Playing(numbers, returns, finals, list(np.stack(taken, axis=1)[rows]), spelt, tallies)
