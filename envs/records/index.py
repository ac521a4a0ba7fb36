"""Records that can be read in any order, as they were when they were indexed."""

import hashlib
import json
import tempfile
import weakref
from array import array
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..core.engine import Engine
from .datasets import engine_of
from .files import RawRecord, Source, stored_records
from .format import Record


class RecordIndex:
    """It reads from a temporary copy of its own, so the user's files are free to change."""

    def __init__(self, source: Source, check: Callable[[Engine], None]) -> None:
        """`check` may refuse a record for its game or its rules. Moves are not checked."""
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the index)
        weakref.finalize(self, self._copy.close)
        paths: dict[Path | None, int] = {}
        entries, digest = array("q"), hashlib.sha256()
        for stored in stored_records(source):
            with stored.named_in_errors():
                check(engine_of(record := Record.from_json(stored.data)))
            file = paths.setdefault(stored.path, len(paths))
            entries.extend([file, stored.line, self._copy.tell(), len(record.deals)])
            digest.update(text := json.dumps(stored.data).encode())
            self._copy.write(text + b"\n")
        self._paths = list(paths)
        self._entries = np.array(entries).reshape(-1, 4)
        self.fingerprint = digest.hexdigest()

    def sample(self, deals: int, random: np.random.Generator) -> list[RawRecord]:
        """Different records, until they hold so many deals or there are no more."""
        count = len(self._entries)
        drawn = self._entries[random.choice(count, min(deals, count), replace=False)]
        needed = drawn[: np.searchsorted(drawn[:, 3].cumsum(), deals) + 1].tolist()
        return [self._stored(file, line, offset) for file, line, offset, _ in needed]

    def _stored(self, file: int, line: int, offset: int) -> RawRecord:
        self._copy.seek(offset)
        return RawRecord(json.loads(self._copy.readline()), self._paths[file], line)
