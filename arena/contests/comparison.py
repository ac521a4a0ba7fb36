"""One agent against another."""

import functools
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ... import agents
from ...agents import Agent, AgentSpec
from ...agents.core.rules import rule_sets
from ...envs import Game, InputError, Rules, get_game
from ...envs.errors import whole_number
from ..play.duplicate import DealSet, are_twins, duplicate_playings
from ..play.journal import Pages, opened_journal
from ..play.progress import Progress, counter
from ..play.workers import WorkerPool
from ..stats.estimates import Estimate
from ..stats.scores import Outcomes, Score, mean_return, rules_in_short, with_note

MOST_DEALS = 10**8


@dataclass(frozen=True)
class GameScore(Score):
    """A score that says its game and rules, and whom it is about."""

    game: str
    rules: dict[str, Any]
    agent: str

    def __str__(self) -> str:
        setting = f"{self.game} ({rules_in_short(self.game, self.rules)})"
        return with_note(f"{Estimate.__str__(self)} in {setting}", self.undecided)


@dataclass(frozen=True)
class Comparison(GameScore):
    """The first agent's score, and what it was measured on."""

    opponent: str
    deals: int
    seed: int
    deal_set: str
    match: bool
    reverse: Score | None
    """Where an agent is outnumbered at the table: the opponent's score when it is the lone one."""
    edge: Estimate | None
    """Half the difference of the two, which changes sign when the agents are exchanged."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def compare(
    game: str,
    agent: AgentSpec,
    opponent: AgentSpec,
    deals: int = 10_000,
    seed: int = 0,
    rules: Rules = None,
    *,
    match: bool = False,
    stream: str = "benchmark",
    both_ways: bool = True,
    progress: Progress = None,
    journal: str | Path | None = None,
    workers: int | None = None,
) -> Comparison:
    """Play deals (or matches) 0 to `deals` - 1 once in each of the game's lineups.

    `progress` is called with the games played so far and their total; True shows a bar.
    Finished games are saved in the file `journal`, and those found there are not played again.
    `workers` is by default every core, or for a policy of your own just this process.
    """
    played = get_game(game)
    deals, seed = whole_number("deals", deals, 2, MOST_DEALS), whole_number("seed", seed, 0)
    resolved = played.rulebook.resolve(rules)
    first = agents.load(agent, game, rules, seed=2 * seed)
    second = agents.load(opponent, game, rules, seed=2 * seed + 1)
    check_default_rules(played, rules, first, second)
    twins = are_twins(first, second)

    reversed_too = both_ways and is_outnumbered(played)
    deal_set = DealSet(game, resolved, deals, seed, stream, match)
    with (
        WorkerPool(workers, [first, second]) as pool,
        counter(deals * len(played.lineups) * (1 + reversed_too), progress) as advance,
        opened_journal(journal, deal_set, [first, second]) as saved,
    ):
        ours = outcomes(deal_set, first, second, advance, pool, saved and saved.pages(0, 1))
        reverse = edge = None
        if reversed_too:
            theirs = outcomes(deal_set, second, first, advance, pool, saved and saved.pages(1, 0))
            reverse = Score.of(deal_set, theirs, twins)
            edge = mean_return(deal_set, np.hstack([ours.returns, -theirs.returns]), twins)
    return Comparison(
        **asdict(Score.of(deal_set, ours, twins)),
        game=game,
        rules=resolved,
        agent=first.name,
        opponent=second.name,
        deals=deals,
        seed=seed,
        deal_set=str(deal_set),
        match=match,
        reverse=reverse,
        edge=edge,
    )


def outcomes(
    deals: DealSet,
    agent: Agent,
    opponent: Agent,
    advance: Callable[[int], None],
    pool: WorkerPool,
    saved: Pages | None = None,
) -> Outcomes:
    summarise = functools.partial(Outcomes.of, deals)
    blocks = duplicate_playings(deals, agent, opponent, summarise, advance, pool, saved)
    return Outcomes.joined(blocks)


def is_outnumbered(game: Game) -> bool:
    """Whether an agent's lineup is less than half of the table."""
    return 2 * len(game.lineups[0]) != game.seats


def check_default_rules(game: Game, rules: Rules, *players: Agent) -> None:
    """Forgetting the rules must not quietly measure a network at a game that it never learned."""
    book, (default,) = game.rulebook, rule_sets(game, None)
    for player in players if rules is None else ():
        if player.trained_rules and default not in (
            trained := rule_sets(game, player.trained_rules)
        ):
            raise InputError(
                f"{player.name} was trained under the rules {book.describe(trained[0])}, "
                f"and the default is {book.describe(default)}: say which rules to play"
            )
