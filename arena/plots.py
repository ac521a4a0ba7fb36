"""Figures of what the arena measures. Each is a `Figure` that shows itself in a notebook."""

import functools
import io
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import font_manager, rcsetup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..envs.pictures.shapes import REGULAR
from .contests.snapshots import Progression
from .contests.standings import Tournament
from .stats.curves import Curve, Run, Runs, curves, has_groups
from .stats.estimates import with_interval
from .stats.scores import RATES, undecided, with_note

Arguments = ParamSpec("Arguments")

font_manager.fontManager.addfont(REGULAR)
STYLE: Any = {
    "font.family": ["DejaVu Sans", font_manager.get_font(REGULAR).family_name],
    "text.parse_math": False,  # a name may hold a $
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.prop_cycle": rcsetup.cycler(
        color=["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
    ),
    "legend.frameon": False,
}
ACROSS = {
    "decisions": (1e6, "decisions (millions)"),
    "minutes": (1, "minutes of training"),
    "updates": (1, "updates"),
}


class Plot(Figure):
    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(STYLE):  # ticks are made only now
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=100)
        return file.getvalue()


def styled(fill: Callable[Arguments, Axes]) -> Callable[Arguments, Figure]:
    @functools.wraps(fill)
    def figure(*arguments: Arguments.args, **settings: Arguments.kwargs) -> Any:
        with matplotlib.rc_context(STYLE):
            return fill(*arguments, **settings).figure

    return figure


def new_axes(title: str, across: str, up: str, width: float = 7, height: float = 4) -> Axes:
    axes = Plot(figsize=(width, height), layout="constrained").subplots()
    axes.set_title(title, wrap=True)  # rules can be long
    axes.set(xlabel=across, ylabel=up)
    return axes


def add_curve(axes: Axes, run: Run, figure: str, across: str, **style: Any) -> Line2D:
    (curve,) = curves(run, figure, across)
    return _draw_curve(axes, curve, figure, across, **style)


def _draw_curve(axes: Axes, curve: Curve, figure: str, across: str, **style: Any) -> Line2D:
    table, unit = curve.table, ACROSS[across][0]
    x, low, high = table[across] / unit, table["low"], table["high"]
    (line,) = axes.plot(x, table["mean"], marker="o" * (len(x) < 50), ms=4, lw=1.2, **style)
    colour = line.get_color()
    if low.notna().to_numpy().any():
        axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
    if len(x) == 1:  # a band needs two points
        axes.vlines(x, low, high, color=colour, alpha=0.5)
    for run in curve.runs if curve.runs[1:] else ():
        dot = "." * (len(run) == 1)
        axes.plot(run["x"] / unit, run["mean"], color=colour, marker=dot, lw=0.5, alpha=0.5)
    if figure.startswith("vs_"):
        axes.axhline(0, color="black", linewidth=0.6)
    return line


@styled
def learning_curves(runs: Runs, figure: str = "vs_heuristic", across: str = "decisions") -> Axes:
    """An evaluation with its interval, or any other column of the metrics, such as `play/solo`.

    A list of runs is one method's seeds: it gives their mean, with its interval over those seeds.
    """
    drawn, against = curves(runs, figure, across), figure.startswith("vs_")
    title = "Learning curve" + ", with 95% intervals over deals" * against
    if has_groups(runs):
        title = "Learning curve: means, with 95% intervals over seeds"
    up = f"return a deal against {figure[3:]}" if against else figure
    axes = new_axes(title, ACROSS[across][1], up)
    lines = [_draw_curve(axes, curve, figure, across) for curve in drawn]
    axes.set_xlim(left=0)
    labels = [with_note(curve.name, "; ".join(curve.notes)) for curve in drawn]
    axes.legend(lines, [textwrap.fill(label, 70, break_long_words=False) for label in labels])
    return axes


@styled
def progression(result: Progression) -> Axes:
    """Of `arena.snapshots`. Steady progress is all blue, and cycling shows as red."""
    table, updates, size = result.table, result.updates, len(result.updates) - 1
    means = table.pivot(index="update", columns="against", values="mean").to_numpy()
    title = f"{result.heading}\nBold figures are beyond their 95% intervals"
    width, height = max(3 + 0.65 * size, 6.8), 2 + 0.45 * size
    axes = new_axes(title, "against the snapshot of update", "snapshot of update", width, height)
    # The untrained network loses by so much that it would wash out all the other colours.
    most = np.nanmax(np.abs(means[:, 1:] if size > 1 else means))
    most = max(most, (table["high"] - table["low"]).median())  # and noise should look pale
    image = axes.imshow(means, cmap="RdBu", vmin=-most, vmax=most, aspect="auto")
    axes.figure.colorbar(image, label="the later one's return", extend="both")
    for cell in table.to_dict("records"):
        x, y = updates.index(cell["against"]), updates.index(cell["update"]) - 1
        ink = "white" if abs(cell["mean"]) > 0.6 * most else "black"
        weight = "bold" if cell["low"] > 0 or cell["high"] < 0 else "normal"
        text = f"{cell['mean']:+.2f}"
        font = {"family": "DejaVu Sans", "size": 9, "weight": weight}  # the other has no bold
        axes.text(x, y, text, font, color=ink, ha="center", va="center")
    axes.set_xticks(range(size), map(str, updates[:-1]))
    axes.set_yticks(range(size), map(str, updates[1:]))
    return axes


