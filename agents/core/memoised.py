"""An agent that is asked only once about each decision."""

import numpy as np

from ...envs.core.inputs import Inputs
from ..agent import Agent


class Memoised(Agent):
    """For a policy that depends on the observation alone, in worlds that often look alike to it."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.name, agent.game, 0)
        self._agent, self._known = agent, dict[bytes, np.ndarray]()

    def policy(self, inputs: Inputs) -> np.ndarray:
        keys, known = list(map(bytes, inputs.observation)), self._known
        if new := {key: index for index, key in enumerate(keys) if key not in known}:
            asked = np.sort(list(new.values()))
            answers = self._agent.policy(inputs.take(asked)).astype(np.float32)
            known.update(zip((keys[index] for index in asked), answers, strict=True))
        return np.array([known[key] for key in keys])

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        return self._agent.soft_policy(inputs)
