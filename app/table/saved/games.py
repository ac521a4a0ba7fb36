"""The person's games, kept in their data folder as they go.

Each is a record, `NAME.json`, with `NAME.toml` beside it for who sat where and how it went. The
record of an unfinished game holds hidden cards, so `finished_record` is the one to hand out.
"""

import json
import os
import re
import secrets
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import platformdirs
import tomli_w
from pydantic import BaseModel, model_validator

from ....envs import InputError, load_record
from ....envs.messages import message
from ....envs.system.files import write_whole
from ....envs.system.locks import locked
from ..opponents import is_search

LOCK_FILE = ".lock"
LONGEST_WAIT = 5
"""Seconds for another table to finish saving. After that, the next move tries again."""


class NoSuchGame(InputError):
    """The server has been restarted, or the game's files are gone."""


class GameDetails(BaseModel):
    """What `NAME.toml` holds."""

    game: str
    rules: str
    agent: str
    """The name that it is offered by, which a game goes on with."""
    seat: int
    match: bool
    seed: int
    number: int
    """Which of the seed's games it is. The two decide a match's further deals."""
    returns: list[int] = []
    """The person's return in each finished deal."""
    opponents: list[str] = []
    """The agent's `versioned_name` in each finished deal. It may change when a game goes on."""
    shared_deals: int = 0
    """How many of its first deals are also those of the saved game that it branched off."""
    over: bool = False

    @model_validator(mode="after")
    def _migrate(self) -> "GameDetails":
        """Release 0.4.0 noted no opponents, and nothing tells which weights a path had then."""
        if not self.opponents:
            name = "best-0.4" if self.agent == "best" else self.agent
            self.opponents = [f"{name} (0.4.0)" if is_search(name) else name] * len(self.returns)
        return self


def games_folder() -> Path:
    own = os.environ.get("PAIZHUO_DATA_DIR")
    data = Path(own).expanduser() if own else platformdirs.user_data_path("paizhuo", False)
    return data / "games"


@dataclass(frozen=True)
class SavedGame:
    name: str
    details: GameDetails
    played: datetime
    """When its last move was made."""

    @staticmethod
    def named(name: str) -> "SavedGame":
        gone = NoSuchGame(message("this game is no longer at the table"))
        if not re.fullmatch(r"[\w-]+", name):
            raise gone
        try:
            text = _path(name, ".toml").read_text(encoding="utf-8")
            played = datetime.fromtimestamp(_path(name, ".json").stat().st_mtime)
            return SavedGame(name, GameDetails.model_validate(tomllib.loads(text)), played)
        except (OSError, ValueError) as error:
            raise gone from error

    @property
    def path(self) -> Path:
        return _path(self.name, ".json")

    def finished_record(self) -> dict[str, Any]:
        return finished_part(load_record(self.path), len(self.details.returns))


def saved_games() -> list[SavedGame]:
    """All the saved games, the latest first. Other files in their folder are left alone."""
    return sorted(_readable(), key=lambda each: each.played, reverse=True)


def _readable() -> Iterator[SavedGame]:
    for path in games_folder().glob("*.toml"):
        try:
            yield SavedGame.named(path.stem)
        except NoSuchGame:
            continue


def finished_part(record: Mapping[str, Any], deals: int) -> dict[str, Any]:
    """A record's first deals, which must be finished ones."""
    if not deals:
        raise InputError(
            message("the record shows every hand, so it must wait for the end of a deal")
        )
    return {**record, "deals": record["deals"][:deals]} if "deals" in record else dict(record)


class GameWriter:
    """Saves one game after each move. If another table has gone on with it, both are kept."""

    def __init__(self, game: str, saved: SavedGame | None = None) -> None:
        self._game = game
        self.name = saved.name if saved else _new_name(game)
        self._record = saved.path.read_bytes() if saved else None
        self._details = saved.details if saved else None
        self._shared_deals = saved.details.shared_deals if saved else 0

    def save(self, record: Mapping[str, Any], details: GameDetails) -> None:
        games_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        with locked(games_folder() / LOCK_FILE, "another table is still saving", LONGEST_WAIT):
            self._write(record, details)

    def _write(self, record: Mapping[str, Any], details: GameDetails) -> None:
        path = _path(self.name, ".json")
        if not path.exists():
            self._details = None
        elif path.read_bytes() != self._record:
            self._branch_off()
        details = details.model_copy(update={"shared_deals": self._shared_deals})
        text = (json.dumps(record) + "\n").encode()
        write_whole(_path(self.name, ".json"), text)
        self._record = text
        if details != self._details:
            write_whole(_path(self.name, ".toml"), tomli_w.dumps(details.model_dump()))
            self._details = details

    def _branch_off(self) -> None:
        """Go on under a new name. The old files keep the deals that had been saved in them."""
        if self._details:
            self._shared_deals = len(self._details.returns)
        self.name, self._details = _new_name(self._game), None


def _new_name(game: str) -> str:
    plain = re.sub(r"\W", "", game)
    return f"{datetime.now():%Y-%m-%d-%H%M%S}-{plain}-{secrets.token_hex(4)}"


def _path(name: str, suffix: str) -> Path:
    return games_folder() / f"{name}{suffix}"
