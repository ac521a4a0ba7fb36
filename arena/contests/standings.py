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

from ...envs import InputError
from ...envs.errors import unknown, whole_number
from ...envs.system.files import write_whole
from ...envs.system.locks import claimed_folder
from ..play.deals import DealSet
from ..stats.estimates import Estimate
from ..stats.ratings import rate
from ..stats.scores import Score, mean_return
from ..stats.text import caveats, game_and_rules, rules_in_short, with_interval

ANCHOR = "heuristic"
SUMMARY = "tournament.json"
TABLES = ("ratings", "payoffs", "breakdown")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Pairing(NamedTuple):
    """One agent's games against another. The arrays are [deals, lineups]."""

    score: Score
    returns: np.ndarray
    roles: Mapping[str, np.ndarray]
    steps: Sequence[Sequence[Sequence[Any]]]
    """Each game's actions and named moves, by deal and lineup."""


class Tournament:
    """What `tournament` and `ladder` give. It shows itself as a table, in a notebook too.

    Attributes:
        names: The agents' names, in the order that they were given.
        game, rules: The game's name, and the value of every option.
        deals: The deals, with their `count`, `seed`, `stream` and `match`.
    """

    def __init__(
        self, deals: DealSet, names: Sequence[str], pairings: Mapping[tuple[str, str], Pairing]
    ) -> None:
        self.deals, self.names, self._pairings = deals, list(names), pairings
        self.game, self.rules = deals.game, dict(deals.rules)

    @cached_property
    def payoffs(self) -> pd.DataFrame:
        """A row for each `agent` and `opponent`, with the fields of the agent's `Score`."""
        return pd.DataFrame(
            {"agent": agent, "opponent": opponent} | asdict(self._pairings[agent, opponent].score)
            for agent, opponent in permutations(self.names, 2)
        )

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """A square of each row's mean return against each column, best agent first."""
        square = self.payoffs.pivot(index="agent", columns="opponent", values="mean")
        return square.loc[self.ratings["agent"], self.ratings["agent"]].rename_axis(
            columns="opponent"
        )

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """Each `agent`, best first, with its `rating` on the Elo scale, `low` and `high`."""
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
        """Each pair's `share` of games and `mean` return in each role. Matches have no roles."""
        rows, limits = [], self.deals.limits
        for agent, opponent in permutations(self.names, 2):
            _, returns, roles, _ = self._pairings[agent, opponent]
            for by, labels in roles.items():
                for label in np.unique(labels).tolist():
                    figures = asdict(Estimate.of_returns(returns, limits, labels == label)).values()
                    rows.append((agent, opponent, by, label, (labels == label).mean(), *figures))
        columns = ["agent", "opponent", "by", "label", "share", "mean", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    def edge(self, agent: str, opponent: str) -> Estimate:
        """An agent's return against another. Where one is outnumbered, it is `Comparison.edge`."""
        self._check_pair(agent, opponent)
        returns = self._pairings[agent, opponent].returns
        if self.deals.is_outnumbered:
            returns = np.hstack([returns, -self._pairings[opponent, agent].returns])
        return mean_return(self.deals, returns)

    def _check_pair(self, agent: str, opponent: str) -> None:
        for name in (agent, opponent):
            if name not in self.names:
                raise InputError(unknown("agent", name, self.names))
        if agent == opponent:
            raise InputError(f"{agent} did not play against itself")

    def record(self, agent: str, opponent: str, deal: int, lineup: int = 0) -> dict[str, Any]:
        """The record of one game, with `agent` in the seats `game.lineups[lineup]`."""
        self._check_pair(agent, opponent)
        table = self.deals.table(whole_number("deal", deal, 0, self.deals.count - 1))
        whole_number("lineup", lineup, 0, len(table.game.lineups) - 1)
        return table.follow(self._pairings[agent, opponent].steps[deal][lineup]).record()

    def to_json(self) -> dict[str, Any]:
        """The setting and the three tables, ready for `json.dumps`."""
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
        """As `save`, into a folder that exists and may hold other files."""
        text = json.dumps(self.to_json(), indent=1, ensure_ascii=False)
        write_whole(folder / SUMMARY, text + "\n")
        setting = {"game": self.game, "rules": rules_in_short(self.game, self.rules)}
        for name in TABLES:
            table = getattr(self, name).assign(**setting).map(_as_cell)
            # The byte-order mark is what makes Excel read Chinese names.
            write_whole(folder / f"{name}.csv", table.to_csv(index=False).encode("utf-8-sig"))

    @property
    def heading(self) -> str:
        """One line that says the game, the rules and the deals."""
        deals, setting = self.deals, game_and_rules(self.game, self.rules)
        unit = "matches" if deals.match else "deals"
        return f"{setting}, {deals.count:,} duplicate {unit} of {deals}"

    @property
    def caveats(self) -> str:
        """The shares of all games that were void or truncated, and each agent's of random moves."""
        games = caveats({it: self.payoffs[it].mean() for it in ("void_rate", "truncated_rate")})
        rates = self.ratings[["agent", "fallback_rate"]].to_numpy()
        moves = [f"{agent}: {caveats({'fallback_rate': rate})}" for agent, rate in rates if rate]
        return "; ".join(filter(None, [games, *moves]))

    def _summary(self) -> pd.DataFrame:
        """The ratings, with each agent's return against every other."""
        ratings = self.ratings
        figures = ratings[["rating", "low", "high"]].to_numpy()
        rated = [with_interval(rating, low, high, "+.0f") for rating, low, high in figures]
        shown = {pair: str(pairing.score) for pair, pairing in self._pairings.items()}
        against = {
            f"against {opponent}": [shown.get((agent, opponent), "") for agent in ratings["agent"]]
            for opponent in ratings["agent"]
        }
        return pd.DataFrame({"agent": ratings["agent"], "rating": rated, **against})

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
