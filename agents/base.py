"""What every agent can do. It all derives from one method, `policy`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..envs import Game, InputError, Table
from ..envs.inputs import Inputs, View
from .chance import places_at, uniforms
from .checks import asked_actions, asked_probabilities, checked_inputs


class Agent:
    """Is given only what its seat knows, so it cannot use a hidden card."""

    trained_rules: Mapping[str, Any] | None = None
    needs_views = False
    """It searches, or thinks in whole moves, and so cannot act on arrays alone."""

    def __init__(self, name: str, game: Game, seed: int | None = None) -> None:
        self.name, self.game = name, game
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self.random = np.random.default_rng(seed)

    def policy(self, inputs: Inputs) -> np.ndarray:
        """[n, actions] The probability of each action in each decision.

        A subclass that needs only observations and masks may define `weigh` or `choose` instead.
        """
        if self.defines("weigh"):
            return asked_probabilities(self.name, self.weigh, inputs)
        if self.defines("choose"):
            return one_hot(self.game, asked_actions(self.name, self.choose, inputs))
        raise InputError(f"{self.name} must define policy, weigh or choose")

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        """As `policy`, but a network gives all its probabilities, and not only those it plays."""
        return self.policy(inputs)

    def sample(self, inputs: Inputs) -> np.ndarray:
        """One action for each decision. Subclasses override it only to be quicker."""
        if self.defines("probabilities"):
            chances = asked_probabilities(self.name, self.probabilities, inputs)
        elif self.defines("choose"):
            return asked_actions(self.name, self.choose, inputs)
        else:
            chances = self.policy(inputs)
        return places_at(chances, uniforms(inputs, self.random))

    def act(
        self, observation: Any, action_mask: Any, history: Any = None, rules: Any = None
    ) -> np.ndarray:
        """A batch of actions for a batch of observations, or one action for one."""
        inputs = checked_inputs(self.name, self.game, observation, action_mask, history, rules)
        actions = self.sample(inputs)
        return actions[0] if np.ndim(observation) == 1 else actions

    def probabilities(
        self,
        observation: Any,
        action_mask: Any,
        history: Any = None,
        rules: Any = None,
        *,
        soft: bool = False,
    ) -> np.ndarray:
        """The chance that `act` takes each action; with `soft`, a network's whole policy."""
        inputs = checked_inputs(self.name, self.game, observation, action_mask, history, rules)
        chances = self.soft_policy(inputs) if soft else self.policy(inputs)
        return chances[0] if np.ndim(observation) == 1 else chances

    def move(self, table: Table) -> str:
        """A whole move in notation for the seat to move. The table is unchanged."""
        if table.game is not self.game:
            raise InputError(f"{self.name} plays {self.game.name}, not {table.game.name}")
        if table.over:
            raise InputError("the game is over, so there is no move to make")
        trial, move = table.copy(), None
        while move is None:
            move = trial.step(self.sample(Inputs.of_table(trial))[0])
        return move

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """One action a row, for a subclass to define."""
        return places_at(self.weigh(observation, mask), self.random.random(len(mask)))

    def weigh(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """The chance of each action, for a subclass to define."""
        if self.defines("choose"):
            return one_hot(self.game, self.choose(observation, mask))
        return self.policy(Inputs.of_arrays(self.game, observation, mask))

    def defines(self, method: str) -> bool:
        """Whether this agent has its own version of one of `Agent`'s methods."""
        return getattr(getattr(self, method), "__func__", None) is not getattr(Agent, method)

    def __repr__(self) -> str:
        return f"<Agent {self.name} for {self.game.name}>"


def one_hot(game: Game, actions: np.ndarray) -> np.ndarray:
    """The policy that is sure of these actions."""
    return (np.arange(game.actions) == np.asarray(actions)[:, None]).astype(np.float64)


def views_for(agent: Agent, inputs: Inputs) -> list[View]:
    if inputs.views is None:
        raise InputError(f"{agent.name} needs a table or a view, not arrays: call its move(view)")
    return inputs.views
