"""Figures of what the arena measures. Each is a `Figure` that shows itself in a notebook."""

import functools
import io
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ParamSpec

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import font_manager, rcsetup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..agents import Agent
from ..envs import InputError, Table
from ..envs.errors import whole_number
from ..envs.pictures.shapes import REGULAR
from .contests.crossplay import Crossplay
from .contests.standings import Tournament
from .stats.curves import Curve, Run, Runs, curves, has_groups, learning_table, read_metrics
from .stats.text import CAVEATS, caveats, with_interval, with_note

__all__ = [
    "beliefs",
    "crossplay",
    "learning_curves",
    "learning_table",
    "payoffs",
    "ratings",
    "read_metrics",
    "skills",
]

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
AXIS_LABELS = {
    "decisions": (1e6, "decisions (millions)"),
    "minutes": (1, "minutes of training"),
    "updates": (1, "updates"),
}
"""What each axis of a learning curve is divided by, and its label."""


class Plot(Figure):
    """A figure in this module's style, which shows itself in a notebook."""

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(STYLE):  # ticks are made only now
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=100)
        return file.getvalue()


def styled(fill: Callable[Arguments, Axes]) -> Callable[Arguments, Figure]:
    """Turns a function that fills `new_axes` into a plot, which gives their figure."""

    @functools.wraps(fill)
    def figure(*arguments: Arguments.args, **settings: Arguments.kwargs) -> Any:
        with matplotlib.rc_context(STYLE):
            return fill(*arguments, **settings).figure

    return figure


def new_axes(title: str, across: str, up: str, width: float = 7, height: float = 4) -> Axes:
    """The axes of a new `Plot`, with their title and labels. Its size is in inches."""
    axes = Plot(figsize=(width, height), layout="constrained").subplots()
    axes.set_title(title, wrap=True)  # rules can be long
    axes.set(xlabel=across, ylabel=up)
    return axes


def add_curve(axes: Axes, run: Run, figure: str, across: str, **style: Any) -> Line2D:
    """Draw one run's learning curve on the axes, with the `style` of matplotlib's `plot`."""
    (curve,) = curves(run, figure, across)
    return _draw_curve(axes, curve, figure, across, **style)


def _draw_curve(axes: Axes, curve: Curve, figure: str, across: str, **style: Any) -> Line2D:
    table, unit = curve.table, AXIS_LABELS[across][0]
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
    """Draw how runs learned.

    Args:
        runs: A run's folder, a list of them, or a dict of either by name. A list is one method's
            seeds, and is drawn as their mean with its interval over those seeds.
        figure: An evaluation such as `vs_heuristic`, which is drawn with its interval, or any
            other column of the metrics, such as `play/solo`.
        across: "decisions", "minutes" or "updates".
    """
    drawn, against = curves(runs, figure, across), figure.startswith("vs_")
    title = "Learning curve" + ", with 95% intervals over deals" * against
    if has_groups(runs):
        title = "Learning curve: means, with 95% intervals over seeds"
    up = f"return a deal against {figure[3:]}" if against else figure
    axes = new_axes(title, AXIS_LABELS[across][1], up)
    lines = [_draw_curve(axes, curve, figure, across) for curve in drawn]
    axes.set_xlim(left=0)
    labels = [with_note(curve.name, "; ".join(curve.notes)) for curve in drawn]
    axes.legend(lines, [textwrap.fill(label, 70, break_long_words=False) for label in labels])
    return axes


@styled
def progression(table: pd.DataFrame, heading: str) -> Axes:
    """Draw the `table` of `arena.snapshots`. Steady progress is blue, and cycling shows as red."""
    means = table.pivot(index="update", columns="against", values="mean")
    size, title = len(means), f"{heading}\nBold figures are beyond their 95% intervals"
    width, height = max(3 + 0.65 * size, 6.8), 2 + 0.45 * size
    axes = new_axes(title, "against the snapshot of update", "snapshot of update", width, height)
    # The untrained network loses by so much that it would wash out all the other colours.
    most = np.nanmax(np.abs(means.to_numpy()[:, 1:] if size > 1 else means.to_numpy()))
    most = max(most, (table["high"] - table["low"]).median())  # and noise should look pale
    write = _return_map(axes, means, most, label="the later one's return", extend="both")
    for cell in table.to_dict("records"):
        weight = "bold" if cell["low"] > 0 or cell["high"] < 0 else "normal"
        font = {"family": "DejaVu Sans", "weight": weight}  # the other has no bold
        write(cell["update"], cell["against"], f"{cell['mean']:+.2f}", **font)
    return axes


