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

from ...envs import InputError, get_game
from ...envs.errors import unknown, whole_number
from ...envs.system.files import write_whole
from ...envs.system.locks import claimed_folder
from ..play.duplicate import DealSet
from ..stats.estimates import Estimate, with_interval
from ..stats.ratings import rate
from ..stats.scores import Score, return_limits, rules_in_short, undecided
from .comparison import is_outnumbered

ANCHOR = "heuristic"
SUMMARY = "tournament.json"
TABLES = ("ratings", "payoffs", "breakdown")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Pairing(NamedTuple):
    """One agent's games against another. The arrays are [deals, lineups]."""

    score: Score
    returns: np.ndarray
    roles: Mapping[str, np.ndarray]
    actions: Sequence[Sequence[Sequence[Any]]]
    """By deal and lineup."""


class Tournament:
    """The results. `docs/arena.md` describes the tables."""

    def __init__(
        self, deals: DealSet, names: Sequence[str], pairings: Mapping[tuple[str, str], Pairing]
    ) -> None:
        self.deals, self.names, self._pairings = deals, list(names), pairings
        self.game, self.rules = deals.game, dict(deals.rules)

    @cached_property
    def payoffs(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"agent": agent, "opponent": opponent} | asdict(self._pairings[agent, opponent].score)
            for agent, opponent in permutations(self.names, 2)
        )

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
        kinds = ["void_rate", "truncated_rate", "fallback_rate"]
        rates = self.payoffs.groupby("agent")[kinds].mean()
        frame = frame.join(pd.DataFrame(rates), on="agent")
        frame = frame.sort_values("rating", ascending=False, kind="stable", ignore_index=True)
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="place"))

    @cached_property
    def breakdown(self) -> pd.DataFrame:
        rows, limits = [], return_limits(self.deals)
        for agent, opponent in permutations(self.names, 2):
            _, returns, roles, _ = self._pairings[agent, opponent]
            for by, labels in roles.items():
                for label in np.unique(labels).tolist():
                    figures = asdict(Estimate.of_returns(returns, limits, labels == label)).values()
                    rows.append((agent, opponent, by, label, (labels == label).mean(), *figures))
        columns = ["agent", "opponent", "by", "label", "share", "mean", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def edge(self, agent: str, opponent: str) -> Estimate:
        """The agent's return; where it is outnumbered, half of that less the opponent's."""
        self._check_pair(agent, opponent)
        returns = self._pairings[agent, opponent].returns
        if is_outnumbered(get_game(self.game)):
            returns = np.hstack([returns, -self._pairings[opponent, agent].returns])
        return Estimate.of_returns(returns, return_limits(self.deals))

    def _check_pair(self, agent: str, opponent: str) -> None:
        for name in (agent, opponent):
            if name not in self.names:
                raise InputError(unknown("agent", name, self.names))
        if agent == opponent:
            raise InputError(f"{agent} did not play against itself")

    def record(self, agent: str, opponent: str, deal: int, lineup: int = 0) -> dict[str, Any]:
        """One game as it was played, with `agent` in the seats `game.lineups[lineup]`."""
        self._check_pair(agent, opponent)
        table = self.deals.table(whole_number("deal", deal, 0, self.deals.count - 1))
        whole_number("lineup", lineup, 0, len(table.game.lineups) - 1)
        for action in self._pairings[agent, opponent].actions[deal][lineup]:
            if isinstance(action, str):
                table.play(action)
            else:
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
        with claimed_folder(folder) as empty:
            self.write_into(empty)

    def write_into(self, folder: Path) -> None:
        text = json.dumps(self.to_json(), indent=1, ensure_ascii=False)
        write_whole(folder / SUMMARY, text + "\n")
        setting = {"game": self.game, "rules": rules_in_short(self.game, self.rules)}
        for name in TABLES:
            table = getattr(self, name).assign(**setting).map(_as_cell)
            # The byte-order mark is what makes Excel read Chinese names.
            write_whole(folder / f"{name}.csv", table.to_csv(index=False).encode("utf-8-sig"))

    @property
    def heading(self) -> str:
        deals, rules = self.deals, rules_in_short(self.game, self.rules)
        unit = "matches" if deals.match else "deals"
        return f"{self.game} ({rules}), {deals.count:,} duplicate {unit} of {deals}"

    @property
    def undecided(self) -> str:
        """The shares of all games that were void or truncated, and each agent's of random moves."""
        games = undecided(*self.payoffs[["void_rate", "truncated_rate"]].to_numpy().mean(axis=0))
        rates = self.ratings[["agent", "fallback_rate"]].to_numpy()
        moves = [f"{agent}: {undecided(0, 0, rate)}" for agent, rate in rates if rate > 0]
        return "; ".join(filter(None, [games, *moves]))

    def _summary(self) -> pd.DataFrame:
        """The ladder, with each agent's return against every other."""
        rungs = self.ratings
        figures = rungs[["rating", "low", "high"]].to_numpy()
        rated = [with_interval(rating, low, high, "+.0f") for rating, low, high in figures]
        shown = {pair: str(pairing.score) for pair, pairing in self._pairings.items()}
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


def _as_cell(cell: Any) -> Any:
    """A spreadsheet would run a name that starts like a formula, and it has no infinity."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
    return np.nan if np.isinf(cell) else cell
