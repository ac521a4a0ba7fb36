"""Learning curves as tables: of one run over its deals, or of several runs over their seeds."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ...agents.weights.run_folder import RunFiles
from ...envs import InputError
from ...envs.errors import shown, unknown
from .estimates import Estimate
from .text import caveats, rules_in_short

Run: TypeAlias = str | Path
Runs: TypeAlias = Run | Sequence[Run] | Mapping[str, Run | Sequence[Run]]

ACROSS = {"decisions": ("decisions", 1), "minutes": ("seconds", 60), "updates": ("update", 1)}
"""The column of the metrics that each axis is, and what that is divided by."""
CLOCK = ["update", "decisions", "seconds"]
LIKE_PACE = 1.25
"""Updates are comparable if the runs' decisions an update are within this ratio."""
NO_BEARING = (
    "seed",
    "minutes",
    "updates",
    "checkpoint_seconds",
    "device",
    "threads",
    "precision",
    "machine",
)
"""Settings in which the seeds of one experiment may differ."""
NOT_LINED_UP = {
    "interpolated": "interpolated, as the runs were measured at different points",
    "ends": "only the runs' last figures, as they do not overlap",
}


class Curve(NamedTuple):
    """One line of a plot: its rows of `learning_table`, and the notes for its legend."""

    name: str
    table: pd.DataFrame
    runs: list[pd.DataFrame]
    """Each run's own points."""
    notes: list[str]


def read_metrics(run: Run) -> pd.DataFrame:
    """The `metrics.csv` of a run's folder, with a row for each update.

    A run's stages follow one another, and are named in the column `stage`.
    """
    folder = RunFiles(run)
    stages = [stage for stage in folder.stages() if stage.has_trained or stage.metrics.exists()]
    if not stages:
        return _read_csv(folder.metrics if folder.path.is_dir() else folder.path)
    tables, earlier = [], pd.Series(0, CLOCK)
    for stage in stages:
        table = _read_csv(stage.metrics).assign(stage=stage.path.name)
        own = table.reindex(columns=CLOCK).apply(pd.to_numeric, errors="coerce")
        tables.append(table.assign(**{name: own[name] + earlier[name] for name in CLOCK}))
        # The checkpoint knows better, since a table may lack its last rows.
        ends = stage.clock() if stage.checkpoint.exists() else own.max()
        earlier = earlier + pd.Series([*ends], CLOCK, object)
    return pd.concat([each for each in tables if len(each)] or tables, ignore_index=True)


