"""The agent that plays by a network."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from .base import Agent
from .choices import Choices
from .network import Network


def sample_places(chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One place a row, drawn from the rows' distributions."""
    cumulative = chances.cumsum(axis=1, dtype=np.float64)
    return (cumulative > random.random((len(cumulative), 1)) * cumulative[:, -1:]).argmax(axis=1)


class NetworkAgent(Agent):
    """Samples its policy if `mixed`, and otherwise takes the action that scores highest."""

    def __init__(
        self, name: str, network: Network, rules: Mapping[str, Any], mixed: bool, seed: int | None
    ) -> None:
        super().__init__(name, network.game, seed)
        self.network, self.trained_rules, self.mixed = network, rules, mixed

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        actions = mask.argmax(axis=1)
        if (free := np.count_nonzero(mask, axis=1) > 1).any():
            choices, by_place = self._policy(observation[free], mask[free])
            if self.mixed:
                actions[free] = choices.action_at(sample_places(by_place, self.random))
            else:
                actions[free] = choices.action_at(by_place.argmax(axis=1))
        return actions

    def weigh(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        if not self.mixed or not len(mask):
            return super().weigh(observation, mask)
        choices, by_place = self._policy(observation, mask)
        used = np.arange(by_place.shape[1]) < np.diff(choices.starts)[:, None]
        chances = np.zeros(mask.shape)
        chances[mask] = by_place[used]
        return chances / chances.sum(axis=1, keepdims=True)

    @torch.inference_mode()
    def _policy(self, observation: np.ndarray, mask: np.ndarray) -> tuple[Choices, np.ndarray]:
        choices = self.network.choices(observation, mask)
        chances = self.network(choices).scores.softmax(1).cpu().numpy()
        # Training keeps bad moves in play to learn the replies. The agent need not make them.
        least = self.network.shape.cutoff * chances.max(axis=1, keepdims=True)
        return choices, np.where(chances < least, 0, chances)
