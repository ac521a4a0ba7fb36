"""Critics: each seat's expected return, judged with the hidden cards in view."""

from abc import ABC, abstractmethod

import numpy as np
from torch import Tensor, nn

from ...envs import Game
from .decisions import Decisions
from .devices import in_set_precision, upload
from .layers import Block, RuleLayer, Scaled, head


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
        self,
        game: Game,
        width: int,
        reads_policy: bool,
        embedding_width: int | None,
        blocks: int = 0,
    ) -> None:
        super().__init__(game)
        self.hidden, self.seen = Scaled(game.hidden), Scaled(game.observation, stored=False)
        self.read_hidden = nn.Linear(game.hidden.size, width)
        self.read_rules = RuleLayer(game, width)
        size = embedding_width or game.observation.size
        # It reads the embedding; stored weights fix the name.
        self.read_situation = nn.Linear(size, width, bias=False) if reads_policy else None
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))
        self.values = head(width, game.seats)

    def from_anchor(
        self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray
    ) -> Tensor:
        device = self.hidden.scale.device
        unseen, rules = upload(device, hidden, decisions.rules)
        units = self.read_rules.added_to(self.read_hidden(self.hidden(unseen)), rules)
        if self.read_situation is not None:
            if embedding is None:
                embedding = self.seen(*upload(device, decisions.observation))
            units = units + self.read_situation(embedding)
        return self.values(self.blocks(units))
