"""People's files: writing one without ever leaving half of it, and reading JSON and TOML.

What is read stays within limits that keep a refusal quick.
"""

import contextlib
import errno
import io
import json
import os
import re
import secrets
import shutil
import time
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from ..errors import InputError, shown

DEEPEST_NESTING = 16
LONGEST_TOML_LINE = 2000
"""The time to parse a dotted key grows with the square of its length."""
PARTIAL = ".partial"
PROBE = "probe"
"""Ends the name of a file that has yet to take its place. Only a kill leaves one behind."""

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
"""Seconds between tries to replace a file, which Windows refuses while a reader has it open."""
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_WIDE_MARK = re.compile("[，：＝［］｛｝\N{IDEOGRAPHIC SPACE}\N{NO-BREAK SPACE}]")
_STRINGS_AND_COMMENTS = (
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)',
    r"'''.*?(?:'{3,5}|\Z)",
    r'"[^"\\]*(?:\\.[^"\\]*)*"?',
    r"'[^']*'?",
    r"#[^\n]*",
)
"""Each also matches when it is left open, so that no text is scanned twice."""
_TOKEN = re.compile("|".join([*_STRINGS_AND_COMMENTS, _WIDE_MARK.pattern]), re.DOTALL)


def write_whole(path: str | Path, content: bytes | str) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old one.

    Text is written as UTF-8. A link is followed and the file keeps its permissions. A device or
    a pipe, such as /dev/stdout, has nothing to replace, and is added to.
    """
    path = Path(path).expanduser()
    data = content.encode() if isinstance(content, str) else content
    try:
        if str(path).startswith(_OPEN_STREAMS) or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:  # name the file that was asked for, not the partial one
        raise OSError(error.errno, error.strerror, str(path)) from error


def append_whole(path: Path, lines: Iterable[str]) -> None:
    """Add lines to a file. After a full disk or Ctrl-C it has all of them, or none."""
    data = "".join(f"{line}\n" for line in lines).encode()
    before = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(data)
    except BaseException as error:
        os.truncate(path, before)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def check_writable(path: str | Path) -> None:
    """Refuse now a folder that could not be made or written after the work. Nothing is left."""
    target = Path(os.path.normpath(Path(path).expanduser().absolute()))
    nearest = next(filter(os.path.lexists, (target, *target.parents)), Path(target.anchor))
    # Other processes may be making the real folders. On Windows, tempfile spins if it is denied.
    probe = _partial(nearest / PROBE)
    try:
        if not nearest.is_dir():
            raise InputError(f"cannot save to {path}: {nearest} is not a folder")
        (folder := probe / target.relative_to(nearest)).mkdir(parents=True)
        (folder / "byte").write_bytes(b"\0")
    except OSError as error:
        raise InputError(f"cannot save to {path}: {error.strerror}") from error
    finally:
        shutil.rmtree(probe, ignore_errors=True)


def remove_probes(folder: Path) -> None:
    """Remove what a kill in the middle of `check_writable` left."""
    for probe in set(folder.glob(f"{PROBE}.*")) - contents(folder):
        shutil.rmtree(probe, ignore_errors=True)


def contents(folder: Path) -> set[Path]:
    """What a folder holds, but for what a kill in the middle of a write or a check left."""
    return set(folder.glob("*")) - set(folder.glob(f"*.{'[0-9a-f]' * 8}{PARTIAL}"))


def _partial(path: Path) -> Path:
    return path.with_name(f"{path.name[:40]}.{secrets.token_hex(4)}{PARTIAL}")


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    partial = _partial(path)
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        for pause in _PAUSES:
            with contextlib.suppress(PermissionError):
                partial.replace(path)
                return
            time.sleep(pause)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """UTF-8 or UTF-16, with or without a byte-order mark. Lines keep their own endings."""
    try:
        with (
            Path(path).expanduser().open("rb") as file,
            io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), newline="") as text,
        ):
            yield text
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def read_text(path: str | Path, longest: int) -> str:
    with open_text(path) as file:
        return within_limit(file.read(longest + 1), longest, path)


def within_limit(text: str, longest: int, name: object) -> str:
    if len(text) > longest:
        raise InputError(f"{name} is too large: the limit is {longest:,} characters")
    return text


def parse_json(text: str) -> Any:
    """Raises a `ValueError` that says what is wrong, and leaves naming the source to the caller."""
    try:
        return shallow(json.loads(_narrowed(text), object_pairs_hook=_without_repeats))
    except RecursionError:
        raise _too_deep() from None


def parse_toml(text: str) -> dict[str, Any]:
    """As `parse_json`."""
    if max(map(len, text.split("\n"))) > LONGEST_TOML_LINE:
        raise InputError(f"a line may have at most {LONGEST_TOML_LINE:,} characters")
    try:
        return shallow(tomllib.loads(_narrowed(text)))
    except RecursionError:
        raise _too_deep() from None


def shallow(data: Any) -> Any:
    """The data, if its lists and tables are not nested too deeply."""
    level = [data]
    for _ in range(DEEPEST_NESTING + 1):
        nests = [each for each in level if isinstance(each, dict | list | tuple)]
        if not nests:
            return data
        level = [each for nest in nests for each in _members(nest)]
    raise _too_deep()


def _members(nest: Any) -> Any:
    return nest.values() if isinstance(nest, dict) else nest


def _too_deep() -> InputError:
    return InputError(f"lists and tables may be nested at most {DEEPEST_NESTING} deep")


def _narrowed(text: str) -> str:
    """A Chinese keyboard's commas and the like as ASCII, except in strings and comments."""

    def narrow(token: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", token[0]) if len(token[0]) == 1 else token[0]

    return _TOKEN.sub(narrow, text) if _WIDE_MARK.search(text) else text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two values, and lose the other without a word."""
    if len(table := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {shown(key)} is given twice")
    return table
