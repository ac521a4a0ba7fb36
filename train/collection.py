"""Self-play: one network moves in every seat of a batch of games."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..agents.choices import Choices
from ..agents.network import Network
from ..envs import Batch
from .config import Config
from .ranks import Ranks

Notes = TypeVar("Notes")


class Position(NamedTuple):
    """One decision in each of some games."""

    seat: np.ndarray
    choices: Choices
    hidden: np.ndarray | None
    """For a critic, when all the games are in step."""


class Turn(NamedTuple, Generic[Notes]):
    position: Position
    places: np.ndarray
    """Of the chosen actions, among their decisions' options."""
    notes: Notes
    """What the learner worked out when it chose."""
    rewards: np.ndarray
    done: np.ndarray
    finals: np.ndarray


Decide = Callable[[Position], tuple[np.ndarray, Notes]]


class SelfPlay:
    """Moves that leave no choice are made by the engine, and never reach the network."""

    def __init__(self, config: Config, ranks: Ranks, network: Network) -> None:
        game, games, seed, rules = config.game, config.games, config.seed, config.rules
        self.batch = Batch(game, games, seed, rules, first=ranks.first_deal, skip_forced=True)
        self.batch.reset()
        self._network = network
        # Compile now, so that the run's clock does not count it.
        self.position()
        self.batch.step([], rows=[])

    def position(self, rows: np.ndarray | None = None) -> Position:
        step = self.batch.look(rows)
        choices = self._network.choices(step.observation, step.action_mask)
        return Position(step.seat, choices, self.batch.hidden() if rows is None else None)

    def turn(self, decide: Decide[Notes], rows: np.ndarray | None = None) -> Turn[Notes]:
        """Make one decision in every game, or in these."""
        position = self.position(rows)
        places, notes = decide(position)
        step = self.batch.step(position.choices.action_at(places), rows)
        finals = self.batch.finals(step.done if rows is None else rows[step.done])
        return Turn(position, places, notes, step.rewards, step.done, finals)
