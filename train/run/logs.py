"""A run's figures, written to a CSV file and to TensorBoard.

People open, lock, edit and delete these files while the run goes on, and none of that stops it.
"""

import contextlib
import csv
import errno
import io
import itertools
import json
import math
import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorboard.compat.proto import event_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from ...agents.weights.run_folder import Clock, RunFiles
from ...envs.system.files import write_whole

Figures = Mapping[str, float]
CLOCK_COLUMNS = ("update", "decisions", "seconds")


@contextlib.contextmanager
def opened_logs(
    folder: RunFiles, columns: Sequence[str], clock: Clock
) -> Iterator[Callable[[Figures], None]]:
    """Gives the function that logs an update's figures. `clock` is where the run begins."""
    table = CsvLog(folder, [*CLOCK_COLUMNS, *columns], clock.updates)
    board = TensorBoardLog(folder, clock.decisions)

    def log(figures: Figures) -> None:
        table.add(figures)
        board.add(figures)

    with contextlib.closing(table):
        yield log


class Appender:
    """Adds to a file. What it cannot write now goes with the next write."""

    def __init__(self, path: Path) -> None:
        self.path, self.unwritten = path, bytearray()

    def write(self, data: bytes) -> None:
        self.unwritten += data
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(exist_ok=True)
            with self.path.open("ab", buffering=0) as file:
                del self.unwritten[: file.write(self.unwritten)]


class CsvLog:
    """Each row goes to a journal first, which fills in those that the CSV file comes to lack."""

    def __init__(self, folder: RunFiles, columns: Sequence[str], updates: int) -> None:
        """Rows after `updates` were lost with their updates, so they are dropped."""
        self._path, self._journal, self._columns = folder.metrics, Appender(folder.journal), columns
        self._updates = self._good_until = updates
        self._header: list[str] = []
        self._stamp: tuple[int, ...] | None = None
        """Of the file as this log left it, if it then had every row."""
        self._catch_up()

    def add(self, figures: Figures) -> None:
        # The line break comes first, since a kill may have cut the line before it short.
        self._journal.write(b"\n" + json.dumps(dict(figures), default=float).encode())
        stamp, self._stamp, self._updates = self._stamp, None, int(figures["update"])
        with contextlib.suppress(OSError):
            if stamp == _stamp(self._path) and not _outgrows(self._header, [figures]):
                _append(self._path, _encoded([_cells(figures, self._header)]))
                self._stamp, self._good_until = _stamp(self._path), self._updates
        if self._stamp is None:
            self._catch_up()

    def close(self) -> None:
        if self._stamp is None and (error := self._catch_up()):
            warnings.warn(
                f"{self._path} lacks its last rows ({error.strerror}): --resume adds them",
                stacklevel=2,
            )

    def _catch_up(self) -> OSError | None:
        """Add the journal's rows that the file lacks, keeping its own and any notes in them."""
        try:
            self._path.open("a").close()  # while it is locked, there is no need to read anything
            header, *rows = _table(self._path)
            column = header.index("update")
            rows = [row for row in rows if not _number(row[column]) > self._good_until]
            last = max([0, *(_number(row[column]) for row in rows)])  # a NaN is never larger
            new = [each for each in self._journalled() if last < each["update"] <= self._updates]
            # An earlier release's file keeps its columns until a new one has something to hold.
            if not rows or _outgrows(header, new):
                names = dict.fromkeys(itertools.chain(self._columns, *new))
                header += [name for name in names if name not in header]
            rows = [row + [""] * (len(header) - len(row)) for row in rows]
            _write(self._path, [header, *rows, *(_cells(each, header) for each in new)])
            self._header, self._stamp, self._good_until = header, _stamp(self._path), self._updates
        except OSError as error:
            return error
        return None

    def _journalled(self) -> list[Figures]:
        """An update that was lost and made again has its later row."""
        lines, rows = b"", {}
        with contextlib.suppress(OSError):
            lines = self._journal.path.read_bytes()
        for line in (lines + self._journal.unwritten).splitlines():
            with contextlib.suppress(KeyError, TypeError, ValueError):
                figures = json.loads(line)
                rows[int(figures["update"])] = figures
        return [rows[update] for update in sorted(rows)]


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _write(path: Path, table: Iterable[Sequence[object]]) -> None:
    """Append to the file if that will do, since Windows cannot replace one that is open."""
    before, now = path.read_bytes(), _encoded(table)
    if now.startswith(before):
        _append(path, now.removeprefix(before))
    else:
        write_whole(path, now)


def _append(path: Path, data: bytes) -> None:
    """Append all or nothing, since a row that a full disk cut short would pass for a whole one."""
    with path.open("ab", buffering=0) as file:
        if (written := file.write(data)) < len(data):
            file.truncate(file.tell() - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _encoded(table: Iterable[Sequence[object]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(table)
    return text.getvalue().encode()


def _table(path: Path) -> list[list[str]]:
    """Rows of one length. A file that is no longer such a table is kept under another name."""
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
        table = [row for row in csv.reader(io.StringIO(text, newline="")) if "".join(row).strip()]
        header, *rows = table or [["update"]]
        header = [name.strip() for name in header]
        header.index("update")
    except (ValueError, csv.Error):
        names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(1))
        path.rename(next(name for name in names if not name.exists()))
        return [["update"]]
    if rows and len(rows[-1]) == 1 and text.endswith(rows[-1][0]) and rows[-1][0].isdigit():
        rows.pop()  # a crash cut it short inside its number
    # A spreadsheet leaves out a row's last empty cells, and its user may add notes anywhere.
    width = max(map(len, [header, *rows]))
    return [row + [""] * (width - len(row)) for row in [header, *rows]]


def _outgrows(header: Sequence[str], rows: Iterable[Figures]) -> bool:
    return any(figure and name not in header for row in rows for name, figure in row.items())


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ""))
    except ValueError:
        return math.nan


def _cells(figures: Figures, header: Sequence[str]) -> list[int | str]:
    cells = (figures.get(name, "") for name in header)
    return [each if isinstance(each, int | str) else f"{each:.6g}" for each in cells]


class TensorBoardLog:
    """Writes events without TensorBoard's own writer, whose thread a full disk would crash."""

    def __init__(self, folder: RunFiles, decisions: int) -> None:
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        path = folder.tensorboard / f"events.out.tfevents.{seconds}.{nanoseconds:09}"
        self._records = RecordWriter(Appender(path))
        self._event(file_version="brain.Event:2")
        self._event(step=decisions + 1, session_log={"status": "START"})  # hides the lost updates

    def add(self, figures: Figures) -> None:
        values = [{"tag": name, "simple_value": each} for name, each in figures.items()]
        self._event(step=figures["decisions"], summary={"value": values})

    def _event(self, **fields: Any) -> None:
        event = vars(event_pb2)["Event"](wall_time=time.time(), **fields)
        self._records.write(event.SerializeToString())
