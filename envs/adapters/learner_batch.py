"""A batch with one learner in each row, whose other seats are played by agents."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..core.batch import Batch, Step
from ..core.turns import choose_actions
from ..kernels.chance import stream_key
from .learner import Seating

Endings = list[tuple[np.ndarray, Step]]
"""Rows whose episodes have ended, with how."""


class LearnerBatch:
    """`on_finished` is called with the rows whose episodes have just been played to the end."""

    def __init__(
        self, batch: Batch, seating: Seating, on_finished: Callable[[np.ndarray], None]
    ) -> None:
        self.batch, self._seating, self._on_finished = batch, seating, on_finished
        self.seats = np.zeros(batch.size, np.int64)
        """The learner's, in each row."""
        self._own_seeds: dict[int, int] = {}
        self._own_numbers = np.full(batch.size, -1)

    def seed_row(self, row: int, seed: int) -> None:
        """From its next `begin`, the row plays episodes 0, 1, … of a seed of its own."""
        self._own_seeds[row], self._own_numbers[row] = seed, -1

    def begin(self, rows: np.ndarray) -> None:
        """Bring these rows to the learner's turn, dealing again where it gets none."""
        while len(rows):
            self._take_seats(rows)
            endings = self._play_to_learner(rows, self.batch.look(rows))
            rows = np.sort(np.concatenate([rows[:0], *(ended for ended, _ in endings)]))

    def begin_given(self, row: int, deal: Mapping[str, Any]) -> None:
        rows = np.array([row])
        self._take_seats(rows)
        seed, number = self._seed(row), int(self._numbers()[row])
        for seat in self._seating.seats_to_try(self.seats[row]):
            self.batch.substitute(row, seed, number, deal)
            self.seats[row] = seat
            if not self._play_to_learner(rows, self.batch.look(rows)):
                return

    def step(self, actions: np.ndarray, rows: np.ndarray) -> Endings:
        """The learner's actions in these rows, and the other seats' until it is to move again."""
        return self._play_to_learner(rows, self.batch.step(actions, rows))

    def _take_seats(self, rows: np.ndarray) -> None:
        for row in self._own_seeds.keys() & rows.tolist():
            self._own_numbers[row] += 1
            self.batch.substitute(row, self._own_seeds[row], int(self._own_numbers[row]))
        self.seats[rows] = [
            self._seating.learner_seat(self._seed(row), number)
            for row, number in zip(rows.tolist(), self._numbers()[rows].tolist(), strict=True)
        ]

    def _seed(self, row: int) -> int:
        return self._own_seeds.get(row, self.batch.seed)

    def _numbers(self) -> np.ndarray:
        """Which of its seed's episodes each row is playing."""
        return np.where(self._own_numbers < 0, self.batch.numbers(), self._own_numbers)

    def _keys(self, rows: np.ndarray) -> np.ndarray | None:
        """Rows with seeds of their own must not share the agents' generators."""
        if not self._own_seeds:
            return None
        numbers, steps = self._numbers(), self.batch.steps()
        labels = {row: f"agents/{numbers[row]}/{steps[row]}" for row in rows.tolist()}
        return np.array([stream_key(label, self._seed(row)) for row, label in labels.items()])

    def _play_to_learner(self, rows: np.ndarray, step: Step) -> Endings:
        batch, players, endings = self.batch, self._seating.players, []
        while True:
            if step.done.any():
                endings.append((rows[step.done], step.select(step.done)))
                self._on_finished(rows[step.done])
            others = ~step.done & (step.seat != self.seats[rows])
            if not others.any():
                return endings
            rows, step = rows[others], step.select(others)
            whose = self._seating.whose(self.seats[rows], step.seat)
            actions = choose_actions(batch, rows, step, players, whose, self._keys(rows))
            step = batch.step(actions, rows)
