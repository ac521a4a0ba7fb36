"""The agent that plays by a network."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from .base import Agent, sample_places
from .choices import Choices
from .network import Network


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
            choices, chances = self.by_place(observation[free], mask[free])
            places = sample_places(chances, self.random) if self.mixed else chances.argmax(axis=1)
            actions[free] = choices.action_at(places)
        return actions

    def weigh(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return self.as_played(self.preferences(observation, mask))

    def preferences(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        chances = np.zeros(mask.shape)
        if len(mask):
            choices, by_place = self._policy(observation, mask)
            chances[mask] = by_place[
                np.arange(by_place.shape[1]) < np.diff(choices.starts)[:, None]
            ]
        return chances / chances.sum(axis=1, keepdims=True)

    def by_place(self, observation: np.ndarray, mask: np.ndarray) -> tuple[Choices, np.ndarray]:
        """The decisions, and the chance of playing each of their options."""
        choices, chances = self._policy(observation, mask)
        return choices, self.as_played(chances)

    def as_played(self, chances: np.ndarray) -> np.ndarray:
        """Training keeps bad moves in play to learn the replies. The agent need not make them."""
        if not self.mixed:
            return (np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None]).astype(float)
        least = self.network.shape.cutoff * chances.max(axis=1, keepdims=True, initial=0)
        kept = np.where(chances < least, 0, chances)
        return kept / kept.sum(axis=1, keepdims=True)

    @torch.inference_mode()
    def _policy(self, observation: np.ndarray, mask: np.ndarray) -> tuple[Choices, np.ndarray]:
        choices = self.network.choices(observation, mask)
        return choices, self.network(choices).scores.softmax(1).cpu().numpy()