def _read_csv(path: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(path)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the metrics in {path}: {error}") from error


def learning_table(
    runs: Runs, figure: str = "vs_heuristic", across: str = "decisions"
) -> pd.DataFrame:
    """The figures that `plots.learning_curves` draws from the same arguments.

    A row has a curve's `name`, its position `across`, and `mean`, `low` and `high`. `over` says
    whether the interval is over "deals" or "seeds", and `runs` how many there were. `lined_up` says
    how their points were matched: "exact", "interpolated" or "ends".
    """
    return pd.concat([curve.table for curve in curves(runs, figure, across)], ignore_index=True)


def has_groups(runs: Runs) -> bool:
    given = runs.values() if isinstance(runs, Mapping) else [runs]
    return not all(isinstance(each, str | Path) for each in given)


def curves(runs: Runs, figure: str, across: str) -> list[Curve]:
    """A curve for each name. If any has a list of runs, all intervals are over seeds."""
    if across not in ACROSS:
        raise InputError(unknown("axis", across, ACROSS))
    lone = Path(runs).name if isinstance(runs, str | Path) else "runs"
    named = runs if isinstance(runs, Mapping) else {lone: runs}
    if not named:
        raise InputError("there are no runs to draw")
    make = _over_seeds if has_groups(runs) else _over_deals
    return [make(str(name), _members(name, each), figure, across) for name, each in named.items()]


def _points(run: Run, figure: str, across: str) -> pd.DataFrame:
    """The rows that have the figure, as `mean`; for an evaluation, with `low` and `high`."""
    metrics, (axis, unit) = read_metrics(run), ACROSS[across]
    parts = {part: f"{figure}/{part}" for part in ("mean", "low", "high")}
    parts = parts if figure.startswith("vs_") else {"mean": figure}
    for column in (*parts.values(), axis):
        if column not in metrics:
            raise InputError(f"{run} has an {unknown('column', column, list(metrics))}")
    # Whoever opened the file in a spreadsheet may have added notes.
    numbers = metrics.apply(pd.to_numeric, errors="coerce")
    frame = pd.DataFrame({part: numbers[column] for part, column in parts.items()})
    frame = frame.assign(x=numbers[axis] / unit, void=numbers.get(f"{figure}/void_rate"))
    frame = frame.assign(update=numbers.get("update"), decisions=numbers.get("decisions"))
    return frame.dropna(subset=["mean", "x"]).sort_values("x")


def _members(name: object, given: Any) -> list[Run]:
    is_group = isinstance(given, Sequence) and not isinstance(given, str)
    members: list[Any] = list(given) if is_group else [given]
    if not members or not all(isinstance(each, str | Path) for each in members):
        raise InputError(f"{shown(name)} must be a run's folder or a list of them: {shown(given)}")
    return members


def _over_deals(name: str, runs: list[Run], figure: str, across: str) -> Curve:
    own = _points(runs[0], figure, across)
    table = pd.DataFrame({"name": name, across: own["x"]}).join(
        own.reindex(columns=["mean", "low", "high"])
    )
    table = table.assign(over="deals" if "low" in own else "", runs=1, lined_up="exact")
    return Curve(name, table, [own], _notes([RunFiles(runs[0]).settings()], [own]))


def _over_seeds(name: str, listed: list[Run], figure: str, across: str) -> Curve:
    runs = list({Path(each).expanduser().resolve(): each for each in listed}.values())
    owns = [_points(run, figure, across) for run in runs]
    for run, own in zip(runs, owns, strict=True):
        if own.empty:
            raise InputError(f"{run} has no figure for {figure} yet")
    x, values, how = _lined_up(owns)
    figures = pd.DataFrame(asdict(Estimate.of_seeds(each)) for each in values.T)
    table = pd.DataFrame({"name": name, across: x}).join(figures)
    table = table.assign(over="seeds", runs=len(runs), lined_up=how)
    settings = [RunFiles(run).settings() for run in runs]
    is_cut = how != "ends" and max(own["x"].iloc[-1] for own in owns) > LIKE_PACE * x[-1]
    notes = [f"{len(runs)} seeds" if runs[1:] else "1 seed, so no interval"]
    remarks = {
        NOT_LINED_UP.get(how, ""): how != "exact",
        "as far as the shortest run": is_cut,
        "a run that is listed twice counts once": len(runs) < len(listed),
    }
    notes += [*_notes(settings, owns), *filter(remarks.get, remarks), *_doubts(settings)]
    return Curve(name, table, owns, notes)


def _lined_up(runs: list[pd.DataFrame]) -> tuple[np.ndarray, np.ndarray, str]:
    """Common points, the runs' figures there as [runs, points], and how they were matched."""
    paces = np.array([run["decisions"].astype(float).max() for run in runs])
    paces /= [run["update"].astype(float).max() for run in runs]
    key, (grid, exact) = "update", (np.zeros(0), False)
    if paces.max() <= LIKE_PACE * paces.min():
        grid, exact = _grid([run[key].to_numpy() for run in runs])
    if not exact:
        key, (grid, exact) = "x", _grid([run["x"].to_numpy() for run in runs])
    if not len(grid):
        x, values = np.array([run[["x", "mean"]].iloc[-1:] for run in runs]).transpose(2, 0, 1)
        return x.mean(axis=0), values, "ends"
    x, values = (
        np.array([np.interp(grid, run[key], run[column]) for run in runs])
        for column in ("x", "mean")
    )
    return x.mean(axis=0), values, "exact" if exact else "interpolated"


def _grid(runs: list[np.ndarray]) -> tuple[np.ndarray, bool]:
    """Points in the span that all runs cover, and whether each run has all of them."""
    start, end = max(run[0] for run in runs), min(run[-1] for run in runs)
    if start > end:
        return np.zeros(0), False
    fewest = min((run[(start <= run) & (run <= end)] for run in runs), key=len)
    shared = functools.reduce(np.intersect1d, runs)
    if start in shared and len(shared) == len(fewest):
        return shared, True
    return np.union1d(fewest, [start, end]), False


def _notes(settings: list[dict[str, Any]], runs: list[pd.DataFrame]) -> list[str]:
    """The runs' rules, and how many deals were void in their last evaluations."""
    notes = []
    for each in filter(None, settings):
        rules = each.get("rules")
        mix = rules if isinstance(rules, list) else [rules]
        notes += [rules_in_short(each.get("game", ""), entry) for entry in mix]
    lasts = [rate for run in runs for rate in run["void"].dropna().tail(1)]
    void = float(np.mean(lasts or [0]))
    return [*dict.fromkeys(notes), *[f"{caveats({'void_rate': void})} at the end"] * (void > 0)]


def _doubts(settings: list[dict[str, Any]]) -> list[str]:
    """What keeps these runs from being seeds of one experiment."""
    known = [_learning_settings(each) for each in settings if each]
    shared = [key for key in (known[0] if known else ()) if all(key in each for each in known)]
    unlike = [key for key in shared if any(each[key] != known[0][key] for each in known)]
    seeds = [each["seed"] for each in settings if "seed" in each]
    doubts = {
        f"the runs differ in {', '.join(unlike[:3])}{', …' * (len(unlike) > 3)}": bool(unlike),
        "a seed repeats": len(set(seeds)) < len(seeds),
    }
    return [*filter(doubts.get, doubts)]


def _learning_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Under dotted keys."""
    bearing = {key: each for key, each in settings.items() if key not in NO_BEARING}
    return pd.json_normalize(bearing | {"evaluation": {}}).to_dict("records")[0]
