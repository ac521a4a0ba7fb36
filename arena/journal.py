"""A file of a comparison's finished games, so that one which is interrupted can go on.

Its first line says which comparison it is. Each further line is a game, added as that ends.
"""

import json
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from ..agents import Agent
from ..envs import InputError
from ..envs.engine import Engine
from ..envs.errors import shown
from ..envs.files import append_whole, check_writable, write_whole
from ..envs.kernels.row import joined_rows
from ..envs.transcripts import make_actions
from .duplicate import NO_ACTION, DealSet, Playing, Stretch

FORMAT = 1
LONGEST_HEADING = 2**20


class _Game(BaseModel):
    agents: tuple[int, int]
    """The places in the heading of the agent that had the lineup, and of its opponent."""
    lineup: int
    deal: int
    actions: list[Annotated[int, Field(ge=0, lt=2**15)]]
    spelt: dict[int, str]
    tallies: list[tuple[int, int]]


class Journal:
    def __init__(self, path: str | Path, deals: DealSet, agents: Sequence[Agent]) -> None:
        """The number of deals may differ from last time, since deal k does not depend on it."""
        self.path, self._lock = Path(path).expanduser(), threading.Lock()
        self.engine = Engine(deals.game, deals.rules, deals.match, None, deals.seed, deals.stream)
        self.lines: dict[tuple[int, ...], tuple[int, bytes]] = {}
        """By pair of agents, lineup and deal: each game that was there, with its line's number."""
        heading = {
            "journal": FORMAT,
            "game": deals.game,
            "rules": self.engine.recorded_rules,
            "match": deals.match,
            "deal set": str(deals),
            "agents": [f"{each.name} {each.fingerprint()}".strip() for each in agents],
        }
        if self.path.is_dir():
            raise InputError(f"{self.path} is a folder, and a journal is a file")
        if self.path.exists() and self.path.stat().st_size:
            self._read(heading)
        else:
            check_writable(self.path.parent)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self.path, json.dumps(heading) + "\n")

    def _read(self, heading: dict[str, Any]) -> None:
        with self.path.open("r+b") as file:
            self._check_heading(file.readline(LONGEST_HEADING), heading)
            for number, line in enumerate(file, 2):
                if not line.endswith(b"\n"):  # the process was killed as it wrote
                    file.truncate(file.seek(-len(line), os.SEEK_END))
                    break
                game = self.parsed(number, line)
                self.lines.setdefault((*game.agents, game.lineup, game.deal), (number, line))

    def _check_heading(self, line: bytes, heading: dict[str, Any]) -> None:
        try:
            found = json.loads(line)
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict) or "journal" not in found or not line.endswith(b"\n"):
            raise InputError(f"{self.path} is not a journal of games; name a new file")
        for key, ours in heading.items():
            if found.get(key) != ours:
                raise InputError(
                    f"{self.path} holds the games of another comparison, with {key} "
                    f"{shown(found.get(key))} and not {shown(ours)}; name a new file"
                )

    def parsed(self, number: int, line: bytes) -> _Game:
        try:
            return _Game.model_validate_json(line)
        except ValidationError:
            raise self.damaged(number) from None

    def damaged(self, number: int) -> InputError:
        return InputError(f"{self.path}, line {number} is damaged; delete it to play it again")

    def add(self, games: Sequence[_Game]) -> None:
        with self._lock:
            append_whole(self.path, [game.model_dump_json() for game in games])

    def pages(self, agent: int, opponent: int) -> "Pages":
        return Pages(self, (agent, opponent))


class Pages:
    """One pairing's part of a journal."""

    def __init__(self, journal: Journal, agents: tuple[int, int]) -> None:
        self._journal, self._agents = journal, agents

    def has(self, lineup: int, deal: int) -> bool:
        return (*self._agents, lineup, deal) in self._journal.lines

    def add(self, stretch: Stretch, playing: Playing) -> None:
        games = [
            _Game(
                agents=self._agents,
                lineup=stretch.lineup,
                deal=stretch.first + row,
                actions=actions[actions != NO_ACTION].tolist(),
                spelt=dict(playing.spelt[row]),
                tallies=playing.tallies[row].tolist(),
            )
            for row, actions in enumerate(playing.actions)
        ]
        self._journal.add(games)

    def playing(self, stretch: Stretch) -> Playing:
        deals = range(stretch.first, stretch.first + stretch.size)
        games, rows = zip(*(self._replayed(stretch.lineup, deal) for deal in deals), strict=True)
        finals = joined_rows(rows)
        return Playing(
            finals["episode"]["returns"].astype(np.float64),
            finals,
            [np.array(game.actions, np.int16) for game in games],
            [game.spelt for game in games],
            np.array([game.tallies for game in games]),
        )

    def _replayed(self, lineup: int, deal: int) -> tuple[_Game, np.ndarray]:
        journal, engine = self._journal, self._journal.engine
        number, line = journal.lines[*self._agents, lineup, deal]
        game, rows = journal.parsed(number, line), engine.begin(np.array([deal]))
        try:
            made = sum(1 for _ in make_actions(engine, rows, game.actions, game.spelt))
        except InputError:
            raise journal.damaged(number) from None
        is_whole = made == len(game.actions) and rows["episode"]["over"][0]
        if not is_whole or len(game.tallies) != engine.game.seats:
            raise journal.damaged(number)
        return game, rows
