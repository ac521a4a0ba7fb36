"""Agents as this package sees them, and a learner's place at a table among them."""

import warnings
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..errors import BrokenRule, IllegalMove, InputError, PolicyError, whole_number
from ..kernels.chance import stream_key
from .batch import Batch, Step
from .game import Game
from .inputs import Inputs
from .table import Table


class Seated(Protocol):
    """Every `agents.Agent` is one."""

    name: str
    whole_moves: bool

    def sample(self, inputs: Inputs) -> np.ndarray: ...

    def move(self, position: Table, /) -> str: ...

    def reseed(self, seed: int | None) -> None: ...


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
    for place in range(len(inputs)):
        try:
            player.sample(inputs.take(np.array([place])))
        except PolicyError:
            return place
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


class Seating:
    """Where a lone learner sits, who plays the other seats, and what an illegal action costs it."""

    def __init__(
        self, game: Game, opponent: Seated, partner: Seated | None, seat: int | None, match: bool
    ) -> None:
        if partner is not None and len(game.lineups[0]) == 1:
            raise InputError(f"{game.name} has no fixed partners, so it takes no partner")
        self.players = [opponent, partner or opponent]
        self.forfeit = -1.0 if match else float(game.returns[0])
        self._seats = game.seats
        self._seat = None if seat is None else whole_number("seat", seat, 0, game.seats - 1)
        self._partners = np.zeros((game.seats, game.seats), np.int64)
        for team in game.lineups:
            self._partners[np.ix_(team, team)] = 1

    def learner_seat(self, seed: int, number: int) -> int:
        """Like the deal, it depends only on the seed and the episode's number."""
        drawn = stream_key(f"seat/{number}", seed) % self._seats
        return drawn if self._seat is None else self._seat

    def whose(self, learner: np.ndarray | int, mover: np.ndarray | int) -> np.ndarray:
        """Which of `players` moves."""
        return self._partners[learner, mover]

    def reseed(self, seed: int) -> None:
        for offset, player in enumerate(self.players):
            player.reseed(len(self.players) * seed + offset)

    def warn_of_forfeit(self) -> None:
        warnings.warn(
            f"an illegal action forfeited the episode at a return of {self.forfeit:g}: "
            "use action masking, with action_masks() or info['action_mask'], or pass strict=True",
            stacklevel=3,
        )


def ended_masks(rows: int, game: Game) -> np.ndarray:
    """The masks that come with final observations: action 0 alone, so that samplers still work."""
    masks = np.zeros((rows, game.actions), np.bool_)
    masks[:, 0] = True
    return masks
