"""Every pairing of several agents, on the same deals."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from html import escape
from itertools import combinations, permutations
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from .. import agents as catalogue
from ..agents import Agent, AgentSpec
from ..envs import Game, InputError, Rules, get_game
from ..envs.errors import unknown, whole_number
from .comparison import check_default_rules, is_outnumbered
from .duplicate import NO_ACTION, DealSet, duplicate_playings, own_values
from .estimates import Estimate
from .progress import Progress, counter
from .ratings import rate

Entrants: TypeAlias = Sequence[AgentSpec] | Mapping[str, AgentSpec]

MOST_DEALS = 10**6
LADDER = ("random", "heuristic", "best")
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


def tournament(
    game: str,
    agents: Entrants,
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    match: bool = False,
    stream: str = "benchmark",
    progress: Progress = True,
) -> Tournament:
    """Play every pairing on deals 0 to `deals` - 1. A dict gives the agents names of your own."""
    played = get_game(game)
    deals, seed = whole_number("deals", deals, 2, MOST_DEALS), whole_number("seed", seed, 0)
    deal_set = DealSet(game, played.rulebook.resolve(rules), deals, seed, stream, match)
    players = _named(agents, played, rules, seed)
    check_default_rules(played, rules, *players.values())
    pairs = list((permutations if is_outnumbered(played) else combinations)(players, 2))
    pairings = {}
    with counter(len(pairs) * deals * len(played.lineups), progress) as advance:
        for agent, opponent in pairs:
            pairing = _play(deal_set, players[agent], players[opponent], advance)
            pairings[agent, opponent] = pairing[0]
            if not is_outnumbered(played):
                pairings[opponent, agent] = pairing[1]
    return Tournament(deal_set, list(players), pairings)


def ladder(
    game: str, agent: AgentSpec, deals: int = 2000, rules: Rules = None, **settings: Any
) -> Tournament:
    """Rate an agent among `random`, `heuristic` and `best`. It takes `tournament`'s settings."""
    rungs = [name for name in LADDER if name != agent]
    return tournament(game, [agent, *rungs], deals, rules=rules, **settings)


def empty_folder(path: str | Path) -> Path:
    folder = Path(path).expanduser()
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is in use; results go into a new or empty folder")
    return folder


def _named(entrants: Entrants, game: Game, rules: Rules, seed: int) -> dict[str, Agent]:
    if isinstance(entrants, str) or len(entrants) < 2:
        raise InputError("a tournament needs a list of at least two agents")
    given = (
        entrants.items() if isinstance(entrants, Mapping) else [(None, each) for each in entrants]
    )
    players = {}
    for place, (name, spec) in enumerate(given):
        agent = catalogue.load(spec, game.name, rules, seed=len(entrants) * seed + place)
        name = agent.name if name is None else str(name)
        while name in players:
            name += f" ({place + 1})"
        if callable(spec):
            agent.name = name  # so that its errors say which one it is
        players[name] = agent
    return players


def _play(
    deals: DealSet, agent: Agent, opponent: Agent, advance: Callable[[int], None]
) -> tuple[Pairing, Pairing]:
    """The agent's side of the games, and the opponent's if that is the other lineup's."""
    game, sides, actions = agent.game, ([], []), []
    for block in duplicate_playings(deals, agent, opponent, advance):
        columns = [
            {"": each.returns}
            | dict(game.roles(each.finals) if game.roles and not deals.match else {})
            for each in block
        ]
        for side, playings in zip(sides, (columns, columns[::-1]), strict=True):
            side.append(
                {key: own_values(agent, [each[key] for each in playings]) for key in columns[0]}
            )
        taken = ([row[row != NO_ACTION] for row in each.actions] for each in block)
        actions += zip(*taken, strict=True)
    ours, theirs = (
        {key: np.concatenate([part[key] for part in side]) for key in side[0]} for side in sides
    )
    return (
        Pairing(ours.pop(""), ours, actions),
        Pairing(theirs.pop(""), theirs, [lineups[::-1] for lineups in actions]),
    )


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name that starts like a formula."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
        else cell
    )
