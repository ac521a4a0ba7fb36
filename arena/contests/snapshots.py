"""A run's snapshots played against each other, which shows its progress and any cycling."""

import json
from dataclasses import asdict
from functools import cached_property
from itertools import combinations, permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ...agents.weights.run_folder import RunFiles, metadata_of, weights_file
from ...envs import InputError, Rules
from ...envs.errors import whole_number
from ..stats.text import with_note
from .standings import Tournament
from .tournament import tournament

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED = 5


def snapshot_files(run: str | Path) -> dict[int, Path]:
    """The paths of a run's snapshots, by their number of updates. Each loads as an agent."""
    return RunFiles(run).snapshots()


class Progression:
    """What `snapshots` gives. It prints as a table, and shows its `figure` in a notebook.

    Attributes:
        updates: The snapshots that played, each known by its number of updates.
        tournament: The whole `Tournament`, with its ratings.
    """

    def __init__(self, result: Tournament, updates: list[int]) -> None:
        self.tournament, self.updates = result, updates
        self._edges = {
            (one, other): result.edge(_name(one), _name(other))
            for one, other in permutations(updates, 2)
        }

    @cached_property
    def table(self) -> pd.DataFrame:
        """The `mean`, `low` and `high` edge of each `update` `against` each earlier one."""
        return pd.DataFrame(
            {"update": later, "against": earlier} | asdict(self._edges[later, earlier])
            for earlier, later in combinations(self.updates, 2)
        )

    @cached_property
    def setbacks(self) -> list[tuple[int, int]]:
        """Pairs in which the first beats the second, although that one had trained for longer."""
        return [pair for pair in combinations(self.updates, 2) if self._beats(*pair)]

    @cached_property
    def cycles(self) -> list[tuple[int, int, int]]:
        """Threes in which each beats the next, and the last beats the first."""
        return [
            (a, b, c)
            for a, b, c in permutations(self.updates, 3)
            if a < min(b, c) and self._beats(a, b) and self._beats(b, c) and self._beats(c, a)
        ]

    def _beats(self, one: int, other: int) -> bool:
        return self._edges[one, other].low > 0

    @cached_property
    def figure(self) -> "Figure":
        """The table as a heat map."""
        from .. import plots  # matplotlib is slow to import

        return plots.progression(self.table, self.heading)

    @property
    def heading(self) -> str:
        """One line that says the game, the rules and the deals."""
        return with_note(self.tournament.heading, self.tournament.caveats)

    def to_json(self) -> dict[str, Any]:
        """The tournament's JSON, with the `updates`, `edges`, `setbacks` and `cycles`."""
        own = {"updates": self.updates, "edges": self.table.to_dict("records")}
        return self.tournament.to_json() | own | {"setbacks": self.setbacks, "cycles": self.cycles}

    def __repr__(self) -> str:
        def against(rivals: list[int]) -> list[str]:
            pairs = zip(self.updates, rivals, strict=True)
            return [str(self._edges.get(pair, "")) for pair in pairs]

        first, *_, last = updates = self.updates
        columns = {
            "update": updates,
            "against the one before": against([first, *updates[:-1]]),
            "against the last": against([last] * len(updates)),
        }
        setbacks = [f"{earlier} beats {later}" for earlier, later in self.setbacks]
        cycles = [" beats ".join(map(str, [*each, each[0]])) for each in self.cycles]
        return (
            f"{self.heading} [95% intervals]\n{pd.DataFrame(columns).to_string(index=False)}\n"
            f"Setbacks: {_listed(setbacks)}\nCycles: {_listed(cycles)}"
        )

    def _repr_png_(self) -> bytes:
        plot: Any = self.figure
        return plot._repr_png_()


def snapshots(
    run: str | Path, deals: int = 1000, most: int = 8, rules: Rules = None, **settings: Any
) -> Progression:
    """Play a run's snapshots and its latest weights against each other, to show its progress.

    `run` is the run's folder. At most `most` agents play, evenly spread from the first to the last,
    with `deals` deals for each pair. It takes the keyword arguments of `tournament`.

    The rules are by default the run's, or the first of its mix. The deals are tuning deals, since
    a snapshot that is chosen on the benchmark's would look better there than it is.
    """
    most, folder = whole_number("most", most, 2), RunFiles(run)
    if not folder.path.is_dir():
        raise InputError(f"{run} is not a run's folder")
    game, own_rules = _game_and_rules(latest := weights_file(folder.path))
    files, updates = folder.snapshots(), folder.updates()
    if updates is not None:
        files = {at: path for at, path in files.items() if at < updates} | {updates: latest}
    if len(files) < 2:
        raise InputError(
            f"{run} has no snapshot from before its latest weights: train it further, with "
            "snapshots.keep above 0. Runs kept none before release 0.4.0"
        )
    spread = np.unique(np.linspace(0, len(files) - 1, min(most, len(files))).round().astype(int))
    chosen: list[int] = np.array(list(files))[spread].tolist()
    entrants = {_name(at): files[at] for at in chosen}
    rules = own_rules if rules is None else rules
    settings = {"stream": "tuning"} | settings
    return Progression(tournament(game, entrants, deals, rules=rules, **settings), chosen)


def _game_and_rules(path: Path) -> tuple[str, Rules]:
    label = metadata_of(path)
    try:
        return label["game"], json.loads(label["rules"])
    except (KeyError, ValueError) as error:
        raise InputError(f"cannot read {path} as a run's weights: {error}") from error


def _name(updates: int) -> str:
    return f"update {updates}"


def _listed(findings: list[str]) -> str:
    more = [f"and {len(findings) - MOST_NAMED} more"] * (len(findings) > MOST_NAMED)
    return "; ".join(findings[:MOST_NAMED] + more) or "none beyond the intervals"
