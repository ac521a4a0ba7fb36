"""Writes an agent's deals to a file, one record a line."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import agents
from ..agents import Agent, AgentSpec
from ..envs import Batch, InputError, Rules, get_game
from ..envs.errors import whole_number
from ..envs.system.files import append_whole
from ..envs.system.locks import claimed
from ..envs.system.threads import ShouldStop
from .contests.comparison import MOST_DEALS, check_default_rules
from .play.duplicate import DEALS_AT_ONCE, SEARCHED_AT_ONCE, DealSet, Playing, play_out
from .play.generators import restarted_generators
from .play.progress import Progress, counter
from .play.workers import WorkerPool
from .stats.scores import rules_in_short, undecided, with_note

MATCHES_AT_ONCE = 64
LINES_AT_ONCE = 64


@dataclass(frozen=True)
class Recording:
    """What was written, and where."""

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
        setting = f"{self.game} ({rules_in_short(self.game, self.rules)})"
        played = f"{self.deals:,} {one if self.deals == 1 else many} of {setting} by {self.agent}"
        return f"Wrote {with_note(played, undecided(0, 0, self.fallback_rate))} to {self.path}"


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
    """Line k of the new file `out` is deal (or match) k - 1, with the agent in every seat.

    If it is interrupted, the file has every deal that had ended, in order.
    """
    played, path = get_game(game), Path(out).expanduser()
    deals, seed = whole_number("deals", deals, 1, MOST_DEALS), whole_number("seed", seed, 0)
    deal_set = DealSet(game, played.rulebook.resolve(rules), deals, seed, stream, match)
    deal_set.table(0)  # refuses what cannot be dealt, before a file is made
    player = agents.load(agent, game, rules, seed=seed)
    check_default_rules(played, rules, player)
    _check_new(path)
    with counter(deals, progress, "matches" if match else "deals") as advance, claimed(path):
        _check_new(path)
        path.touch()
        try:
            tried, fallbacks = _write(deal_set, player, path, advance)
        finally:
            if not path.stat().st_size:
                path.unlink()
    setting = game, dict(deal_set.rules), player.name, deals, seed, str(deal_set), match
    return Recording(str(out), *setting, fallbacks / max(tried, 1))


def _check_new(path: Path) -> None:
    """An empty file, which a kill may have left, will do."""
    if os.path.lexists(path) and not (path.is_file() and path.stat().st_size == 0):
        raise InputError(f"{path} exists; records go into a new file")


def _write(deals: DealSet, agent: Agent, path: Path, advance: Callable[[int], None]) -> list[int]:
    """Gives the sum of the agent's tallies."""
    size = SEARCHED_AT_ONCE if agent.needs_views else DEALS_AT_ONCE
    size = 1 if agent.games_at_once else min(size, MATCHES_AT_ONCE) if deals.match else size

    firsts, batches = range(0, deals.count, size), dict[int, Batch]()
    written = -1, 0  # the last deal in the file, and the file's size

    def play(agents: Sequence[Agent], first: int, stop: ShouldStop) -> Playing:
        batches[first] = batch = deals.batch(first, size)
        with restarted_generators(agents, deals.seed, first):
            return play_out(batch, agents[0], agents[0], (), 0, stop)

    def keep(first: int, playing: Playing) -> None:
        """Records are slow to make, so Ctrl-C often comes here. The second call does the rest."""
        nonlocal written
        os.truncate(path, written[1])
        numbers = playing.numbers[playing.numbers > written[0]].tolist()
        for start in range(0, len(numbers), LINES_AT_ONCE):
            some = numbers[start : start + LINES_AT_ONCE]
            append_whole(path, [json.dumps(batches[first].final_record(it - first)) for it in some])
            written = some[-1], path.stat().st_size

    total = np.zeros(2, np.int64)
    with WorkerPool(1) as pool, pool.map(play, [agent], firsts, deals.count, keep) as playings:
        for first, playing in zip(firsts, playings, strict=True):
            del batches[first]
            total += playing.tallies.sum(axis=(0, 1))
            advance(len(playing.numbers))
    return total.tolist()
