"""An agent that hands each decision to one of several others."""

from abc import ABC, abstractmethod

import numpy as np

from ..envs.inputs import Inputs
from .base import Agent


class Delegating(Agent, ABC):
    @abstractmethod
    def shares(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        """Who makes the decisions at which places. None has an empty share."""

    def policy(self, inputs: Inputs) -> np.ndarray:
        return self._gathered("policy", inputs, np.zeros(inputs.action_mask.shape))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        return self._gathered("soft_policy", inputs, np.zeros(inputs.action_mask.shape))

    def sample(self, inputs: Inputs) -> np.ndarray:
        return self._gathered("sample", inputs, np.zeros(len(inputs), np.int64))

    def _gathered(self, method: str, inputs: Inputs, answers: np.ndarray) -> np.ndarray:
        for agent, places in self.shares(inputs):
            answers[places] = getattr(agent, method)(inputs.take(places))
        return answers
