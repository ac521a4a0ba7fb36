"""Finds records in files and folders, and reads them one at a time."""

import codecs
import contextlib
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

from .errors import InputError, shown
from .files import parse_json
from .records import LARGEST_RECORD, Record, load_record

Source: TypeAlias = str | Path | Mapping[str, Any] | Iterable[str | Path | Mapping[str, Any]]
SUFFIXES = (".json", ".jsonl")
WHOLE_FILE = 0
"""In place of a line's number."""


class Stored(NamedTuple):
    """A record that has not been checked, and where it was found."""

    data: Any
    path: Path | None
    line: int
    """From 1. Without a file, its place among those given."""
    offset: int = 0

    @contextlib.contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            line = f", line {self.line}" * (self.line != WHOLE_FILE)
            where = f"{self.path}{line}" if self.path else f"record {self.line}"
            raise type(error)(f"{where}: {error}") from None


def read_records(source: Source) -> Iterator[dict[str, Any]]:
    """Each record in turn. Its shape is checked now, and its moves when it is replayed."""
    for stored in stored_records(source):
        with stored.named_in_errors():
            Record.from_json(stored.data)
        yield stored.data


def stored_records(source: Source) -> Iterator[Stored]:
    is_one = isinstance(source, str | Path | Mapping) or not isinstance(source, Iterable)
    sources: Any = [source] if is_one else source
    for place, each in enumerate(sources, 1):
        if isinstance(each, Mapping):
            yield Stored(each, None, place)
        elif isinstance(each, str | Path) and each:
            for path in _files(Path(each).expanduser()):
                yield from _in_file(path)
        else:
            raise InputError(f"records come from a file, a folder or a dict, not {shown(each)}")


def stored_at(path: Path, line: int, offset: int) -> Stored:
    """A record again, from where it was found."""
    if line == WHOLE_FILE:
        return Stored(load_record(path), path, line)
    with _opened(path) as file:
        file.seek(offset)
        return _parsed(file.readline(LARGEST_RECORD + 1), path, line, offset)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = (each for each in path.rglob("*") if each.suffix.lower() in SUFFIXES)
    if files := sorted(each for each in found if each.is_file()):
        return files
    raise InputError(f"{path} holds no {' or '.join(SUFFIXES)} files")


def _in_file(path: Path) -> Iterator[Stored]:
    with _opened(path) as file:
        lines = _lines(file)
        if (first := next(lines, None)) is None:
            raise InputError(f"{path} is empty")
        if path.suffix.lower() != ".jsonl" and not _is_json(first[0]):
            yield Stored(load_record(path), path, WHOLE_FILE)
            return
        for text, line, offset in itertools.chain([first], lines):
            yield _parsed(text, path, line, offset)


def _opened(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _lines(file: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Those that are not blank, each with its number and its offset."""
    offset = 0
    for line, text in enumerate(iter(lambda: file.readline(LARGEST_RECORD + 1), b""), 1):
        if text.removeprefix(codecs.BOM_UTF8).strip():
            yield text, line, offset
        offset += len(text)


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return False
    return True


def _parsed(text: bytes, path: Path, line: int, offset: int) -> Stored:
    try:
        if len(text) > LARGEST_RECORD:
            raise ValueError(f"it is longer than {LARGEST_RECORD:,} bytes")
        return Stored(parse_json(text.decode("utf-8-sig")), path, line, offset)
    except UnicodeDecodeError:
        fault = "it is not UTF-8 text"
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    except ValueError as error:
        fault = str(error)
    raise InputError(f"{path}, line {line} is not a JSON record: {fault}")
