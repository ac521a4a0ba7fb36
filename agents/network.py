"""The policy network of every game, and the agent that plays by it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from ..envs import Game
from ..envs.kernels.layout import Layout
from .base import Agent
from .choices import Choices, describer

NO_OPTION = -1e9
"""The score in the unused places of a decision. It is finite, so that 0 × it is 0."""


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    width: int = Field(default=128, ge=8, le=4096)
    blocks: int = Field(default=1, ge=0, le=32)
    option_width: int = Field(default=48, ge=8, le=1024)


class Scaled(nn.Module):
    """Brings a layout's int8 values near the unit range."""

    scale: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        # Training plays single deals, so untrained weights must never see a match's standing.
        scale = layout.each(lambda field: 0 if field.match_only else min(1, 2 / field.high))
        self.register_buffer("scale", torch.tensor(scale, dtype=torch.float32))

    def forward(self, vectors: np.ndarray) -> Tensor:
        return torch.from_numpy(vectors).to(self.scale.device).float().mul_(self.scale)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.outer(self.inner(self.norm(x)).relu_())


class Output(NamedTuple):
    scores: Tensor
    """[decisions, most options] By place among the decision's options; `NO_OPTION` beyond them."""
    situation: Tensor
    """[decisions, width] What the trunk made of the observation."""


class Network(nn.Module):
    """A residual trunk reads the observation; one small head then scores each legal action."""

    def __init__(self, game: Game, shape: Shape) -> None:
        super().__init__()
        self.game, self.shape = game, shape
        features, width, narrow = describer(game).layout, shape.width, shape.option_width
        self.seen, self.described = Scaled(game.observation), Scaled(features)
        self.read_observation = nn.Linear(game.observation.size, width)
        self.read_options = nn.Linear(features.size, width, bias=False)
        self.trunk = nn.Sequential(
            *(Block(width) for _ in range(shape.blocks)), nn.LayerNorm(width)
        )
        self.context = nn.Linear(width, 2 * narrow)
        self.read_features = nn.Linear(features.size, narrow, bias=False)
        self.action_vectors = nn.Parameter(0.1 * torch.randn(game.actions, narrow))
        with torch.no_grad():
            self.context.weight[narrow:] *= 0.1  # an untrained policy is nearly uniform

    def forward(self, choices: Choices) -> Output:
        device = self.action_vectors.device
        counts = np.diff(choices.starts)
        decision = np.repeat(np.arange(len(counts)), counts)
        place = np.arange(len(decision)) - choices.starts[decision]
        owner = torch.from_numpy(decision).to(device)

        features = self.described(choices.features)
        total = features.new_zeros(len(counts), features.shape[1]).index_add_(0, owner, features)
        mean_features = total / torch.from_numpy(counts).to(device)[:, None]
        seen = self.read_observation(self.seen(choices.observation))
        situation = self.trunk(seen + self.read_options(mean_features))

        # The situation both shifts each option's hidden units and says what each unit is worth.
        shift, worth = (half.index_select(0, owner) for half in self.context(situation).chunk(2, 1))
        actions = torch.from_numpy(choices.actions).to(device)
        hidden = self.read_features(features) + self.action_vectors.index_select(0, actions) + shift
        scores = (hidden.relu_() * worth).sum(1)

        most = int(counts.max())
        slots = torch.from_numpy(decision * most + place).to(device)
        table = scores.new_full((len(counts) * most,), NO_OPTION).index_copy(0, slots, scores)
        return Output(table.view(-1, most), situation)


def sample_places(log_chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One place a row, drawn from the rows' distributions."""
    cumulative = np.exp(log_chances, dtype=np.float64).cumsum(axis=1)
    return (cumulative > random.random((len(cumulative), 1)) * cumulative[:, -1:]).argmax(axis=1)


class NetworkAgent(Agent):
    """Samples its policy if `mixed`, and otherwise takes the action that scores highest."""

    def __init__(
        self, name: str, network: Network, rules: Mapping[str, Any], mixed: bool, seed: int | None
    ) -> None:
        super().__init__(name, network.game)
        self.network, self.trained_rules, self.mixed = network, rules, mixed
        self._random = np.random.default_rng(seed)

    def choose(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        actions = mask.argmax(axis=1)
        if (free := np.count_nonzero(mask, axis=1) > 1).any():
            choices, log_chances = self._policy(observation[free], mask[free])
            if self.mixed:
                actions[free] = choices.action_at(sample_places(log_chances, self._random))
            else:
                actions[free] = choices.action_at(log_chances.argmax(axis=1))
        return actions

    def weigh(self, observation: np.ndarray, mask: np.ndarray) -> np.ndarray:
        if not self.mixed or not len(mask):
            return super().weigh(observation, mask)
        choices, log_chances = self._policy(observation, mask)
        used = np.arange(log_chances.shape[1]) < np.diff(choices.starts)[:, None]
        chances = np.zeros(mask.shape)
        chances[mask] = np.exp(log_chances[used])
        return chances / chances.sum(axis=1, keepdims=True)

    @torch.inference_mode()
    def _policy(self, observation: np.ndarray, mask: np.ndarray) -> tuple[Choices, np.ndarray]:
        choices = describer(self.game)(observation, mask)
        return choices, self.network(choices).scores.log_softmax(1).cpu().numpy()
