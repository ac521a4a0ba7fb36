"""Critics: each seat's expected return, judged with the hidden cards in view."""

from abc import ABC, abstractmethod

import numpy as np
from torch import Tensor, nn

from ...envs import Game
from .decisions import Decisions
from .devices import in_set_precision, upload
from .features import describer
from .layers import Block, RuleLayer, Scaled, head, padded, rows_of


class Critic(nn.Module, ABC):
    """Judges a position. A subclass writes `from_anchor`."""

    zero_sum = True
    """The seats' values sum to zero, as a game's returns do. A run's own `reward` need not."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game = game

    def forward(self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray) -> Tensor:
        """[games, seats], by seat number."""
        with in_set_precision(next(self.parameters()).device):
            values = self.from_anchor(decisions, embedding, hidden).float()
        return _by_seat(values, _anchors(self.game, hidden), self.zero_sum)

    @abstractmethod
    def from_anchor(
        self, decisions: Decisions, embedding: Tensor | None, hidden: np.ndarray
    ) -> Tensor:
        """[games, seats], counting seats from the hidden state's anchor."""


class NetworkCritic(Critic):
    """The usual critic: a small network over the hidden cards and the rules.

    With `reads_policy` it also takes the model's embedding, and so helps to train the model. If
    the model has no embedding, it takes the observation.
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


class ActionCritic(nn.Module):
    """Judges each legal action, from its features, the hidden cards and the game's hindsight."""

    zero_sum = True

    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        features, hindsight = describer(game).layout, describer(game).hindsight_layout
        self.game = game
        self.hidden = Scaled(game.hidden)
        self.described, self.judged = Scaled(features), Scaled(hindsight)
        self.context = nn.Linear(game.hidden.size, width)
        self.read_features = nn.Linear(features.size, width, bias=False)
        self.read_hindsight = nn.Linear(hindsight.size, width, bias=False)
        self.inner, self.values = nn.Linear(width, width), nn.Linear(width, game.seats, bias=False)
        nn.init.zeros_(self.values.weight)

    def forward(self, decisions: Decisions, hidden: np.ndarray) -> Tensor:
        """[legal, seats], by seat number. Only the differences within a decision mean anything."""
        rows, in_hindsight = decisions.rows, describer(self.game).hindsight(decisions, hidden)
        arrays = hidden, rows, decisions.features, in_hindsight
        unseen, *by_action = upload(self.hidden.scale.device, *arrays)
        owners, features, hindsight = map(padded, by_action)
        with in_set_precision(unseen.device):
            units = self.read_features(self.described(features))
            units = units.add_(self.read_hindsight(self.judged(hindsight)))
            units = units.add_(rows_of(self.context(self.hidden(unseen)), owners)).relu_()
            values = self.values(units + self.inner(units).relu_())[: len(rows)].float()
        return _by_seat(values, _anchors(self.game, hidden)[rows], self.zero_sum)


def _anchors(game: Game, hidden: np.ndarray) -> np.ndarray:
    """[n] The seat from which each hidden state counts the seats."""
    return game.hidden.records(hidden)["anchor"].argmax(axis=1)


def _by_seat(values: Tensor, anchors: np.ndarray, zero_sum: bool) -> Tensor:
    """[n, seats] Values that count seats from each row's anchor, put in order of seat number."""
    values, seats = values - values.mean(1, keepdim=True) if zero_sum else values, values.shape[1]
    offsets = (np.arange(seats) - np.arange(seats)[:, None]) % seats
    return values.gather(1, *upload(values.device, offsets.take(anchors, axis=0)))
