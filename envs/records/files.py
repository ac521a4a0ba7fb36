"""Files of records: one record, laid out in any way, or a data set with one on each line."""

import contextlib
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TextIO, TypeAlias

from ..errors import InputError, shown
from ..system.files import open_text, parse_json, within_limit, write_whole
from .format import Record

Source: TypeAlias = str | Path | Mapping[str, Any] | Iterable[str | Path | Mapping[str, Any]]
LARGEST_RECORD = 2**24
"""Characters. The longest match takes a fraction of this."""
SUFFIXES = (".json", ".jsonl")
WHOLE_FILE = 0
"""In place of a line's number."""


class RawRecord(NamedTuple):
    """A record that has not been checked, and where it was found."""

    data: Any
    path: Path | None
    line: int
    """From 1. Without a file, its number among the records given."""

    @contextlib.contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            where = _named(self.path, self.line) if self.path else f"record {self.line}"
            raise type(error)(f"{where}: {error}") from None


def save_record(record: Mapping[str, Any], path: str | Path) -> None:
    """Write a record, or a view's position, as a JSON file. A failed save leaves the old file."""
    write_whole(path, json.dumps(record, indent=1) + "\n")


def load_record(path: str | Path) -> Any:
    """The record or position in a file, as a dict for `Table.from_record` or `View.from_record`.

    A data set of several records is refused: `read_records` opens those.
    """
    record, count = pick_record(path, 0)
    if count > 1:
        raise InputError(
            f"{path} is a data set of {count:,} records, and one is needed here; "
            "paizhuo replay and envs.read_records open data sets"
        )
    return record


def pick_record(path: str | Path, number: int) -> tuple[Any, int]:
    """One of a file's records, counted from 0, and how many it has. No other is parsed."""
    picked, count = None, 0
    for count, found in enumerate(_texts(Path(path)), 1):
        picked = found if count == number + 1 else picked
    if picked is None:
        raise InputError(
            f"{path} has no record {number}: it holds {count:,}, counted from 0, "
            "and a whole match is one record"
        )
    return _parsed(Path(path), *picked).data, count


def read_records(source: Source) -> Iterator[dict[str, Any]]:
    """Yield each record of a file of JSON lines, of a folder of files, or of a list of those.

    A record's shape is checked now, and its moves when it is replayed.
    """
    for stored in stored_records(source):
        with stored.named_in_errors():
            Record.from_json(stored.data)
        yield stored.data


def stored_records(source: Source) -> Iterator[RawRecord]:
    """Yield each record of a source unchecked, with where it was found."""
    is_one = isinstance(source, str | Path | Mapping) or not isinstance(source, Iterable)
    sources: Any = [source] if is_one else source
    for number, each in enumerate(sources, 1):
        if isinstance(each, Mapping):
            yield RawRecord(each, None, number)
        elif isinstance(each, str | Path) and each:
            for path in _files(Path(each).expanduser()):
                yield from (_parsed(path, line, text) for line, text in _texts(path))
        else:
            raise InputError(f"records come from a file, a folder or a dict, not {shown(each)}")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = (each for each in path.rglob("*") if each.suffix.lower() in SUFFIXES)
    if files := sorted(each for each in found if each.is_file()):
        return files
    raise InputError(f"{path} holds no {' or '.join(SUFFIXES)} files")


def _texts(path: Path) -> Iterator[tuple[int, str]]:
    """Each record's line number and text. The file is read once, so it may be a pipe."""
    with open_text(path) as file:
        lines = _lines(path, file)
        if (first := next(lines, None)) is None:
            raise InputError(f"{path} is empty")
        line, text = first
        if _is_json(text) or (path.suffix.lower() == ".jsonl" and text.strip() != "{"):
            yield from itertools.chain([first], lines)
        else:
            whole = "\n" * (line - 1) + text + file.read(LARGEST_RECORD)
            yield WHOLE_FILE, within_limit(whole, LARGEST_RECORD, path)


def _lines(path: Path, file: TextIO) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Files that were joined may each have left a byte-order mark."""
    for line, read in enumerate(iter(lambda: file.readline(LARGEST_RECORD + 1), ""), 1):
        text = within_limit(read, LARGEST_RECORD, _named(path, line)).removeprefix("\ufeff")
        if text.strip():
            yield line, text


def _is_json(text: str) -> bool:
    try:
        parse_json(text)
    except ValueError:
        return False
    return True


def _parsed(path: Path, line: int, text: str) -> RawRecord:
    try:
        return RawRecord(parse_json(text), path, line)
    except ValueError as error:
        fault = str(error)
        if isinstance(error, json.JSONDecodeError) and line != WHOLE_FILE:
            fault = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise InputError(f"{_named(path, line)} is not a JSON record: {fault}") from error


def _named(path: Path, line: int) -> str:
    return str(path) if line == WHOLE_FILE else f"{path}, line {line}"
