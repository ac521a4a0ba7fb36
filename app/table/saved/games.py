"""The person's games, kept in their data folder as they go.

Each is a record, `NAME.json`, with `NAME.toml` beside it for who sat where and how it went. The
record of an unfinished game holds hidden cards, so `finished_record` is the one to hand out.

These files are the game. A table holds only a copy, and drops it once the files differ.
"""

import contextlib
import functools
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

from ....envs import GAMES, InputError, Table, load_record
from ....envs.errors import whole_number
from ....envs.messages import message, plural
from ....envs.records.format import Record
from ....envs.system.files import write_whole
from ....envs.system.locks import locked
from ..opponents import is_search

SUFFIXES = ".json", ".toml"
LOCK_FILE = ".lock"
LONGEST_WAIT = 5
"""Seconds for another table to finish saving. After that, the next move tries again."""


class NoSuchGame(InputError):
    """The game's files are gone, or damaged."""


class DealUnfinished(InputError):
    """There is no record to hand out yet."""


class Overtaken(InputError):
    """What was asked is about a position that the game has left."""

    def __init__(self) -> None:
        super().__init__(
            message("this game had already gone on elsewhere, so here it is as it stands now")
        )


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
    series: str = ""
    """The same for all the games that followed from one sitting down. They have one total."""
    deals_opened: int = 0
    """A match's record has its next deal while the person is still reading the last result."""
    returns: list[int] = []
    """The person's return in each finished deal."""
    opponents: list[str] = []
    """The agent's `versioned_name` in each finished deal. It may change when a game goes on."""
    over: bool = False
    outcome: int | None = None
    """The person's return from the whole game, once it is over. Release 0.4.0 did not note it."""

    @model_validator(mode="after")
    def _migrate(self) -> "GameDetails":
        """Release 0.4.0 noted no series and no opponents. Nothing tells what a path held then."""
        if not self.series:
            self.series = f"{self.game} {self.rules} {self.agent} {self.seat} {self.seed}"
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
        paths = [_path(name, suffix) for suffix in SUFFIXES]
        if not re.fullmatch(r"[\w-]+", name) or not all(map(os.path.isfile, paths)):
            raise NoSuchGame(message("this game is no longer among the saved games"))
        with _reading(paths[1]):
            details = _parsed(paths[1].read_text(encoding="utf-8-sig"))
            if game := GAMES.get(details.game):
                game.rulebook.resolve(details.rules)
                whole_number("seat", details.seat, 0, game.seats - 1)
            return SavedGame(name, details, datetime.fromtimestamp(paths[0].stat().st_mtime))

    @property
    def path(self) -> Path:
        return _path(self.name, ".json")

    @contextlib.contextmanager
    def opened(self) -> Iterator[dict[str, Any]]:
        """Its record. Whatever the block finds wrong with that is told as a damaged file."""
        with _reading(self.path):
            record = load_record(self.path)
            read = Record.from_json(record)
            if (read.game, read.match) != (self.details.game, self.details.match):
                raise InputError("it is the record of another game")
            yield record

    def finished_record(self) -> dict[str, Any]:
        with self.opened() as record:
            return finished_part(record, len(self.details.returns))

    @property
    def result(self) -> str:
        """A deal's return, or how far a match has got and who has won it."""
        details = self.details
        if not details.match:
            return f"{details.returns[0]:+}" if details.returns else ""
        deals = plural("{count} deal", "{count} deals", len(details.returns))
        outcome = self._outcome() if details.over else None
        if outcome is None:
            return message("a match, after {deals}", deals=deals)
        if outcome == 0:
            return message("nobody won the match, after {deals}", deals=deals)
        if outcome > 0:
            return message("you won the match, after {deals}", deals=deals)
        return message("you lost the match, after {deals}", deals=deals)

    def _outcome(self) -> float | None:
        if self.details.outcome is None:
            with contextlib.suppress(NoSuchGame), self.opened() as record:
                return _final_returns(json.dumps(record))[self.details.seat]
        return self.details.outcome


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    """The cause is not told, since it could show the cards of a deal in progress."""
    try:
        yield
    except DealUnfinished:
        raise
    except (OSError, ValueError) as error:
        damaged = message("this game cannot be opened, since {file} is damaged", file=str(path))
        raise NoSuchGame(damaged) from error


@functools.cache
def _parsed(text: str) -> GameDetails:
    """Remembered, since all the games are read at the end of each deal."""
    return GameDetails.model_validate(tomllib.loads(text))


@functools.cache
def _final_returns(record: str) -> list[float]:
    return Table.from_record(json.loads(record)).returns


def saved_games() -> list[SavedGame]:
    """All the saved games, the latest first. Other files in their folder are left alone."""
    return sorted(_readable(), key=lambda each: each.played, reverse=True)


def rest_of_series(details: GameDetails) -> list[SavedGame]:
    """The other games of its series, in the order of their deals."""
    series = (each for each in reversed(saved_games()) if each.details.series == details.series)
    by_number = {each.details.number: each for each in series}
    return [by_number[number] for number in sorted(by_number) if number != details.number]


def _readable() -> Iterator[SavedGame]:
    for path in games_folder().glob("*.toml"):
        try:
            yield SavedGame.named(path.stem)
        except NoSuchGame:
            continue


def finished_part(record: Mapping[str, Any], deals: int) -> dict[str, Any]:
    """A record's first deals, which must be finished ones."""
    if not deals:
        raise DealUnfinished(
            message("the record shows every hand, so it must wait for the end of a deal")
        )
    return {**record, "deals": record["deals"][:deals]} if "deals" in record else dict(record)


class GameWriter:
    """Saves one game after each move, but never over what it has not read or written itself."""

    def __init__(self, game: str, name: str | None = None) -> None:
        self.name = name or _new_name(game)
        self._paths = [_path(self.name, suffix) for suffix in SUFFIXES]
        self._known = [*map(_content, self._paths)]

    @property
    def is_overtaken(self) -> bool:
        """Whether someone else has changed or deleted the files."""
        return [*map(_content, self._paths)] != self._known

    def save(self, record: Mapping[str, Any], details: GameDetails) -> None:
        texts = json.dumps(record) + "\n", tomli_w.dumps(details.model_dump(exclude_none=True))
        games_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        with locked(games_folder() / LOCK_FILE, "another table is still saving", LONGEST_WAIT):
            if self.is_overtaken:
                raise Overtaken
            for place, content in enumerate(map(str.encode, texts)):
                if content != self._known[place]:
                    write_whole(self._paths[place], content)
                    self._known[place] = content


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _new_name(game: str) -> str:
    plain = re.sub(r"\W", "", game)
    return f"{datetime.now():%Y-%m-%d-%H%M%S}-{plain}-{secrets.token_hex(4)}"


def _path(name: str, suffix: str) -> Path:
    return games_folder() / f"{name}{suffix}"
