"""The small parts that the networks share."""

import numpy as np
import torch
from torch import Tensor, nn

from ..envs import Game
from ..envs.kernels.layout import Layout


class Scaled(nn.Module):
    """Brings a layout's int8 values near the unit range."""

    scale: Tensor

    def __init__(self, layout: Layout, stored: bool = True) -> None:
        super().__init__()
        # Training plays single deals, so untrained weights must never see a match's standing.
        scale = layout.each(lambda field: 0 if field.match_only else min(1, 2 / field.high))
        self.register_buffer("scale", torch.tensor(scale, dtype=torch.float32), persistent=stored)

    def forward(self, vectors: Tensor) -> Tensor:
        """Later columns, of features that are newer than the weights, are left out."""
        return vectors[..., : len(self.scale)].float().mul_(self.scale)


class RuleLayer(nn.Module):
    """A linear layer for `inputs.rules`, which `start_from` can widen for a later option.

    It reads how the rules differ from those that it was first trained under, and starts at zero.
    So an option that training never varied changes nothing.
    """

    usual: Tensor

    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        self.size = game.rule_inputs.size
        if self.size:
            self.weight = nn.Parameter(torch.zeros(self.size, width))
            self.register_buffer("usual", torch.zeros(self.size))

    def forward(self, rules: Tensor) -> Tensor | float:
        return (rules - self.usual) @ self.weight if self.size else 0.0

    def added_to(self, units: Tensor, rules: Tensor) -> Tensor:
        return units.addmm(rules - self.usual, self.weight) if self.size else units


def set_usual_rules(module: nn.Module, rules: np.ndarray) -> None:
    for layer in module.modules():
        if isinstance(layer, RuleLayer) and layer.size:
            layer.usual.copy_(torch.from_numpy(rules))


class Block(nn.Module):
    """A residual block."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.outer(self.inner(self.norm(x)).relu_())


def head(width: int, outputs: int) -> nn.Sequential:
    """What follows a first layer of this width."""
    return nn.Sequential(
        nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True), nn.Linear(width, outputs)
    )
