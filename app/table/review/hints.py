"""What an agent would play, as whole moves with their chances."""

import heapq
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....agents import Agent, Inputs
from ....envs import Table
from ....envs.messages import COMMA, join, layout, message

MOST_MOVES = 4
LEAST_CHANCE = 0.01
MOST_BRANCHES = 60
"""How many part-made moves are tried, since a move of many cards has a great many rivals."""
UNUSUAL = 0.1
"""Where good play is random, an agent objects only to a move that it gives less than this."""


class Advice(NamedTuple):
    """A whole move, and the chance that the agent's policy gives it."""

    move: str
    chance: float
    label: str
    """The move as a message."""


def likely_moves(agent: Agent, table: Table) -> list[Advice]:
    """First the move made of the agent's likeliest actions, and then its rivals."""
    if agent.whole_moves:
        only = agent.move(table.view())
        return [Advice(only, 1.0, table.game.say_move(only))]
    order = itertools.count()
    unfinished: list[tuple[float, int, Table, str | None]] = [(-1.0, next(order), table, None)]
    found: list[Advice] = []
    while unfinished and len(found) < MOST_MOVES and (not found or next(order) < MOST_BRANCHES):
        minus_chance, _, trial, move = heapq.heappop(unfinished)
        while move is None:
            (chances,) = agent.soft_policy(Inputs.of_table(trial, table))
            branches = []
            for action in np.argsort(-chances, kind="stable")[:MOST_MOVES]:
                if not branches or -minus_chance * chances[action] >= LEAST_CHANCE:
                    branch = trial.copy()
                    made = branch.step(action)
                    branches.append((minus_chance * chances[action], next(order), branch, made))
            (minus_chance, _, trial, move), *rivals = branches
            for rival in rivals:
                heapq.heappush(unfinished, rival)
        found.append(Advice(move, float(-minus_chance), table.game.say_move(move)))
    return [found[0], *sorted(found[1:], key=lambda each: -each.chance)]


def objection(agent: Agent, table: Table, move: str) -> list[Advice]:
    """The agent's own moves if it would not have made this one, and otherwise nothing."""
    advice, played, gist = likely_moves(agent, table), table.actions_of(move), table.game.gist
    usual = [each for each in advice[1:] if table.game.mixed_strategy and each.chance >= UNUSUAL]
    agreed = any(
        gist(each.move) == gist(move) or table.actions_of(each.move) == played
        for each in [advice[0], *usual]
    )
    return [] if agreed else advice


def why_first(advice: Sequence[Advice]) -> str:
    """A sentence on why the first move leads though a rival is likelier; empty if none is."""
    if all(each.chance <= advice[0].chance for each in advice):
        return ""
    return message(
        "It picks one card at a time, always its likeliest, and so arrives at the first move. "
        "That start can end in several ways, which share its chance."
    )


def write_advice(advice: Sequence[Advice]) -> str:
    """The moves and their chances as one message, for the terminal."""
    moves = join(
        COMMA,
        [layout("{move} ({chance:.0%})", move=each.label, chance=each.chance) for each in advice],
    )
    return join("\n    ", filter(None, [moves, why_first(advice)]))
