"""The networks that score a decision's legal actions, for every game."""

from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from ..envs import Game
from .choices import Choices, describer
from .guide import Guide, GuideShape
from .layers import Block, Scaled

NO_OPTION = -1e9
"""The score in the unused places of a decision. It is finite, so that 0 × it is 0."""


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    kind: Literal["options", "summary", "plain", "table"] = "options"
    width: int = Field(default=128, ge=8, le=4096)
    blocks: int = Field(default=1, ge=0, le=32)
    option_width: int = Field(default=48, ge=8, le=1024)
    option_blocks: int = Field(default=0, ge=0, le=8)
    cutoff: float = Field(default=0.0, ge=0, le=1)
    """An agent drops the actions whose chance is under this share of the likeliest one's."""
    guide: GuideShape | None = None


class Output(NamedTuple):
    scores: Tensor
    """[decisions, most options] By place among the decision's options; `NO_OPTION` beyond them."""
    situation: Tensor
    """[decisions, width] What the trunk made of the observation."""


class Network(nn.Module, ABC):
    def __init__(self, game: Game, shape: Shape) -> None:
        super().__init__()
        self.game, self.shape = game, shape
        self.seen = Scaled(game.observation)
        self.guide = None if shape.guide is None else Guide(game, shape.guide, shape.width)

    @abstractmethod
    def choices(self, observation: np.ndarray, mask: np.ndarray) -> Choices:
        """The decisions in the form that `forward` takes."""

    @abstractmethod
    def score(self, choices: Choices, owner: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Each option's score, and each decision's situation. `owner` is an option's decision."""

    def forward(self, choices: Choices) -> Output:
        counts = np.diff(choices.starts)
        most = int(counts.max())
        decision = np.repeat(np.arange(len(counts)), counts)
        place = np.arange(len(decision)) - choices.starts[decision]
        owner, actions, slots = (
            torch.from_numpy(indices).to(self.seen.scale.device)
            for indices in (decision, choices.actions, decision * most + place)
        )
        scores, situation = self.score(choices, owner, actions)
        table = scores.new_full((len(counts) * most,), NO_OPTION).index_copy(0, slots, scores)
        return Output(table.view(-1, most), situation)


class OptionNetwork(Network):
    """A residual trunk reads the observation; one small head then scores each legal action."""

    def __init__(self, game: Game, shape: Shape) -> None:
        super().__init__(game, shape)
        features, width, narrow = describer(game).layout, shape.width, shape.option_width
        self.described = Scaled(features)
        self.add_readers()
        blocks = (Block(width) for _ in range(shape.blocks))
        self.trunk = nn.Sequential(*blocks, nn.LayerNorm(width))
        self.context = nn.Linear(width, 2 * narrow)
        self.read_features = nn.Linear(features.size, narrow, bias=False)
        self.action_vectors = nn.Parameter(0.1 * torch.randn(game.actions, narrow))
        self.option_layers = nn.ModuleList(
            nn.Linear(narrow, narrow) for _ in range(shape.option_blocks)
        )
        with torch.no_grad():
            self.context.weight[narrow:] *= 0.1  # an untrained policy is nearly uniform

    def add_readers(self) -> None:
        features, width = describer(self.game).layout, self.shape.width
        self.read_observation = nn.Linear(self.game.observation.size, width)
        self.read_options = nn.Linear(features.size, width, bias=False)

    def read(self, choices: Choices, owner: Tensor, features: Tensor) -> Tensor:
        counts = torch.from_numpy(np.diff(choices.starts)).to(owner.device)
        total = features.new_zeros(len(counts), features.shape[1]).index_add_(0, owner, features)
        seen = self.read_observation(self.seen(choices.observation))
        return seen + self.read_options(total / counts[:, None])

    def choices(self, observation: np.ndarray, mask: np.ndarray) -> Choices:
        return describer(self.game)(observation, mask)

    def score(self, choices: Choices, owner: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        features = self.described(choices.features)
        situation = self.trunk(self.read(choices, owner, features))
        # The situation both shifts each option's hidden units and says what each unit is worth.
        shift, worth = (half.contiguous() for half in self.context(situation).chunk(2, 1))
        hidden = self.read_features(features).add_(self.action_vectors.index_select(0, actions))
        hidden = hidden.add_(shift.index_select(0, owner)).relu_()
        for layer in self.option_layers:
            hidden = hidden + layer(hidden).relu_()
        return (hidden * worth.index_select(0, owner)).sum(1), situation


class SummaryNetwork(OptionNetwork):
    """Its trunk reads the game's summary, which is quicker to read and to learn from."""

    def add_readers(self) -> None:
        summary = describer(self.game).summary
        self.summarised = Scaled(summary)
        self.read_summary = nn.Linear(summary.size, self.shape.width)

    def read(self, choices: Choices, owner: Tensor, features: Tensor) -> Tensor:
        return self.read_summary(self.summarised(choices.summary))


class PlainNetwork(Network):
    """`blocks` + 1 hidden layers and a score for every action: Stable-Baselines3's `MlpPolicy`."""

    def __init__(self, game: Game, shape: Shape) -> None:
        super().__init__(game, shape)
        self.trunk = nn.Sequential()
        for inputs in [game.observation.size] + [shape.width] * shape.blocks:
            self.trunk += nn.Sequential(nn.Linear(inputs, shape.width), nn.ReLU())
        self.head: nn.Module = nn.Linear(shape.width, game.actions)

    def choices(self, observation: np.ndarray, mask: np.ndarray) -> Choices:
        return Choices.bare(observation, mask)

    def score(self, choices: Choices, owner: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        situation = self.trunk(self.seen(choices.observation))
        return self.head(situation)[owner, actions], situation
