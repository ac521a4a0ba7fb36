"""Every two of several agents as partners, against one opponent."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...agents import AgentSpec, Team, load
from ...envs import Rules, get_game
from ...envs.core.turns import check_partners
from ..play.deals import DealSet
from ..play.duplicate import play_pairs
from ..play.entrants import are_twins, load_entrants
from ..play.games import Block
from ..play.progress import Progress
from ..play.results import AgentResults
from ..stats.scores import Score, score
from ..stats.text import game_and_rules
from .tournament import Entrants, named_entrants


@dataclass(frozen=True)
class Crossplay:
    """What `crossplay` gives.

    Attributes:
        names: The agents' names, in the order given.
        scores: The `Score` of each `(first, second)`, with its win rates.
        game, rules, opponent, deals, seed, deal_set, match: As in a `Comparison`.
    """

    game: str
    rules: dict[str, Any]
    opponent: str
    deals: int
    seed: int
    deal_set: str
    match: bool
    names: Sequence[str]
    scores: Mapping[tuple[str, str], Score]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each team: `first`, `second`, its `mean` return, and `low` and `high`."""
        rows = [(*team, each.mean, each.low, each.high) for team, each in self.scores.items()]
        return pd.DataFrame(rows, columns=pd.Index(["first", "second", "mean", "low", "high"]))

    @property
    def matrix(self) -> pd.DataFrame:
        """The means as a square, with a row for each `first` and a column for each `second`."""
        means = self.table.pivot(index="first", columns="second", values="mean")
        return means.reindex(index=self.names, columns=self.names)

    @property
    def heading(self) -> str:
        """One line that says the game, the rules, the deals and the opponent."""
        played = f"{self.deals:,} duplicate {'matches' if self.match else 'deals'}"
        setting = game_and_rules(self.game, self.rules)
        return f"{setting}, {played} of {self.deal_set}, against {self.opponent}"

    def to_json(self) -> dict[str, Any]:
        """The fields as a dict for `json.dumps`, with `scores` as the rows of a `table`."""
        rows = [{"first": a, "second": b, **asdict(it)} for (a, b), it in self.scores.items()]
        return {key: it for key, it in vars(self).items() if key != "scores"} | {"table": rows}

    def __str__(self) -> str:
        cells = [[str(self.scores[a, b]) for b in self.names] for a in self.names]
        square = pd.DataFrame(cells, pd.Index(self.names), pd.Index(self.names)).to_string()
        return f"{self.heading}\nReturn of the row with the column [95% interval]\n{square}"


def crossplay(
    game: str,
    agents: Entrants,
    opponent: AgentSpec = "heuristic",
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    match: bool = False,
    stream: str = "benchmark",
    progress: Progress = True,
    journal: str | Path | None = None,
    workers: int | None = None,
) -> Crossplay:
    """Measure each `Team(first, second)` of these agents against `opponent`, on the same deals.

    Each agent also partners itself. `agents` are as for `tournament`, and the other arguments as
    for `compare`. A game without fixed partners is refused.

    >>> result = crossplay("shengji", ["heuristic", "random"], deals=100)
    >>> print(result.table[["first", "second"]].values.tolist()[:2])
    [['heuristic', 'heuristic'], ['heuristic', 'random']]
    """
    check_partners(get_game(game), "team")
    deal_set = DealSet.checked(game, rules, deals, seed, stream, match)
    names, members = named_entrants(agents, game, rules, deal_set.seed, "crossplay")
    (rival,) = load_entrants([opponent], game, rules, deal_set.seed)
    teams = [load(Team(*pair), game) for pair in itertools.product(members, repeat=2)]
    twins = iter([are_twins(team, rival) for team in teams])

    def summarise(blocks: Iterable[Block]) -> Score:
        return score(deal_set, AgentResults.of(deal_set, blocks), next(twins))

    pairs = [(index, len(teams)) for index in range(len(teams))]
    scores = play_pairs(deal_set, [*teams, rival], pairs, summarise, progress, journal, workers)
    setting = game, dict(deal_set.rules), rival.name, deal_set.count, deal_set.seed, str(deal_set)
    by_team = dict(zip(itertools.product(names, names), scores, strict=True))
    return Crossplay(*setting, match, names, by_team)
