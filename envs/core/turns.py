"""Asks agents for their actions, at a table or in a batch, and names the one that fails."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..errors import BrokenRule, IllegalMove, InputError, PolicyError
from .batch import Batch, Step
from .game import Game
from .inputs import Inputs
from .table import Table


class Seated(Protocol):
    """An agent, as far as this package needs to know. Every `agents.Agent` is one."""

    name: str
    whole_moves: bool

    def sample(self, inputs: Inputs) -> np.ndarray: ...

    def move(self, position: Table, /) -> str: ...

    def reseed(self, seed: int | None) -> None: ...


def check_partners(game: Game, wanted: str) -> None:
    """Refuse a "partner" or a "team" where a side is not two seats that are known beforehand."""
    if len(game.lineups[0]) != 2:
        why = "its two seats play against each other"
        if game.seats > 2:
            why = "who sides with whom is not known when the agents are seated"
        raise InputError(f"{game.name} has no fixed partners, so it takes no {wanted}: {why}")


def choose_actions(
    batch: Batch,
    rows: np.ndarray,
    step: Step,
    players: Sequence[Seated],
    whose: np.ndarray,
    keys: np.ndarray | None = None,
) -> np.ndarray:
    """For each of the rows that `step` describes, the action of `players[whose]`."""
    actions, everyone = np.zeros(len(rows), np.int64), Inputs.of_batch(batch, rows, step, keys)
    for player in {id(player): player for player in players}.values():
        turn = np.flatnonzero(np.array([each is player for each in players])[whose])
        if not len(turn):
            continue
        inputs = everyone.take(turn)
        try:
            actions[turn] = player.sample(inputs)
        except PolicyError as error:
            row = rows[turn[_first_failure(player, inputs)]] if error.row is None else error.row
            raise error.at(batch.table(int(row)).record()) from error.__cause__
        for refused in turn[~step.action_mask[turn, actions[turn]]]:
            make_action(batch.table(int(rows[refused])), player, int(actions[refused]))
    return actions


def _first_failure(player: Seated, inputs: Inputs) -> int:
    """The decision to blame, found by asking for one at a time; the first if none fails alone."""
    for index in range(len(inputs)):
        try:
            player.sample(inputs.take(np.array([index])))
        except PolicyError:
            return index
    return 0


def take_turn(table: Table, player: Seated) -> None:
    """Let a player make one action, or a whole move if that is how it thinks."""
    try:
        if player.whole_moves:
            table.play(player.move(table))
            return
        (action,) = player.sample(Inputs.of_table(table))
    except PolicyError as error:
        raise error.at(table.record()) from error.__cause__
    make_action(table, player, action)


def make_action(table: Table, player: Seated, action: int) -> None:
    try:
        table.advance(action)
    except IllegalMove as error:
        raise BrokenRule(f"{player.name} broke a rule: {error}").at(table.record()) from None
