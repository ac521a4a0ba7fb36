"""A run's figures, written to a CSV file and to TensorBoard."""

import csv
import io
from collections.abc import Mapping, Sequence

from torch.utils.tensorboard import SummaryWriter

from .runs import RunFolder, write_whole


class Logs:
    """One row an update. A cell is empty where its figure was not measured."""

    def __init__(self, folder: RunFolder, columns: Sequence[str], decisions: int) -> None:
        """Rows after `decisions` were lost with their updates, so they are dropped."""
        header, rows = [], []
        if folder.metrics.exists():
            with folder.metrics.open(newline="", encoding="utf-8-sig") as file:
                reader = csv.DictReader(file)
                header = list(reader.fieldnames or ())
                whole = [row for row in reader if None not in row.values()]
            rows = [row for row in whole if float(row["decisions"]) <= decisions]
        columns = list(dict.fromkeys([*header, *columns]))
        kept = io.StringIO()
        writer = csv.DictWriter(kept, columns)
        writer.writeheader()
        writer.writerows(rows)
        write_whole(folder.metrics, kept.getvalue().encode())
        self._file = folder.metrics.open("a", newline="", encoding="utf-8", buffering=1)
        self._csv = csv.DictWriter(self._file, columns)
        self._board = SummaryWriter(str(folder.tensorboard), purge_step=decisions + 1)

    def write(self, figures: Mapping[str, float]) -> None:
        cells = {
            name: each if isinstance(each, int) else f"{each:.6g}" for name, each in figures.items()
        }
        self._csv.writerow(cells)
        for name, value in figures.items():
            self._board.add_scalar(name, value, figures["decisions"])

    def close(self) -> None:
        self._file.close()
        self._board.close()
