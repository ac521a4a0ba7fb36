"""What every agent can do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..envs import Game, InputError, Table, Viewpoint


class Agent(ABC):
    """Is given only what its seat knows, so it cannot use a hidden card."""

    trained_rules: Mapping[str, Any] | None = None
    searches = False
    """It needs viewpoints, to imagine the hidden cards, and cannot act on observations alone."""

    def __init__(self, name: str, game: Game, seed: int | None = None) -> None:
        self.name, self.game = name, game
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self.random = np.random.default_rng(seed)

    @abstractmethod
    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """One action a row, for input that is already checked."""

    def weigh(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """The chance of each action, for input that is already checked."""
        return np.eye(self.game.actions)[self.choose(observation, mask)]

    def preferences(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """As `weigh`, but a network that always takes its best action gives its whole policy."""
        return self.weigh(observation, mask)

    def decide(self, viewpoints: Sequence[Viewpoint]) -> np.ndarray:
        """One action for each viewpoint."""
        return self.choose(*stacked(viewpoints))

    def consider(self, viewpoints: Sequence[Viewpoint]) -> np.ndarray:
        """The `preferences` of each viewpoint."""
        return self.preferences(*stacked(viewpoints))

    def act(self, observation: Any, action_mask: Any) -> np.ndarray:
        """A batch of actions for a batch of observations, or one action for one."""
        actions = self.choose(*self._checked(observation, action_mask))
        return actions[0] if np.ndim(observation) == 1 else actions

    def probabilities(self, observation: Any, action_mask: Any) -> np.ndarray:
        """The chance that `act` takes each action, in the shape of the mask."""
        chances = self.weigh(*self._checked(observation, action_mask))
        return chances[0] if np.ndim(observation) == 1 else chances

    def move(self, table: Table) -> str:
        """A whole move in notation for the seat to move. The table is unchanged."""
        if table.game is not self.game:
            raise InputError(f"{self.name} plays {self.game.name}, not {table.game.name}")
        if table.over:
            raise InputError("the game is over, so there is no move to make")
        trial, move = table.copy(), None
        while move is None:
            move = trial.step(self.decide([trial.viewpoint()])[0])
        return move

    def _checked(self, observation: Any, action_mask: Any) -> tuple[np.ndarray, np.ndarray]:
        game, seen, mask = self.game, np.atleast_2d(observation), np.atleast_2d(action_mask)
        layout, rows = game.observation, len(seen)
        if seen.shape != (rows, layout.size) or mask.shape != (rows, game.actions):
            raise InputError(
                f"{game.name} has observations of {layout.size} and masks of {game.actions} "
                f"numbers a row, but {self.name} was given shapes {seen.shape} and {mask.shape}"
            )
        if seen.dtype.kind not in "iuf" or not ((layout.low <= seen) & (seen <= layout.high)).all():
            raise InputError(f"{self.name} was given values that no {game.name} observation has")
        mask = np.ascontiguousarray(mask, np.bool_)
        if not (has_action := mask.any(axis=1)).all():
            raise InputError(f"row {has_action.argmin()} has no legal action: it is not to move")
        return np.ascontiguousarray(seen, np.int8), mask

    def __repr__(self) -> str:
        return f"<Agent {self.name} for {self.game.name}>"


class SearchingAgent(Agent):
    """Imagines how the hidden cards may lie, and tries its actions there."""

    searches = True

    @abstractmethod
    def consider(self, viewpoints: Sequence[Viewpoint]) -> np.ndarray: ...

    def decide(self, viewpoints: Sequence[Viewpoint]) -> np.ndarray:
        return self.consider(viewpoints).argmax(axis=1)

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        raise InputError(f"{self.name} searches, so it needs a table: call its move(table)")

    def fresh_key(self) -> int:
        return int(self.random.integers(2**63))


def stacked(viewpoints: Sequence[Viewpoint]) -> tuple[np.ndarray, np.ndarray]:
    """Their observations and masks."""
    observations = np.stack([each.observation for each in viewpoints])
    return observations, np.stack([each.action_mask for each in viewpoints])


def sample_places(chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One place a row, drawn from the rows' distributions."""
    return places_at(chances, random.random(len(chances)))


def places_at(chances: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """The place in each row's distribution that a number from 0 to 1 falls on."""
    cumulative = chances.cumsum(axis=1, dtype=np.float64)
    return (cumulative > uniform[:, None] * cumulative[:, -1:]).argmax(axis=1)
