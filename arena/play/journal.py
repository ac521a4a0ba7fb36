"""A file of a comparison's finished games, so that one which is interrupted can go on.

The first line says which comparison it is. Every other line is a game, or holds the policies'
fingerprints: as they were given, or as playing left them. Format 1 has no fingerprints.
"""

import contextlib
import json
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ...agents import Agent
from ...agents.custom.fingerprints import declared
from ...envs import InputError
from ...envs.core.engine import Engine
from ...envs.errors import shown
from ...envs.kernels.row import joined_rows
from ...envs.records.transcripts import replay_in_place, with_moves
from ...envs.system.files import append_whole
from ...envs.system.locks import claimed
from .deals import DealSet
from .games import PlayedGames

Pair: TypeAlias = tuple[int, int]
"""The index of the agent that has the lineup's seats, and that of its opponent."""

FORMATS = (1, 2)
LONGEST_HEADING = 2**20


class _Game(BaseModel):
    agents: Pair
    lineup: int
    deal: int
    actions: list[Annotated[int, Field(ge=0, lt=2**15)]]
    spelt: dict[int, str]
    """Its named moves."""
    tallies: list[tuple[int, int]]

    @property
    def key(self) -> tuple[int, ...]:
        return *self.agents, self.lineup, self.deal


class _Policies(BaseModel):
    policies: list[str]


_LINE = TypeAdapter(Annotated[_Game | _Policies, Field(union_mode="left_to_right")])


@contextlib.contextmanager
def opened_journal(
    path: str | Path | None, deals: DealSet, agents: Sequence[Agent]
) -> Iterator["Journal | None"]:
    """The journal at `path`, with this as its one writer; None without a path."""
    if path is None:
        yield None
        return
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"journal must be a file's path, not {shown(path)}")
    if (path := Path(path).expanduser()).is_dir():
        raise InputError(f"{path} is a folder, and a journal is a file")
    with claimed(path):
        journal = Journal(path, deals, agents)
        try:
            yield journal
        finally:
            journal.close()


