"""Reading a run's evaluations, and drawing them."""

import csv
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def read_curve(run: Path, *columns: str) -> np.ndarray:
    """The minutes, then each of the columns, at the updates that have them all."""
    with (run / "metrics.csv").open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if all(row[column] for column in columns)]
    points = [[float(row["seconds"]) / 60, *(float(row[each]) for each in columns)] for row in rows]
    return np.array(points).T


def new_axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(7.5, 4.2), layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.grid(alpha=0.25)
    return axes


def save(axes: Axes, path: Path) -> None:
    axes.set_xlim(left=0)
    axes.legend()
    axes.figure.savefig(path, dpi=120)
    print(f"Drew {path}")
