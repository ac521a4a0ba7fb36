"""The critic for a table policy."""

import numpy as np
import torch
from torch import Tensor, nn

from ..agents.critic import Critic
from ..agents.table_network import fingerprints, places_in
from ..envs import Game, Rules
from ..envs.tree import all_positions


class TableCritic(Critic):
    """A value for every position."""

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