@styled
def payoffs(result: Tournament) -> Axes:
    """Draw each agent's return against each other in a tournament, as a heat map."""
    cells = result.payoffs.to_dict("records")
    return _returns_square(result.heading, result.matrix, cells, "agent", "opponent", "agent")


@styled
def crossplay(result: Crossplay) -> Axes:
    """Draw the return of each team of `arena.crossplay`, as a heat map."""
    cells = result.to_json()["table"]
    return _returns_square(result.heading, result.matrix, cells, "first", "second", "team")


def _returns_square(
    title: str, means: pd.DataFrame, cells: Iterable[Mapping], up: str, across: str, whose: str
) -> Axes:
    """Each cell names its row as `up` and its column as `across`, and has a `Score`'s fields."""
    axes = new_axes(title, across, up, max(3 + 1.1 * len(means), 6.8), 1.8 + 0.75 * len(means))
    most = np.nanmax(np.abs(means.to_numpy())) or 1
    write = _return_map(axes, means, most, label=f"the {whose}'s return [95% interval]")
    for cell in cells:
        figure = with_interval(cell["mean"], cell["low"], cell["high"], "+.2f").replace(" [", "\n[")
        notes = caveats(cell).replace(", ", "\n").replace(" moves ", "\nmoves ")
        write(cell[up], cell[across], f"{figure}\n{notes}".strip())
    return axes


@styled
def ratings(result: Tournament) -> Axes:
    """Draw a tournament's ratings with their intervals."""
    frame = result.ratings.rename(columns={"rating": "mean"})
    title = with_note(result.heading, result.caveats)
    across = "rating (Elo scale), with 95% interval"
    axes = new_axes(title, across, "agent", 7.5, 1.4 + 0.45 * len(frame))
    _dots(axes, frame, np.arange(len(frame)))
    _name_rows(axes, list(frame["agent"]))
    return axes


def skills(frame: pd.DataFrame, title: str = "What each skill is worth") -> Figure:
    """Draw the table that `arena.skills` gives."""
    return measures(frame, title, "skill")


@styled
def measures(frame: pd.DataFrame, title: str, up: str) -> Axes:
    """Draw returns with their intervals: a row for each value of `up`, a dot for each `measure`."""
    names, kinds = list(frame[up].unique()), list(frame["measure"].unique())
    title = with_note(title, _frame_note(frame))
    axes = new_axes(title, "return a deal, with 95% interval", up, 7.5, 1.6 + 0.7 * len(names))
    for index, measure in enumerate(kinds):
        part = frame.loc[frame["measure"] == measure]
        rows = np.array([names.index(each) for each in part[up]])
        _dots(axes, part, rows + 0.22 * (index - (len(kinds) - 1) / 2), measure)
    _name_rows(axes, names)
    axes.figure.legend(loc="outside lower center", ncols=len(kinds))
    return axes


@styled
def shares(frame: pd.DataFrame, title: str, across: str, up: str) -> Axes:
    """Draw each `agent`'s `mean`, `low` and `high` by `x`: as lines, or as bars if x is a name."""
    title = f"{with_note(title, _frame_note(frame))}, with 95% intervals"
    axes, agents = new_axes(title, across, up), frame["agent"].unique()
    labels, drawn = list(frame["x"].unique()), []
    for index, agent in enumerate(agents):
        part = frame.loc[frame["agent"] == agent]
        spread = [part["mean"] - part["low"], part["high"] - part["mean"]]
        if pd.api.types.is_numeric_dtype(frame["x"]):
            drawn.append(axes.errorbar(part["x"], part["mean"], spread, fmt="o-", ms=4, capsize=2))
        else:
            width = 0.8 / len(agents)
            x = np.array([labels.index(each) for each in part["x"]]) + width * (index + 0.5) - 0.4
            drawn.append(axes.bar(x, part["mean"], width, yerr=spread, error_kw={"lw": 0.8}))
            axes.set_xticks(range(len(labels)), labels)
    axes.set_ylim(bottom=0)
    axes.legend(drawn, list(agents))
    return axes


@styled
def share_map(frame: pd.DataFrame, title: str, unit: str) -> Axes:
    """Draw a table of shares as a heat map. The names of its index and columns label the axes."""
    title = with_note(title, frame.attrs.get("rules", ""))
    axes = new_axes(title, str(frame.columns.name), str(frame.index.name), 7.5, 4.4)
    _heat_map(axes, 100 * frame, {"cmap": "Blues", "vmin": 0}, label=f"{unit} (%)")
    return axes


