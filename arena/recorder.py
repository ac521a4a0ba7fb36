"""Writes an agent's deals to a file, one record a line."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..agents import Agent, AgentSpec
from ..envs import Batch, Rules
from ..envs.system.files import append_whole
from ..envs.system.locks import claimed_new_file
from ..envs.system.threads import ShouldStop
from .play.deals import DealSet
from .play.duplicate import DEALS_AT_ONCE, SEARCHED_AT_ONCE
from .play.entrants import load_entrants
from .play.games import PlayedGames, play_out
from .play.generators import restarted_generators
from .play.progress import Progress, counter
from .play.workers import WorkerPool
from .stats.text import caveats, game_and_rules, with_note

MATCHES_AT_ONCE = 64
LINES_AT_ONCE = 64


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
) -> Recording:
    """Write an agent's self-play to the new file `out`, as a data set for `envs.read_records`.

    Line k is the record of deal (or match) k - 1. The other arguments are those of `compare`. If it
    is interrupted, the file has every deal that had ended, in order.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     record("gelin", "random", f"{folder}/deals.jsonl", deals=3).deals
    3
    """
    deal_set = DealSet.checked(game, rules, deals, seed, stream, match, fewest=1)
    deal_set.table(0)  # refuses what cannot be dealt, before a file is made
    (player,) = load_entrants([agent], game, rules, deal_set.seed)
    unit = "matches" if match else "deals"
    with counter(deal_set.count, progress, unit) as advance, claimed_new_file(out) as path:
        path.touch()
        try:
            tried, fallbacks = _write(deal_set, player, path, advance)
        finally:
            if not path.stat().st_size:
                path.unlink()
    setting = game, dict(deal_set.rules), player.name, deal_set.count, deal_set.seed
    return Recording(str(out), *setting, str(deal_set), match, fallbacks / max(tried, 1))


def _write(deals: DealSet, agent: Agent, path: Path, advance: Callable[[int], None]) -> list[int]:
    """Play the deals into the file, and give the sum of the agent's tallies."""
    size = SEARCHED_AT_ONCE if agent.needs_views else DEALS_AT_ONCE
    size = 1 if agent.games_at_once else min(size, MATCHES_AT_ONCE) if deals.match else size
    batches: dict[range, Batch] = {}
    written = -1, 0  # the last deal in the file, and the file's size

    def play(agents: Sequence[Agent], block: range, stop: ShouldStop) -> PlayedGames:
        batches[block] = deals.batch(block)
        with restarted_generators(agents, deals.seed, block[0]):
            return play_out(batches[block], [agents[0]] * agent.game.seats, 0, stop)

    def save(block: range, games: PlayedGames) -> None:
        """Records are slow to make, so Ctrl-C often comes here. A second call does the rest."""
        nonlocal written
        os.truncate(path, written[1])
        numbers = games.numbers[games.numbers > written[0]].tolist()
        for start in range(0, len(numbers), LINES_AT_ONCE):
            some = numbers[start : start + LINES_AT_ONCE]
            records = (batches[block].final_record(number - block[0]) for number in some)
            append_whole(path, map(json.dumps, records))
            written = some[-1], path.stat().st_size

    total = np.zeros(2, np.int64)
    with (
        WorkerPool(1, [agent]) as pool,
        pool.map(play, [agent], deals.blocks(size), deals.count, save) as played,
    ):
        for block, games in zip(deals.blocks(size), played, strict=True):
            del batches[block]
            total += games.tallies.sum(axis=(0, 1))
            advance(len(block))
    return total.tolist()
