"""A run's figures, written to a CSV file and to TensorBoard."""

import contextlib
import csv
import io
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorboard.compat.proto import event_pb2
from tensorboard.summary.writer.record_writer import RecordWriter

from ..envs import InputError
from ..envs.files import read_text, write_whole
from .runs import RunFolder

LARGEST_LOG = 2**30
Log = Callable[[Mapping[str, float]], None]
"""Writes one update's figures."""


@contextlib.contextmanager
def csv_log(folder: RunFolder, columns: Sequence[str], updates: int) -> Iterator[Log]:
    """Rows after `updates` were lost with their updates, so they are dropped. All others stay."""
    header = _rewrite(folder.metrics, updates, columns, widen=False)

    def log(figures: Mapping[str, float]) -> None:
        nonlocal header
        # A resumed run's file keeps its columns until there is something to put in a new one.
        if any(figure and name not in header for name, figure in figures.items()):
            header = _rewrite(folder.metrics, figures["update"], [*columns, *figures], widen=True)
        # Opened afresh, since a spreadsheet that saves it meanwhile puts a new file in its place.
        with folder.metrics.open("a", newline="", encoding="utf-8") as file:
            csv.writer(file).writerow(
                _cell(figures[name]) if name in figures else "" for name in header
            )

    yield log


def _rewrite(path: Path, updates: float, columns: Sequence[str], widen: bool) -> list[str]:
    """Make every row as long as the header, which it returns."""
    header, *rows = _table_up_to(path, updates)
    header += [""] * (max(map(len, [header, *rows])) - len(header))
    if widen or not rows:
        header += [name for name in dict.fromkeys(columns) if name not in header]
    kept = io.StringIO()
    csv.writer(kept).writerows(row + [""] * (len(header) - len(row)) for row in [header, *rows])
    write_whole(path, kept.getvalue())
    return header


def _table_up_to(path: Path, updates: float) -> list[list[str]]:
    """A spreadsheet leaves out a row's last empty cells, and its user may add notes anywhere."""
    text = read_text(path, LARGEST_LOG) if path.exists() else ""
    try:
        table = [row for row in csv.reader(io.StringIO(text, newline="")) if "".join(row).strip()]
        if not table:
            return [[]]
        header, *rows = table
        header = [name.strip() for name in header]
        column = header.index("update")
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"{path} is not as the run wrote it: its first row must be update,decisions,… with "
            "commas. Save it so, or move it away to start a new one"
        ) from error
    if rows and len(rows[-1]) == 1 and text.endswith(rows[-1][0]) and rows[-1][0].isdigit():
        rows.pop()  # a crash cut it short inside its number
    return [header, *(row for row in rows if not _is_after(row[column : column + 1], updates))]


def _is_after(cells: Sequence[str], updates: float) -> bool:
    try:
        return float(cells[0].replace(",", "")) > updates
    except (IndexError, ValueError):
        return False


def _cell(figure: float) -> int | str:
    return figure if isinstance(figure, int) else f"{figure:.6g}"


@contextlib.contextmanager
def tensorboard_log(folder: RunFolder, decisions: int) -> Iterator[Log]:
    """TensorBoard's own writer has a thread, which a full disk crashes and a kill leaves behind."""
    folder.tensorboard.mkdir(exist_ok=True)
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    path = folder.tensorboard / f"events.out.tfevents.{seconds}.{nanoseconds:09}"
    with path.open("xb") as file:
        records = RecordWriter(file)

        def add(**fields: Any) -> None:
            event = vars(event_pb2)["Event"](wall_time=time.time(), **fields)
            records.write(event.SerializeToString())
            records.flush()

        def log(figures: Mapping[str, float]) -> None:
            values = [{"tag": name, "simple_value": each} for name, each in figures.items()]
            add(step=figures["decisions"], summary={"value": values})

        add(file_version="brain.Event:2")
        add(step=decisions + 1, session_log={"status": "START"})  # hides the lost updates
        yield log
