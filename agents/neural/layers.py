"""The small parts that the networks share."""

import numpy as np
import torch
from torch import Tensor, nn

from ...envs import Game
from ...envs.kernels.layout import Layout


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


def usual_size(rows: int) -> int:
    """One of a few sizes, at most 6% larger. On a CPU, torch sets a product up anew for each
    size that it meets, which can take as long as the product, and holds up other threads."""
    unit = 1 << max(rows.bit_length() - 5, 0)
    return rows if rows < 256 else -(-rows // unit) * unit


def padded(tensor: Tensor) -> Tensor:
    """With rows of zeros, up to the `usual_size`."""
    missing = usual_size(len(tensor)) - len(tensor)
    return torch.cat([tensor, tensor.new_zeros(missing, *tensor.shape[1:])]) if missing else tensor


def rows_of(table: Tensor, rows: Tensor) -> Tensor:
    """Each device has its own quickest way to sum the gradients of a row that is taken often."""
    return table.index_select(0, rows) if table.is_cpu else nn.functional.embedding(rows, table)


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
        return 0.0 if self._are_usual(rules) else (rules - self.usual) @ self.weight

    def added_to(self, units: Tensor, rules: Tensor) -> Tensor:
        return units if self._are_usual(rules) else units.addmm(rules - self.usual, self.weight)

    def _are_usual(self, rules: Tensor) -> bool:
        """Most runs have one set of rules, and can skip the product. A GPU is not asked."""
        return not self.size or (rules.is_cpu and bool((rules.numpy() == self.usual.numpy()).all()))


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