@styled
def beliefs(agent: Agent, record: Any, seat: int = 0, moments: int = 4) -> Axes:
    """Draw where a seat believed the unseen cards to be, and where they were, as a deal went on.

    Args:
        agent: Whose `beliefs` are drawn. It is given only the seat's view.
        record: A deal, from `table.record()` or `envs.load_record`.
        seat: Whose turns are looked at, once the bidding is over.
        moments: How many of those turns are drawn, evenly spread.
    """
    if not isinstance(agent, Agent):
        raise InputError("beliefs are drawn for an agent that agents.load has made")
    whole_number("seat", seat, 0, agent.game.seats - 1)
    tables = list(Table.replay(record))
    if "deals" in record:
        raise InputError("beliefs are drawn for one deal, and this record is a match")
    turns = [number for number, table in enumerate(tables[:-1]) if _has_to_guess(table, seat)]
    if not turns:
        raise InputError(f"seat {seat} has no turn with unseen cards in this record")
    parts = np.array_split(turns, whole_number("moments", moments, 1, 16))
    believed = {part[0]: agent.beliefs(tables[part[0]].view()) for part in parts if len(part)}
    cards = next(iter(believed.values())).index
    figure = Plot(figsize=(11, 0.9 + 1.5 * len(believed)), layout="constrained")
    figure.suptitle(f"What {agent.name} believes in seat {seat}. Dots are the cards' true places")
    panels = figure.subplots(len(believed), squeeze=False)[:, 0]
    colours = {"cmap": "Blues", "vmin": 0, "vmax": max(it.max().max() for it in believed.values())}
    for axes, (turn, expected) in zip(panels, believed.items(), strict=True):
        truth = _true_places(tables[turn], expected).reindex(cards).T
        expected = expected.reindex(index=cards, columns=truth.index).T
        axes.imshow(expected.to_numpy(), aspect="auto", **colours)
        rows, columns = np.nonzero(copies := truth.fillna(0).to_numpy())
        axes.scatter(columns, rows, 14 * copies[rows, columns] ** 2, "#d55e00", edgecolors="white")
        right = np.nansum(np.minimum(expected.to_numpy(), copies)) / max(copies.sum(), 1)
        axes.set_title(f"Before move {turn + 1}: {right:.0%} placed rightly", loc="left")
        axes.set_xticks(range(len(cards)), map(str, cards), size=7)
        axes.set_yticks(range(len(truth)), map(str, truth.index))
        axes.set_facecolor("0.85")  # shows where a card has been seen
    figure.colorbar(
        panels[0].images[0], ax=list(panels), label="expected copies", aspect=40, pad=0.01
    )
    return panels[0]


def _has_to_guess(table: Table, seat: int) -> bool:
    if table.seat != seat:
        return False
    scene = table.scene(seat)
    return not scene.is_bidding and any(place.hidden_count for place in scene.places)


def _true_places(table: Table, believed: pd.DataFrame) -> pd.DataFrame:
    """The real copies of the same cards, in each hand or pile that holds unseen ones."""
    scene = table.scene()
    piles = {f"seat {each.seat}": each.hand for each in scene.places}
    piles |= {each.label: each.cards for each in scene.piles}
    counts = {
        place: [sum(card.name == name for card in piles[place]) for name in believed.index]
        for place in believed.columns
        if place in piles and believed[place].to_numpy().any()
    }
    return pd.DataFrame(counts, believed.index)


def _heat_map(axes: Axes, frame: pd.DataFrame, colours: dict[str, Any], **bar: Any) -> None:
    axes.figure.colorbar(axes.imshow(frame.to_numpy(), aspect="auto", **colours), **bar)
    axes.set_xticks(range(frame.shape[1]), map(str, frame.columns))
    axes.set_yticks(range(frame.shape[0]), map(str, frame.index))


def _return_map(axes: Axes, means: pd.DataFrame, most: float, **bar: Any) -> Callable[..., None]:
    """A heat map with gains in blue and losses in red. Gives a function that writes in a cell."""
    _heat_map(axes, means, {"cmap": "RdBu", "vmin": -most, "vmax": most}, **bar)

    def write(row: Any, column: Any, text: str, **font: Any) -> None:
        x, y = list(means.columns).index(column), list(means.index).index(row)
        ink = "white" if abs(means.to_numpy()[y, x]) > 0.6 * most else "black"
        axes.text(x, y, text, color=ink, ha="center", va="center", size=9, **font)

    return write


def _frame_note(frame: pd.DataFrame) -> str:
    """The rules and the worst caveats, from a table that has columns for them."""
    notes = list(frame["rules"].unique()) if "rules" in frame else []
    worst = (caveats({rate: frame[rate].max()}) for rate in CAVEATS if rate in frame)
    return "; ".join([*notes, *(f"up to {each}" for each in worst if each)])


def _dots(axes: Axes, frame: pd.DataFrame, rows: np.ndarray, label: str | None = None) -> None:
    """Means with their intervals. An endless one runs past all the figures, to an arrowhead."""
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