class Journal:
    """The saved games of a measurement, by pair of agents, lineup and deal.

    Nothing is written until a game has ended, so a try that fails at once leaves no file. The
    number of deals may differ from last time, since deal k does not depend on it.
    """

    def __init__(self, path: Path, deals: DealSet, agents: Sequence[Agent]) -> None:
        self.path, self._agents, self._lock = path, agents, threading.Lock()
        self._engine = Engine(deals.game, deals.rules, deals.match, None, deals.seed, deals.stream)
        self._lines: dict[tuple[int, ...], tuple[int, bytes]] = {}
        """Each game that the file had at the start, with its line's number."""
        self._added: set[tuple[int, ...]] = set()
        self._known: list[_Policies] = []
        self._heading = {
            "journal": FORMATS[-1],
            "game": deals.game,
            "rules": self._engine.recorded_rules,
            "match": deals.match,
            "deal set": str(deals),
            "agents": [f"{each.name} {declared(each)}".strip() for each in agents],
        }
        self._given = self._policies()
        if path.exists():
            self._read()

    def _policies(self) -> _Policies:
        return _Policies(policies=[each.fingerprint() for each in self._agents])

    def _read(self) -> None:
        with self.path.open("r+b") as file:
            line, whole = file.readline(LONGEST_HEADING), 0
            # A kill or a power cut may have torn the last line, even if that is the first.
            if not json.dumps(self._heading).encode().startswith(line):
                self._check_heading(line)
                whole = len(line)
            for number, line in enumerate(file, 2):
                try:
                    self._take(number, line)
                except InputError:
                    if line.endswith(b"\n"):
                        raise
                else:
                    whole += len(line)
            self._check_policies()
            if whole < file.tell():
                file.truncate(whole)
            elif whole and not line.endswith(b"\n"):
                file.write(b"\n")

    def _take(self, number: int, line: bytes) -> None:
        if line.strip():
            found = self._parsed(number, line)
            if isinstance(found, _Policies):
                self._known.append(found)
            else:
                self._lines.setdefault(found.key, (number, line))

    def _check_heading(self, line: bytes) -> None:
        try:
            found = json.loads(line)
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict) or "journal" not in found:
            raise InputError(f"{self.path} is not a journal of games; name a new file")
        if found["journal"] not in FORMATS:
            raise InputError(f"{self.path} is a journal of a later release; upgrade paizhuo")
        for key, ours in self._heading.items():
            if key != "journal" and found.get(key) != ours:
                raise InputError(
                    f"{self.path} holds the games of another comparison, with {key} "
                    f"{shown(found.get(key))} and not {shown(ours)}; name a new file"
                )

    def _check_policies(self) -> None:
        for index, (agent, now) in enumerate(zip(self._agents, self._given.policies, strict=True)):
            if self._known and not any(now in it.policies[index : index + 1] for it in self._known):
                raise InputError(
                    f"{self.path} holds the games of another comparison, in which {agent.name} had "
                    "other code or values; name a new file. If it still plays the same moves, "
                    'delete the lines that have "policies"'
                )

    def _parsed(self, number: int, line: bytes) -> Any:
        try:
            return _LINE.validate_json(line)
        except ValidationError:
            raise self._damaged(number) from None

    def _damaged(self, number: int) -> InputError:
        return InputError(f"{self.path}, line {number} is damaged; delete it to play it again")

    def has(self, pair: Pair, lineup: int, deal: int) -> bool:
        """Whether the file had this game at the start."""
        return (*pair, lineup, deal) in self._lines

    def games(self, pair: Pair, lineup: int, deals: range) -> PlayedGames:
        """Saved games, which are replayed to get their results."""
        games, rows = zip(*(self._replayed(pair, lineup, deal) for deal in deals), strict=True)
        return PlayedGames(
            np.array(deals),
            joined_rows(rows),
            [np.array(game.actions, np.int16) for game in games],
            [game.spelt for game in games],
            np.array([game.tallies for game in games]),
        )

    def _replayed(self, pair: Pair, lineup: int, deal: int) -> tuple[_Game, np.ndarray]:
        number, line = self._lines[*pair, lineup, deal]
        game, rows = self._parsed(number, line), self._engine.begin(np.array([deal]))
        try:
            choices = with_moves(game.actions, game.spelt)
            made = sum(1 for _ in replay_in_place(self._engine, rows, choices))
        except InputError:
            raise self._damaged(number) from None
        is_whole = made == len(game.actions) and rows["episode"]["over"][0]
        if not is_whole or len(game.tallies) != self._engine.game.seats:
            raise self._damaged(number)
        return game, rows

    def add(self, pair: Pair, lineup: int, played: PlayedGames) -> None:
        """Save those of the games that have not been added before. Any thread may call it."""
        games = [
            _Game(
                agents=pair,
                lineup=lineup,
                deal=int(played.numbers[row]),
                actions=actions.tolist(),
                spelt=dict(played.named_moves[row]),
                tallies=played.tallies[row].tolist(),
            )
            for row, actions in enumerate(played.actions)
        ]
        with self._lock:
            if new := [game for game in games if game.key not in self._added]:
                self._append(self._given, new)
                self._added.update(game.key for game in new)

    def close(self) -> None:
        """Note the policies again: one that counts or caches has changed, but is the same one."""
        if self._added:
            self._append(self._policies(), [])

    def _append(self, policies: _Policies, games: Sequence[_Game]) -> None:
        is_new = any(policies.policies) and policies not in self._known
        lines = [*[policies] * is_new, *games]
        self.path.touch()
        heading = [] if self.path.stat().st_size else [json.dumps(self._heading)]
        append_whole(self.path, [*heading, *(line.model_dump_json() for line in lines)])
        self._known += [policies] * is_new
