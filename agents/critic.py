"""Critics: each seat's expected return, judged with the hidden cards in view."""

from abc import ABC, abstractmethod

import numpy as np
from torch import Tensor, nn

from ..envs import Game
from .decisions import Decisions
from .devices import in_set_precision, upload
from .layers import RuleLayer, Scaled, head


def by_seat(values: Tensor, anchors: np.ndarray) -> Tensor:
    """[n, seats] Values that count seats from each row's anchor, put in order of seat number."""
    values, seats = values - values.mean(1, keepdim=True), values.shape[1]  # returns sum to zero
    offsets = (np.arange(seats) - np.arange(seats)[:, None]) % seats
    return values.gather(1, *upload(values.device, offsets.take(anchors, axis=0)))


class Critic(nn.Module, ABC):
    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game = game

    def forward(self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray) -> Tensor:
        """[games, seats], by seat number."""
        with in_set_precision(next(self.parameters()).device):
            values = self.from_anchor(decisions, embedding, hidden).float()
        return by_seat(values, self.game.hidden.records(hidden)["anchor"].argmax(axis=1))

    @abstractmethod
    def from_anchor(
        self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray
    ) -> Tensor:
        """[games, seats], counting seats from the hidden state's anchor."""


class NetworkCritic(Critic):
    """With `reads_policy` it also takes the model's embedding, and so helps to train it.

    If the model has no embedding, it takes the observation.
    """

    def __init__(
        self, game: Game, width: int, reads_policy: bool, embedding_width: int | None
    ) -> None:
        super().__init__(game)
        self.hidden, self.seen = Scaled(game.hidden), Scaled(game.observation, stored=False)
        self.read_hidden = nn.Linear(game.hidden.size, width)
        self.read_rules = RuleLayer(game, width)
        size = embedding_width or game.observation.size
        # It reads the embedding; stored weights fix the name.
        self.read_situation = nn.Linear(size, width, bias=False) if reads_policy else None
        self.values = head(width, game.seats)

    def from_anchor(
        self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray
    ) -> Tensor:
        arrays = hidden, decisions.rules, decisions.observation
        unseen, rules, observation = upload(self.hidden.scale.device, *arrays)
        units = self.read_rules.added_to(self.read_hidden(self.hidden(unseen)), rules)
        if self.read_situation is not None:
            known = self.seen(observation) if embedding is None else embedding
            units = units + self.read_situation(known)
        return self.values(units)
