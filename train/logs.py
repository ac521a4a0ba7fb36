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
from ..envs.files import write_whole
from .runs import RunFolder

Log = Callable[[Mapping[str, float]], None]
"""Writes one update's figures."""


@contextlib.contextmanager
def csv_log(folder: RunFolder, columns: Sequence[str], decisions: int) -> Iterator[Log]:
    """Rows after `decisions` were lost with their updates, so they are dropped."""
    header, rows = _rows_up_to(folder.metrics, decisions)
    columns, kept = list(dict.fromkeys([*header, *columns])), io.StringIO()
    writer = csv.DictWriter(kept, columns)
    writer.writeheader()
    writer.writerows(rows)
    write_whole(folder.metrics, kept.getvalue().encode())
    with folder.metrics.open("a", newline="", encoding="utf-8", buffering=1) as file:
        writer = csv.DictWriter(file, columns)
        yield lambda figures: writer.writerow({name: _cell(figures[name]) for name in figures})


def _rows_up_to(path: Path, decisions: int) -> tuple[Sequence[str], list[dict[str, str]]]:
    if not path.exists():
        return [], []
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            reader = csv.DictReader(file)
            whole = [row for row in reader if None not in (*row, *row.values())]
            rows = [row for row in whole if float(row["decisions"]) <= decisions]
            return reader.fieldnames or [], rows
    except (ValueError, KeyError, csv.Error) as error:
        raise InputError(
            f"{path} is not as the run wrote it ({error!r}); move it away to start a new one"
        ) from error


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
