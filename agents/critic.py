"""Critics: each seat's expected return, judged with the hidden cards in view."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from ..envs import Game
from .layers import Scaled, head


class Critic(nn.Module, ABC):
    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game = game

    def forward(self, situation: Tensor, observation: np.ndarray, hidden: np.ndarray) -> Tensor:
        """[games, seats], by seat number."""
        values = self.from_anchor(situation, observation, hidden)
        values = values - values.mean(1, keepdim=True)  # returns sum to zero
        seats = values.shape[1]
        anchors = self.game.hidden.records(hidden)["anchor"].argmax(axis=1)
        offsets = (np.arange(seats) - anchors[:, None]) % seats
        return values.gather(1, torch.from_numpy(offsets).to(values.device))

    @abstractmethod
    def from_anchor(self, situation: Tensor, observation: np.ndarray, hidden: np.ndarray) -> Tensor:
        """[games, seats], counting seats from the hidden state's anchor."""


class NetworkCritic(Critic):
    """With a `policy_width` it also takes the policy's situation, and so helps to train it."""

    def __init__(self, game: Game, policy_width: int, width: int) -> None:
        super().__init__(game)
        self.hidden = Scaled(game.hidden)
        self.read_hidden = nn.Linear(game.hidden.size, width)
        self.read_situation = nn.Linear(policy_width, width, bias=False) if policy_width else None
        self.values = head(width, game.seats)

    def from_anchor(self, situation: Tensor, observation: np.ndarray, hidden: np.ndarray) -> Tensor:
        units = self.read_hidden(self.hidden(hidden))
        if self.read_situation is not None:
            units = units + self.read_situation(situation)
        return self.values(units)
