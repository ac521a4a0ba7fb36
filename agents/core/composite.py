"""An agent that hands each decision to one of several others."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ...envs.core.inputs import Inputs
from ..agent import Agent


class CompositeAgent(Agent, ABC):
    @abstractmethod
    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        """Who makes the decisions at which places. None has an empty share."""

    def policy(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(inputs.action_mask.shape)
        return self._gathered(lambda agent, share: agent.policy(share), inputs, blank)

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(inputs.action_mask.shape)
        return self._gathered(lambda agent, share: agent.soft_policy(share), inputs, blank)

    def sample(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(len(inputs), np.int64)
        return self._gathered(lambda agent, share: agent.sample(share), inputs, blank)

    def _gathered(
        self, ask: Callable[[Agent, Inputs], np.ndarray], inputs: Inputs, answers: np.ndarray
    ) -> np.ndarray:
        for agent, places in self.assign(inputs):
            answers[places] = ask(agent, inputs.take(places))
        return answers
