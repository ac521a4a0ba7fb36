"""Writes an agent's deals to a file, one record a line."""

import functools
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..agents import Agent, AgentSpec
from ..envs import Rules
from ..envs.system.files import append_whole
from ..envs.system.locks import claimed_new_file
from ..envs.system.threads import ShouldStop
from .play.deals import DealSet
from .play.duplicate import SEARCHED_AT_ONCE
from .play.entrants import load_entrants
from .play.games import PlayedGames, play_out
from .play.generators import restarted_generators
from .play.progress import Progress, counter
from .play.workers import WorkerPool
from .stats.text import caveats, game_and_rules, with_note

DEALS_AT_ONCE, MATCHES_AT_ONCE = 512, 64
"""Few enough to keep every worker busy. They never depend on the workers, and nor does the file."""
LONG = 2 * 10**6
"""The deals' most steps in all, from which it pays to wait for processes to start."""
DEALS_A_MATCH = 10
"""Roughly."""


class _Lines(NamedTuple):
    """The records of a block's finished deals, in order, and the sum of the agent's tallies."""

    by_number: dict[int, str]
    tallies: np.ndarray


@dataclass(frozen=True)
class Recording:
    """What `record` gives: the file's `path`, and the rest as in a `Comparison`."""

    path: str
    game: str
    rules: dict[str, Any]
    agent: str
    deals: int
    seed: int
    deal_set: str
    match: bool
    fallback_rate: float

    def __str__(self) -> str:
        one, many = ("match", "matches") if self.match else ("deal", "deals")
        setting = game_and_rules(self.game, self.rules)
        played = f"{self.deals:,} {one if self.deals == 1 else many} of {setting} by {self.agent}"
        return f"Wrote {with_note(played, caveats(vars(self)))} to {self.path}"


def record(
    game: str,
    agent: AgentSpec,
    out: str | Path,
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    match: bool = False,
    stream: str = "training",
    progress: Progress = None,
    workers: int | None = None,
) -> Recording:
    """Write an agent's self-play to the new file `out`, as a data set for `envs.read_records`.

    Line k is the record of deal (or match) k - 1. The other arguments are those of `compare`, and
    the file is the same for any number of `workers`. If it is interrupted, the file has every deal
    that had ended, in order.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     record("gelin", "random", f"{folder}/deals.jsonl", deals=3).deals
    3
    """
    deal_set = DealSet.checked(game, rules, deals, seed, stream, match, fewest=1)
    deal_set.table(0)  # refuses what cannot be dealt, before a file is made
    (player,) = load_entrants([agent], game, rules, deal_set.seed)
    unit = "matches" if match else "deals"
    steps = deal_set.count * player.game.max_steps * (DEALS_A_MATCH if match else 1)
    with (
        WorkerPool(workers, [player], is_long=steps >= LONG) as pool,
        counter(deal_set.count, progress, unit) as advance,
        claimed_new_file(out) as path,
    ):
        path.touch()
        try:
            tried, fallbacks = _write(deal_set, player, pool, path, advance)
        finally:
            if not path.stat().st_size:
                path.unlink()
    setting = game, dict(deal_set.rules), player.name, deal_set.count, deal_set.seed
    return Recording(str(out), *setting, str(deal_set), match, fallbacks / max(tried, 1))


def _write(
    deals: DealSet, agent: Agent, pool: WorkerPool, path: Path, advance: Callable[[int], None]
) -> list[int]:
    """Play the deals into the file, and give the sum of the agent's tallies."""
    size = SEARCHED_AT_ONCE if agent.needs_views else DEALS_AT_ONCE
    size = 1 if agent.games_at_once else min(size, MATCHES_AT_ONCE) if deals.match else size
    written = -1, 0  # the last deal in the file, and the file's size

    def save(_: range, block: _Lines) -> None:
        """After Ctrl-C, it may be given a block of which it has written some or all."""
        nonlocal written
        os.truncate(path, written[1])
        if block.by_number and (last := max(block.by_number)) > written[0]:
            append_whole(path, block.by_number.values())
            written = last, path.stat().st_size

    total, work = np.zeros(2, np.int64), functools.partial(_play_block, deals)
    with pool.map(work, [agent], deals.blocks(size), deals.count, save) as blocks:
        for block in blocks:
            total += block.tallies
            advance(len(block.by_number))
    return total.tolist()


def _play_block(deals: DealSet, agents: Sequence[Agent], block: range, stop: ShouldStop) -> _Lines:
    """The worker also makes the records, since that takes longer than most agents take to play."""
    batch, games, lines = deals.batch(block), None, dict[int, str]()

    def completed(games: PlayedGames) -> _Lines:
        for number in games.numbers[len(lines) :].tolist():
            lines[number] = json.dumps(batch.final_record(number - block[0]))
        return _Lines(lines, games.tallies.sum(axis=(0, 1)))

    try:
        with restarted_generators(agents, deals.seed, block[0]):
            games = play_out(batch, [agents[0]] * batch.game.seats, 0, stop)
        return completed(games)
    except BaseException as error:
        if (ended := games or vars(error).pop("finished", None)) is not None:
            vars(error)["finished"] = completed(ended)
        raise
