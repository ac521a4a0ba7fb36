"""The agent that plays at random."""

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Inputs
from ..agent import Agent
from ..core.randomness import uniforms


class RandomAgent(Agent):
    """Takes each legal action equally often."""

    def __init__(self, game: Game, seed: int | None) -> None:
        super().__init__("random", game, seed)

    def policy(self, inputs: Inputs) -> np.ndarray:
        return inputs.action_mask / inputs.action_mask.sum(axis=1, keepdims=True)

    def sample(self, inputs: Inputs) -> np.ndarray:
        counts = np.count_nonzero(inputs.action_mask, axis=1)
        if inputs.keys is None:
            choices = self.random.integers(counts)
        else:
            choices = (uniforms(inputs, self.random) * counts).astype(np.int64)
        legal = np.flatnonzero(inputs.action_mask)
        return legal[np.cumsum(counts) - counts + choices] % self.game.actions
