"""Where each record of some files is, so that they can be read in any order."""

import hashlib
import json
from array import array
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .datasets import engine_of
from .engine import Engine
from .record_files import Source, Stored, stored_at, stored_records
from .records import Record


class RecordIndex:
    def __init__(self, source: Source, check: Callable[[Engine], None]) -> None:
        """`check` may refuse a record for its game or its rules. Moves are not checked."""
        paths: dict[Path | None, int] = {}
        entries, digest = array("q"), hashlib.sha256()
        for stored in stored_records(source):
            with stored.named_in_errors():
                check(engine_of(record := Record.from_json(stored.data)))
            file = paths.setdefault(stored.path, len(paths))
            entries.extend([file, stored.line, stored.offset, len(record.deals)])
            digest.update(json.dumps(stored.data).encode())
        self._paths = [Path(str(path)) for path in paths]
        self._entries = np.array(entries).reshape(-1, 4)
        self.fingerprint = digest.hexdigest()

    def sample(self, deals: int, random: np.random.Generator) -> list[Stored]:
        """Different records, until they hold so many deals or there are no more."""
        count = len(self._entries)
        drawn = self._entries[random.choice(count, min(deals, count), replace=False)]
        needed = drawn[: np.searchsorted(drawn[:, 3].cumsum(), deals) + 1].tolist()
        return [stored_at(self._paths[file], line, offset) for file, line, offset, _ in needed]
