"""What an agent is given: a batch of decisions, each as the seat to move knows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .batch import Batch, Step
from .game import Game
from .table import Table
from .view import View
from .worlds import Worlds

Histories = tuple[np.ndarray, np.ndarray]
"""Events [n, longest, size], padded with zeros, and their lengths [n]."""


@dataclass(eq=False)
class Inputs:
    """All but the observations and masks is worked out only if it is read."""

    game: Game
    observation: np.ndarray
    """[n, size] int8"""
    action_mask: np.ndarray
    """[n, actions] bool"""
    _source: Any
    """Has `rule_inputs(rows)`, `history(rows)` and, if there is a table, `view(row)`."""
    _rows: np.ndarray
    keys: np.ndarray | None = None
    """[n] If given, an agent's chance in each decision comes from its key alone."""

    @staticmethod
    def of_batch(
        batch: Batch, rows: np.ndarray, step: Step, keys: np.ndarray | None = None
    ) -> "Inputs":
        """Of the rows that `step` describes. Read it before the batch moves on."""
        return Inputs(batch.game, step.observation, step.action_mask, batch, rows, keys)

    @staticmethod
    def of_worlds(worlds: Worlds, chosen: np.ndarray | None = None) -> "Inputs":
        rows = np.arange(len(worlds)) if chosen is None else chosen
        return Inputs(worlds.engine.game, *worlds.look(rows), worlds, rows)

    @staticmethod
    def of_table(table: Table, origin: Table | View | None = None) -> "Inputs":
        """Where a move is tried out on a copy, `origin` is what the agent was asked about."""
        observation, mask = table.look()
        source = _OneTable(table, table if origin is None else origin)
        return Inputs(table.game, observation[None], mask[None], source, np.arange(1))

    @staticmethod
    def of_views(views: Sequence[View]) -> "Inputs":
        observation = np.stack([view.observation for view in views])
        mask = np.stack([view.action_mask for view in views])
        return Inputs(views[0].game, observation, mask, _Views(views), np.arange(len(views)))

    @staticmethod
    def of_later_views(
        game: Game,
        observation: np.ndarray,
        action_mask: np.ndarray,
        rules: np.ndarray,
        views: Callable[[], Sequence[View]],
    ) -> "Inputs":
        """Under one set of rules, where the views are too dear to make unless they are read."""
        rows = np.arange(len(observation))
        return Inputs(game, observation, action_mask, _LaterViews(rules, views), rows)

    @staticmethod
    def of_arrays(
        game: Game,
        observation: np.ndarray,
        action_mask: np.ndarray,
        history: Histories | None = None,
        rules: np.ndarray | None = None,
    ) -> "Inputs":
        """Of arrays that are known to be sound."""
        rows = np.arange(len(observation))
        return Inputs(game, observation, action_mask, _Arrays(history, rules), rows)

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, places: np.ndarray) -> "Inputs":
        """The decisions at these places, which are in rising order."""
        if len(places) == len(self):
            return self
        return replace(
            self,
            observation=self.observation[places],
            action_mask=self.action_mask[places],
            _rows=self._rows[places],
            keys=None if self.keys is None else self.keys[places],
        )

    @cached_property
    def rules(self) -> np.ndarray | None:
        """[n, size] int8, as `game.rule_inputs` lays them out; None if they were not given."""
        return self._source.rule_inputs(self._rows)

    @property
    def history(self) -> np.ndarray | None:
        """[n, longest, size] int8; None if it was not given, or the game has none."""
        return None if self._history is None else self._history[0]

    @property
    def lengths(self) -> np.ndarray | None:
        return None if self._history is None else self._history[1]

    @cached_property
    def _history(self) -> Histories | None:
        return None if self.game.history is None else self._source.history(self._rows)

    @cached_property
    def views(self) -> list[View] | None:
        """None where there is no table: for bare arrays, and in imagined worlds."""
        if isinstance(self._source, _Arrays | Worlds):
            return None
        return [self._source.view(row) for row in self._rows.tolist()]


def episode_of(inputs: Inputs, place: int) -> tuple[object, int, int]:
    """What tells one game in progress from another: its batch or table, its row and its number."""
    source, row = inputs._source, int(inputs._rows[place])
    if isinstance(source, Batch):
        return source, row, source.number(row)
    return source.origin if isinstance(source, _OneTable) else source.view(row), 0, 0


class Seats(NamedTuple):
    """Where some decisions are made."""

    table: object
    """Or batch, or worlds."""
    episodes: np.ndarray
    """The number of the episode in each of its rows."""
    rows: np.ndarray
    seats: np.ndarray


def seats_of(inputs: Inputs) -> Seats | None:
    """None for bare arrays. Positions of a game's tree are in no deal, and count as seat 0's."""
    source, rows = inputs._source, inputs._rows
    if isinstance(source, _Arrays):
        return None
    if isinstance(source, Batch):
        return Seats(source, source.numbers(), rows, source.seats(rows))
    zeros = np.zeros_like(rows)
    if isinstance(source, _OneTable):
        return Seats(source.origin, np.zeros(1), rows, np.array([source.table.seat]))
    if isinstance(source, Worlds):
        return Seats(source, np.zeros(1), zeros, source.rows["seat"][rows])
    seats = np.array([source.view(row).seat for row in rows]) if type(source) is _Views else zeros
    return Seats(source, np.zeros(1), zeros, seats)


def name_move(inputs: Inputs, place: int, move: str) -> None:
    """Tell a batch the move that a decision's action stands for."""
    if isinstance(inputs._source, Batch):
        inputs._source.name_move(int(inputs._rows[place]), move)


@dataclass
class _Arrays:
    events: Histories | None
    rules: np.ndarray | None

    def rule_inputs(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.rules is None else self.rules[rows]

    def history(self, rows: np.ndarray) -> Histories | None:
        return None if self.events is None else (self.events[0][rows], self.events[1][rows])


@dataclass(eq=False)
class _Views:
    views: Sequence[View]

    def rule_inputs(self, rows: np.ndarray) -> np.ndarray:
        return np.stack([self.views[row].rule_inputs for row in rows])

    def history(self, rows: np.ndarray) -> Histories:
        events = [self.views[row].history for row in rows]
        lengths = np.array([len(each) for each in events])
        padded = np.zeros((len(rows), max(lengths.max(), 1), events[0].shape[1]), np.int8)
        padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.concatenate(events)
        return padded, lengths

    def view(self, row: int) -> View:
        return self.views[row]


@dataclass(eq=False)
class _LaterViews:
    rules: np.ndarray
    views: Callable[[], Sequence[View]]

    def rule_inputs(self, rows: np.ndarray) -> np.ndarray:
        return np.tile(self.rules, (len(rows), 1))

    def history(self, rows: np.ndarray) -> Histories:
        return _Views(self.views()).history(rows)

    def view(self, row: int) -> View:
        return self.views()[row]


@dataclass
class _OneTable:
    table: Table
    origin: Table | View

    def rule_inputs(self, rows: np.ndarray) -> np.ndarray:
        return self.table.game.rule_inputs.of_rules(self.table.rules)[None]

    def history(self, rows: np.ndarray) -> Histories:
        return _Views([self.view(0)]).history(rows)

    def view(self, row: int) -> View:
        return self.table.view()
