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
        """Floats. Columns past the layout's end, features newer than the weights, are dropped."""
        return vectors[..., : len(self.scale)].float().mul_(self.scale)


def usual_size(rows: int) -> int:
    """The number of rows, rounded up by at most 6% to one of a few sizes.

    On a CPU, torch sets a product up anew for each size that it meets. That can take as long as
    the product itself, and holds up other threads.
    """
    unit = 1 << max(rows.bit_length() - 5, 0)
    return rows if rows < 256 else -(-rows // unit) * unit


def padded(tensor: Tensor) -> Tensor:
    """The tensor with rows of zeros added, up to the `usual_size`."""
    missing = usual_size(len(tensor)) - len(tensor)
    return torch.cat([tensor, tensor.new_zeros(missing, *tensor.shape[1:])]) if missing else tensor


def rows_of(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`, in the way whose gradient is quickest on the table's device."""
    return table.index_select(0, rows) if table.is_cpu else nn.functional.embedding(rows, table)


class RuleLayer(nn.Module):
    """A linear layer from `inputs.rules` to `width` units. Add its output to a layer that wide.

    It reads how the rules differ from those that it was first trained under, and starts at zero,
    so an option that training never varied changes nothing. When the game gains an option,
    `start_from` can add a row for it.
    """

    usual: Tensor
    """The rule inputs that it was first trained under."""

    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        self.size = game.rule_inputs.size
        if self.size:
            self.weight = nn.Parameter(torch.zeros(self.size, width))
            self.register_buffer("usual", torch.zeros(self.size))

    def forward(self, rules: Tensor) -> Tensor | float:
        """[n, width], or 0.0 where no row's rules differ from the usual ones."""
        return 0.0 if self._are_usual(rules) else (rules - self.usual) @ self.weight

    def added_to(self, units: Tensor, rules: Tensor) -> Tensor:
        """`units + self(rules)`, in one product."""
        return units if self._are_usual(rules) else units.addmm(rules - self.usual, self.weight)

    def _are_usual(self, rules: Tensor) -> bool:
        """Whether the product can be skipped. On a GPU, finding out would cost more than it."""
        return not self.size or (rules.is_cpu and bool((rules.numpy() == self.usual.numpy()).all()))


def set_usual_rules(module: nn.Module, rules: np.ndarray) -> None:
    """Tell each `RuleLayer` in a new module the rule inputs that it will be trained under."""
    for layer in module.modules():
        if isinstance(layer, RuleLayer) and layer.size:
            layer.usual.copy_(torch.from_numpy(rules))


class Block(nn.Module):
    """A residual block from `width` units to as many: a layer norm and two linear layers."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        """[…, width] to […, width]."""
        return x + self.outer(self.inner(self.norm(x)).relu_())


def head(width: int, outputs: int) -> nn.Sequential:
    """A ReLU, a hidden layer and an output layer, to follow a first layer of this width."""
    return nn.Sequential(
        nn.ReLU(True), nn.Linear(width, width), nn.ReLU(True), nn.Linear(width, outputs)
    )