@styled
def payoffs(result: Tournament) -> Axes:
    names, size = list(result.matrix.index), len(result.names)
    means = result.matrix.to_numpy()
    axes = new_axes(
        result.heading, "opponent", "agent", max(3 + 1.1 * size, 6.8), 1.8 + 0.75 * size
    )
    most = np.nanmax(np.abs(means)) or 1
    image = axes.imshow(means, cmap="RdBu", vmin=-most, vmax=most, aspect="auto")
    axes.figure.colorbar(image, label="the agent's return [95% interval]")
    for cell in result.payoffs.to_dict("records"):
        agent, opponent, mean = cell["agent"], cell["opponent"], cell["mean"]
        figures = with_interval(mean, cell["low"], cell["high"], "+.2f").replace(" [", "\n[")
        notes = (
            undecided(*(cell[rate] for rate in RATES))
            .replace(", ", "\n")
            .replace(" moves ", "\nmoves ")
        )
        text = f"{figures}\n{notes}".strip()
        ink = "white" if abs(mean) > 0.6 * most else "black"
        x, y = names.index(opponent), names.index(agent)
        axes.text(x, y, text, color=ink, ha="center", va="center", fontsize=9)
    axes.set_xticks(range(size), names)
    axes.set_yticks(range(size), names)
    return axes


@styled
def ratings(result: Tournament) -> Axes:
    frame = result.ratings.rename(columns={"rating": "mean"})
    title = with_note(result.heading, result.undecided)
    across = "rating (Elo scale), with 95% interval"
    axes = new_axes(title, across, "agent", 7.5, 1.4 + 0.45 * len(frame))
    _dots(axes, frame, np.arange(len(frame)))
    _name_rows(axes, list(frame["agent"]))
    return axes


@styled
def skills(frame: pd.DataFrame, title: str = "What each skill is worth") -> Axes:
    """Of `arena.skills`."""
    names, measures = list(frame["skill"].unique()), list(frame["measure"].unique())
    title = with_note(title, _frame_note(frame))
    axes = new_axes(title, "return a deal, with 95% interval", "skill", 7.5, 1.6 + 0.7 * len(names))
    for place, measure in enumerate(measures):
        part = frame.loc[frame["measure"] == measure]
        rows = np.array([names.index(each) for each in part["skill"]])
        _dots(axes, part, rows + 0.22 * (place - (len(measures) - 1) / 2), measure)
    _name_rows(axes, names)
    axes.figure.legend(loc="outside lower center", ncols=len(measures))
    return axes


@styled
def shares(frame: pd.DataFrame, title: str, across: str, up: str) -> Axes:
    """Columns `agent`, `x`, `mean`, `low` and `high`. Numbers give lines, and names give bars."""
    title = f"{with_note(title, _frame_note(frame))}, with 95% intervals"
    axes, agents = new_axes(title, across, up), frame["agent"].unique()
    labels, drawn = list(frame["x"].unique()), []
    for place, agent in enumerate(agents):
        part = frame.loc[frame["agent"] == agent]
        spread = [part["mean"] - part["low"], part["high"] - part["mean"]]
        if pd.api.types.is_numeric_dtype(frame["x"]):
            drawn.append(axes.errorbar(part["x"], part["mean"], spread, fmt="o-", ms=4, capsize=2))
        else:
            width = 0.8 / len(agents)
            x = np.array([labels.index(each) for each in part["x"]]) + width * (place + 0.5) - 0.4
            drawn.append(axes.bar(x, part["mean"], width, yerr=spread, error_kw={"lw": 0.8}))
            axes.set_xticks(range(len(labels)), labels)
    axes.set_ylim(bottom=0)
    axes.legend(drawn, list(agents))
    return axes


@styled
def share_map(frame: pd.DataFrame, title: str, unit: str) -> Axes:
    """A table of shares, whose axes have names."""
    title = with_note(title, frame.attrs.get("rules", ""))
    axes = new_axes(title, str(frame.columns.name), str(frame.index.name), 7.5, 4.4)
    image = axes.imshow(100 * frame.to_numpy(), cmap="Blues", vmin=0, aspect="auto")
    axes.figure.colorbar(image, label=f"{unit} (%)")
    axes.set_xticks(range(frame.shape[1]), map(str, frame.columns))
    axes.set_yticks(range(frame.shape[0]), map(str, frame.index))
    return axes


def _frame_note(frame: pd.DataFrame) -> str:
    """The rules and the void deals, from a table that has columns for them."""
    notes = list(frame["rules"].unique()) if "rules" in frame else []
    if "void_rate" in frame and (most := frame["void_rate"].to_numpy().max()):
        notes.append(f"up to {undecided(most)}")
    if "fallback_rate" in frame and (most := frame["fallback_rate"].to_numpy().max()):
        notes.append(f"up to {undecided(0, 0, most)}")
    return "; ".join(notes)


def _dots(axes: Axes, frame: pd.DataFrame, rows: np.ndarray, label: str | None = None) -> None:
    """An interval without an end runs past all the figures, to an arrowhead."""
    figures = frame[["mean", "low", "high"]].to_numpy()
    finite = figures[np.isfinite(figures)]
    beyond = 0.15 * np.ptp(finite) or 1
    means, low, high = figures.clip(finite.min() - beyond, finite.max() + beyond).T
    (dots,) = axes.plot(means, rows, "o", markersize=4, label=label)
    axes.hlines(rows, low, high, color=dots.get_color())
    for ends, open_ended, arrow in zip((low, high), np.isinf(figures.T[1:]), "<>", strict=True):
        axes.plot(ends[open_ended], rows[open_ended], arrow, markersize=5, color=dots.get_color())


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.grid(axis="x", alpha=0.25)
