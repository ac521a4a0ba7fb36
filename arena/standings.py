"""A tournament's results: its tables, and how they are shown and saved."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from html import escape
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..envs import InputError, get_game
from ..envs.errors import unknown, whole_number
from .duplicate import DealSet
from .estimates import Estimate
from .ratings import rate

ANCHOR = "heuristic"
TABLES = ("ratings", "payoffs", "breakdown")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Pairing(NamedTuple):
    """One agent's games against another. The arrays are [deals, lineups]."""

    returns: np.ndarray
    roles: Mapping[str, np.ndarray]
    actions: Sequence[Sequence[np.ndarray]]
    """By deal and lineup."""


class Tournament:
    """The results. `docs/arena.md` describes the tables."""

    def __init__(
        self, deals: DealSet, names: Sequence[str], pairings: Mapping[tuple[str, str], Pairing]
    ) -> None:
        self.deals, self.names, self._pairings = deals, list(names), pairings

    @cached_property
    def payoffs(self) -> pd.DataFrame:
        rows = []
        for agent, opponent in permutations(self.names, 2):
            returns = self._pairings[agent, opponent].returns
            mean = asdict(Estimate.of(returns.mean(axis=1)))
            rates = {"win_rate": (returns > 0).mean(), "loss_rate": (returns < 0).mean()}
            rows.append({"agent": agent, "opponent": opponent} | mean | rates)
        return pd.DataFrame(rows)

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """The row's mean return against the column."""
        square = self.payoffs.pivot(index="agent", columns="opponent", values="mean")
        return square.loc[self.ratings["agent"], self.ratings["agent"]].rename_axis(
            columns="opponent"
        )

    @cached_property
    def ratings(self) -> pd.DataFrame:
        edges = np.zeros((len(self.names), len(self.names), self.deals.count))
        for (i, agent), (j, opponent) in permutations(enumerate(self.names), 2):
            ours, theirs = self._pairings[agent, opponent], self._pairings[opponent, agent]
            edges[i, j] = (ours.returns - theirs.returns).mean(axis=1) / 2
        figures = rate(edges, self.names.index(ANCHOR) if ANCHOR in self.names else None)
        frame = pd.DataFrame(
            {"agent": self.names, **dict(zip(("rating", "low", "high"), figures.T, strict=True))}
        )
        frame = frame.sort_values("rating", ascending=False, kind="stable", ignore_index=True)
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="place"))

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        rows = []
        for agent, opponent in permutations(self.names, 2):
            returns, roles, _ = self._pairings[agent, opponent]
            for by, labels in roles.items():
                for label in np.unique(labels).tolist():
                    figures = asdict(Estimate.among(returns, labels == label)).values()
                    rows.append((agent, opponent, by, label, (labels == label).mean(), *figures))
        columns = ["agent", "opponent", "by", "label", "share", "mean", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def record(self, agent: str, opponent: str, deal: int, lineup: int = 0) -> dict[str, Any]:
        """One game as it was played, with `agent` in the seats `game.lineups[lineup]`."""
        for name in (agent, opponent):
            if name not in self.names:
                raise InputError(unknown("agent", name, self.names))
        if agent == opponent:
            raise InputError(f"{agent} did not play against itself")
        table = self.deals.table(whole_number("deal", deal, 0, self.deals.count - 1))
        whole_number("lineup", lineup, 0, len(table.game.lineups) - 1)
        for action in self._pairings[agent, opponent].actions[deal][lineup].tolist():
            table.advance(action)
        return table.record()

    def to_json(self) -> dict[str, Any]:
        deals = self.deals
        head = {"game": deals.game, "rules": dict(deals.rules), "match": deals.match}
        head |= {"deals": deals.count, "seed": deals.seed, "deal_set": str(deals)}
        tables = {
            name: getattr(self, name).to_json(orient="records", double_precision=15)
            for name in TABLES
        }
        return head | {"agents": self.names} | {name: json.loads(tables[name]) for name in TABLES}

    def save(self, folder: str | Path) -> None:
        """Write each table as CSV, and all as `tournament.json`, into a new or empty folder."""
        folder = empty_folder(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name in TABLES:
            # The byte-order mark is what makes Excel read Chinese names.
            table = getattr(self, name).map(_as_text)
            table.to_csv(folder / f"{name}.csv", index=False, encoding="utf-8-sig")
        text = json.dumps(self.to_json(), indent=1, ensure_ascii=False)
        (folder / "tournament.json").write_text(text + "\n", encoding="utf-8")

    @property
    def heading(self) -> str:
        deals = self.deals
        rules = get_game(deals.game).rulebook.describe(deals.rules)
        unit = "matches" if deals.match else "deals"
        return f"{deals.game} ({rules}), {deals.count:,} duplicate {unit} of {deals}"

    def _summary(self) -> pd.DataFrame:
        """The ladder, with each agent's return against every other."""
        rungs = self.ratings
        rated = [
            f"{row.rating:+.0f} [{row.low:+.0f}, {row.high:+.0f}]" for _, row in rungs.iterrows()
        ]
        shown = {
            (agent, opponent): str(Estimate(mean, low, high))
            for agent, opponent, mean, low, high, *_ in self.payoffs.to_numpy()
        }
        against = {
            f"against {opponent}": [shown.get((agent, opponent), "") for agent in rungs["agent"]]
            for opponent in rungs["agent"]
        }
        return pd.DataFrame({"agent": rungs["agent"], "rating": rated, **against})

    def __repr__(self) -> str:
        return f"{self.heading} [95% intervals]\n{self._summary().to_string(index=False)}"

    def _repr_html_(self) -> str:
        table = self._summary().to_html(index=False, classes="tex2jax_ignore mathjax_ignore")
        return f"<p>{escape(self.heading)} [95% intervals]</p>{table}"


def empty_folder(path: str | Path) -> Path:
    folder = Path(path).expanduser()
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is in use; results go into a new or empty folder")
    return folder


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name that starts like a formula."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
        else cell
    )
