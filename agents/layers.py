"""The small parts that the networks share."""

import numpy as np
import torch
from torch import Tensor, nn

from ..envs.kernels.layout import Layout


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


def head(width: int, outputs: int) -> nn.Sequential:
    """What follows a first layer of this width."""
    return nn.Sequential(
        nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True), nn.Linear(width, outputs)
    )
