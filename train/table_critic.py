"""Critics: each seat's expected return, judged with the hidden cards in view."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from ..agents.network import Scaled
from ..agents.table_network import fingerprints, places_in
from ..envs import Game, Rules
from ..envs.tree import all_positions
from .collection import Position


class Critic(nn.Module, ABC):
    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game = game

    def forward(self, situation: Tensor, position: Position) -> Tensor:
        """[games, seats], by seat number."""
        assert position.hidden is not None
        values = self.from_anchor(situation, position.choices.observation, position.hidden)
        values = values - values.mean(1, keepdim=True)  # returns sum to zero
        seats = values.shape[1]
        anchors = self.game.hidden.records(position.hidden)["anchor"].argmax(axis=1)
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
        self.values = nn.Sequential(
            nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True), nn.Linear(width, game.seats)
        )

    def from_anchor(self, situation: Tensor, observation: np.ndarray, hidden: np.ndarray) -> Tensor:
        units = self.read_hidden(self.hidden(hidden))
        if self.read_situation is not None:
            units = units + self.read_situation(situation)
        return self.values(units)


class TableCritic(Critic):
    """For a table policy: a value for every position."""

    keys: Tensor

    def __init__(self, game: Game, rules: Rules) -> None:
        super().__init__(game)
        # Values are counted from the anchor, so which seat that is makes no difference.
        self._matters = game.hidden.each(lambda field: field.name != "anchor").astype(np.int8)
        observation, _, hidden = all_positions(game, rules)
        keys = torch.from_numpy(np.unique(self._keys(observation, hidden)))
        self.register_buffer("keys", keys, persistent=False)
        self.values = nn.Parameter(torch.zeros(len(keys), game.seats))

    def _keys(self, observation: np.ndarray, hidden: np.ndarray) -> np.ndarray:
        return fingerprints(observation, 0) ^ fingerprints(hidden * self._matters, 1)

    def from_anchor(self, situation: Tensor, observation: np.ndarray, hidden: np.ndarray) -> Tensor:
        places = places_in(self.keys, self._keys(observation, hidden))
        return self.values.index_select(0, torch.from_numpy(places).to(self.values.device))
