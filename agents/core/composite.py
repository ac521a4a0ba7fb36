"""Agents that hand each decision to one of several others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from ...envs.core.inputs import Inputs, seats_of
from ..agent import Agent


class CompositeAgent(Agent, ABC):
    """A subclass says, in `assign`, which agent makes which decisions."""

    @abstractmethod
    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        """Each agent that has decisions to make, with their indices in rising order."""

    def policy(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(inputs.action_mask.shape)
        return self._gathered(lambda agent, own: agent.policy(own), inputs, blank)

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(inputs.action_mask.shape)
        return self._gathered(lambda agent, own: agent.soft_policy(own), inputs, blank)

    def sample(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(len(inputs), np.int64)
        return self._gathered(lambda agent, own: agent.sample(own), inputs, blank)

    def _gathered(
        self, ask: Callable[[Agent, Inputs], np.ndarray], inputs: Inputs, answers: np.ndarray
    ) -> np.ndarray:
        for agent, indices in self.assign(inputs):
            answers[indices] = ask(agent, inputs.take(indices))
        return answers


class BySeat(CompositeAgent):
    """An agent for each seat, as one. It plays where there are seats: not on bare arrays."""

    def __init__(self, agents: Sequence[Agent]) -> None:
        super().__init__(" or ".join(dict.fromkeys(each.name for each in agents)), agents[0].game)
        self._seats = {agent: np.array([each is agent for each in agents]) for agent in agents}

    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        at = seats_of(inputs)
        assert at is not None
        turns = [(agent, np.flatnonzero(own[at.seats])) for agent, own in self._seats.items()]
        return [(agent, indices) for agent, indices in turns if len(indices)]
