"""Self-play: one policy moves in every seat of a batch of games."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..agents.choices import Choices, describer
from ..envs import Batch
from .config import Config

Notes = TypeVar("Notes")


class Position(NamedTuple):
    """One decision in each game."""

    seat: np.ndarray
    choices: Choices
    hidden: np.ndarray


class Turn(NamedTuple, Generic[Notes]):
    position: Position
    places: np.ndarray
    """Of the chosen actions, among their decisions' options."""
    notes: Notes
    """What the learner worked out when it chose."""
    rewards: np.ndarray
    done: np.ndarray


class SelfPlay:
    def __init__(self, config: Config) -> None:
        self.batch = Batch(config.game, config.games, config.seed, config.rules, skip_forced=True)
        self._step = self.batch.reset()
        self._finals: list[np.ndarray] = []

    def position(self) -> Position:
        choices = describer(self.batch.game)(self._step.observation, self._step.action_mask)
        return Position(self._step.seat, choices, self.batch.hidden())

    def warm_up(self) -> None:
        """Compile what `collect` needs, so that the run's clock does not count it."""
        self.position()
        spare = Batch(self.batch.game.name, 1, 0, self.batch.rules)
        spare.reset()
        spare.step(spare.sample())

    def collect(
        self, steps: int, decide: Callable[[Position], tuple[np.ndarray, Notes]]
    ) -> list[Turn[Notes]]:
        turns = []
        for _ in range(steps):
            position = self.position()
            places, notes = decide(position)
            self._step = self.batch.step(position.choices.action_at(places))
            turns.append(Turn(position, places, notes, self._step.rewards, self._step.done))
            self._finals.append(self.batch.finals(self._step.done))
        return turns

    def take_statistics(self) -> dict[str, float]:
        """The means of the game's statistics over the deals finished since the last call."""
        game = self.batch.game
        finals = np.frombuffer(b"".join(rows.tobytes() for rows in self._finals), game.row)
        self._finals = []
        samples = game.statistics(finals)
        return {name: float(each.mean()) if each.size else np.nan for name, each in samples.items()}

    def restore(self, position: dict[str, np.ndarray]) -> None:
        self._step = self.batch.restore(**position)
