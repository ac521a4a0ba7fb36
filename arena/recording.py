"""Writes an agent's deals to a file, one record a line."""

import json
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .. import agents
from ..agents import Agent, AgentSpec
from ..envs import InputError, Rules, get_game
from ..envs.errors import whole_number
from ..envs.files import append_whole, check_writable
from .comparison import MOST_DEALS, check_default_rules
from .duplicate import DEALS_AT_ONCE, SEARCHED_AT_ONCE, DealSet, play_out
from .progress import Progress, counter
from .scores import rules_in_short, undecided, with_note
from .waiting import side_by_side

MATCHES_AT_ONCE = 64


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

    If it is interrupted, the lines that were written stay, and each is whole.
    """
    played, path = get_game(game), Path(out).expanduser()
    deals, seed = whole_number("deals", deals, 1, MOST_DEALS), whole_number("seed", seed, 0)
    deal_set = DealSet(game, played.rulebook.resolve(rules), deals, seed, stream, match)
    deal_set.table(0)  # refuses what cannot be dealt, before a file is made
    player = agents.load(agent, game, rules, seed=seed)
    check_default_rules(played, rules, player)
    _create(path)
    try:
        with counter(deals, progress, "matches" if match else "deals") as advance:
            tried, fallbacks = _write(deal_set, player, path, advance)
    finally:
        if not path.stat().st_size:
            path.unlink()
    setting = game, dict(deal_set.rules), player.name, deals, seed, str(deal_set), match
    return Recording(str(out), *setting, fallbacks / max(tried, 1))


def _create(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists; records go into a new file")
    check_writable(path.parent)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(exist_ok=False)


def _write(deals: DealSet, agent: Agent, path: Path, advance: Callable[[int], None]) -> list[int]:
    """Gives the sum of the agent's tallies."""
    size = SEARCHED_AT_ONCE if agent.needs_views else DEALS_AT_ONCE
    size = 1 if agent.games_at_once else min(size, MATCHES_AT_ONCE) if deals.match else size

    def play(first: int, stop: threading.Event) -> tuple[list[str], np.ndarray]:
        batch = deals.batch(first, size)
        tallies = play_out(batch, agent, agent, (), 0, stop).tallies
        lines = [json.dumps(batch.final_record(row)) for row in range(batch.size)]
        return lines, tallies.sum(axis=(0, 1))

    total = np.zeros(2, np.int64)
    with side_by_side(play, range(0, deals.count, size), agent.games_at_once) as blocks:
        for lines, tally in blocks:
            append_whole(path, lines)
            total += tally
            advance(len(lines))
    return total.tolist()
