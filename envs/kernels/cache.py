"""The disk cache of compiled loops: one file for each fingerprint, which starts with a checksum.

Numba's own notices changes only to the file of the loop itself, and runs damaged code. Here a file
is whole and the right one, or unused. Whatever goes wrong, the loop is compiled.
"""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from ..system.files import write_whole
from . import internals
from .fingerprint import fingerprint

MOST_FILES = 1000
"""Beyond this many, those that have gone unused the longest are deleted."""
_CHECKSUM_BYTES = 32


def folder() -> Path:
    chosen = internals.SETTINGS["CACHE_DIR"]
    return Path(chosen, "paizhuo") if chosen else platformdirs.user_cache_path("paizhuo") / "loops"


class LoopCache:
    """Numba asks it for each new signature, and hands it what it then had to compile."""

    cache_path = None
    """That of Numba's own cache."""

    def __init__(self, loop: Any, owner: str, prepare: Callable[[Any], None]) -> None:
        self._loop, self._prepare = loop, prepare
        self._name = re.sub(r"\W", "_", f"{owner}_{loop.__name__}")
        self._files: dict[Any, Path | None] = {}

    def load_overload(self, signature: Any, context: Any) -> Any:
        purpose = [self._name, signature, internals.processor(context)]
        key = fingerprint(self._loop, purpose, self._prepare)
        # Machine code is linked by this name. Loops that were compiled apart must not share one.
        self._loop.__qualname__ = f"{self._name}_{key}"
        file = self._files[signature] = folder() / f"{self._name}_{key}.nbc" if key else None
        if file is None:
            return None
        try:
            content = file.read_bytes()
        except OSError:
            return None
        checksum, data = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != _checksum(file, data):
            return None
        with contextlib.suppress(OSError):
            os.utime(file)
        with contextlib.suppress(Exception):  # as when a module was made without a file
            return internals.from_bytes(data, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        if (file := self._files[signature]) is not None:
            with contextlib.suppress(Exception):  # pickling may raise anything
                data = internals.to_bytes(result)
                file.parent.mkdir(parents=True, exist_ok=True)
                write_whole(file, _checksum(file, data) + data)
                _prune(file.parent)


def _checksum(file: Path, data: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + data).digest()


def _prune(place: Path) -> None:
    files = sorted(place.glob("*.nbc"), key=lambda file: file.stat().st_mtime)
    for file in files[:-MOST_FILES]:
        file.unlink()
