"""What an agent is given: a batch of decisions, each as the seat to move knows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .batch import Batch, Step
from .game import Game
from .table import Table, View, Worlds

Histories = tuple[np.ndarray, np.ndarray]
"""Events [n, longest, size], padded with zeros, and their lengths [n]."""


@dataclass(eq=False)
class Inputs:
    """A batch of n decisions, each as the seat to move knows it: all that an agent is given.

    `observation` and `action_mask` are always there. `rules`, `history`, `lengths` and `views` are
    worked out when they are first read, so an agent pays only for what it uses.

    >>> from paizhuo import envs
    >>> inputs = Inputs.of_table(envs.Table("banzipao", seed=1))
    >>> len(inputs), int(inputs.action_mask.sum()), len(inputs.views[0].hand)
    (1, 2, 13)
    """

    game: Game
    """The game that is being played."""
    observation: np.ndarray
    """[n, size] int8: what each seat to move observes."""
    action_mask: np.ndarray
    """[n, actions] bool: its legal actions."""
    _source: Any
    """Has `rule_inputs(rows)`, `history(rows)` and, if there is a table, `view(row)`."""
    _rows: np.ndarray
    keys: np.ndarray | None = None
    """[n] If given, an agent's chance in each decision comes from its key alone."""

    @staticmethod
    def of_batch(
        batch: Batch, rows: np.ndarray, step: Step, keys: np.ndarray | None = None
    ) -> "Inputs":
        """The decisions in the rows that `step` describes. Read them before the batch moves on."""
        return Inputs(batch.game, step.observation, step.action_mask, batch, rows, keys)

    @staticmethod
    def of_worlds(worlds: Worlds, chosen: np.ndarray | None = None) -> "Inputs":
        """The decisions in all the worlds, or in the chosen ones."""
        rows = np.arange(len(worlds)) if chosen is None else chosen
        return Inputs(worlds.engine.game, *worlds.look(rows), worlds, rows)

    @staticmethod
    def of_table(table: Table, origin: Table | View | None = None) -> "Inputs":
        """A table's one decision. If the table is a trial copy, `origin` is what it copies."""
        observation, mask = table.look()
        source = _OneTable(table, table if origin is None else origin)
        return Inputs(table.game, observation[None], mask[None], source, np.arange(1))

    @staticmethod
    def of_views(views: Sequence[View]) -> "Inputs":
        """One decision for each view, whose seat must be the one to move."""
        observation = np.stack([view.observation for view in views])
        mask = np.stack([view.action_mask for view in views])
        rules, seats = [view.rule_inputs for view in views], [view.seat for view in views]
        source = _Views(views.__getitem__, np.array(rules), np.array(seats))
        return Inputs(views[0].game, observation, mask, source, np.arange(len(views)))

    @staticmethod
    def of_later_views(
        game: Game,
        observation: np.ndarray,
        action_mask: np.ndarray,
        rules: np.ndarray,
        view: Callable[[int], View],
    ) -> "Inputs":
        """Decisions under one vector of rules, whose `view(i)` is called only if it is read."""
        rows = np.arange(len(observation))
        source = _Views(view, np.tile(rules, (len(rows), 1)), np.zeros_like(rows))
        return Inputs(game, observation, action_mask, source, rows)

    @staticmethod
    def of_arrays(
        game: Game,
        observation: np.ndarray,
        action_mask: np.ndarray,
        history: Histories | None = None,
        rules: np.ndarray | None = None,
    ) -> "Inputs":
        """Decisions given as arrays, which are not checked."""
        rows = np.arange(len(observation))
        return Inputs(game, observation, action_mask, _Arrays(history, rules), rows)

    def __len__(self) -> int:
        return len(self._rows)

    def take(self, indices: np.ndarray) -> "Inputs":
        """The decisions at these indices, which are in rising order."""
        if len(indices) == len(self):
            return self
        return replace(
            self,
            observation=self.observation[indices],
            action_mask=self.action_mask[indices],
            _rows=self._rows[indices],
            keys=None if self.keys is None else self.keys[indices],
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
        """[n] How many events each history has before its padding; None as for `history`."""
        return None if self._history is None else self._history[1]

    @cached_property
    def _history(self) -> Histories | None:
        return None if self.game.history is None else self._source.history(self._rows)

    @cached_property
    def views(self) -> list[View] | None:
        """Each decision's `View`; None for bare arrays and in imagined worlds."""
        if isinstance(self._source, _Arrays | Worlds):
            return None
        return [self._source.view(row) for row in self._rows.tolist()]


def episode_of(inputs: Inputs, index: int) -> tuple[object, int, int]:
    """What tells one game in progress from another: its batch or table, its row and its number."""
    source, row = inputs._source, int(inputs._rows[index])
    if isinstance(source, Batch):
        return source, row, source.number(row)
    return source.origin if isinstance(source, _OneTable) else source.view(row), 0, 0


class Seats(NamedTuple):
    """Where each of some decisions is made, for an agent that keeps a state for each seat."""

    table: object
    """The table, batch or worlds."""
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
    return Seats(source, np.zeros(1), zeros, source.seats[rows])


def name_move(inputs: Inputs, index: int, move: str) -> None:
    """Tell a batch the move that a decision's action stands for."""
    if isinstance(inputs._source, Batch):
        inputs._source.name_move(int(inputs._rows[index]), move)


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
    view: Callable[[int], View]
    rules: np.ndarray
    seats: np.ndarray

    def rule_inputs(self, rows: np.ndarray) -> np.ndarray:
        return self.rules[rows]

    def history(self, rows: np.ndarray) -> Histories:
        return _histories_of([*map(self.view, rows.tolist())])


@dataclass
class _OneTable:
    table: Table
    origin: Table | View

    def rule_inputs(self, rows: np.ndarray) -> np.ndarray:
        return self.table.game.rule_inputs.of_rules(self.table.rules)[None]

    def history(self, rows: np.ndarray) -> Histories:
        return _histories_of([self.view(0)])

    def view(self, row: int) -> View:
        return self.table.view()


def _histories_of(views: Sequence[View]) -> Histories:
    events = [view.history for view in views]
    lengths = np.array([len(each) for each in events])
    padded = np.zeros((len(views), max(lengths.max(), 1), events[0].shape[1]), np.int8)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.concatenate(events)
    return padded, lengths
