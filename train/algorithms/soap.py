"""SOAP (Vyas et al. 2024): Adam, run along the principal axes of each matrix's gradients.

Card counts are strongly correlated, so plain Adam learns a few directions and crawls in the rest.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM, SECOND_MOMENT, COVARIANCE = 0.9, 0.99, 0.99
WEIGHT_DECAY = 0.02
STEPS_BETWEEN_AXES = 64
"""Finding the axes is slow, and they change slowly. Early on they are found more often."""
NARROWEST = 8
"""A narrower layer has too few axes to gain, and is left to Adam."""


def hidden_matrices(module: nn.Module) -> list[Tensor]:
    """Those that learn, each once even if layers share it."""
    weights = {
        id(each.weight): each.weight for each in module.modules() if isinstance(each, nn.Linear)
    }
    learning = (each for each in module.parameters() if each.requires_grad and id(each) in weights)
    return [each for each in learning if min(each.shape) >= NARROWEST]


class Soap(torch.optim.Optimizer):
    """Call `find_axes` between updates: on a GPU, later steps leave that wait to it."""

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self._due: set[Tensor] = set()

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for matrix in self.param_groups[0]["params"]:
            if matrix.grad is not None and not self.state[matrix]:
                self.state[matrix] = _first_state(matrix)
            self._move(matrix)

    def find_axes(self) -> None:
        for matrix in self._due:
            _turn_axes(self.state[matrix])
        self._due.clear()

    def _move(self, matrix: Tensor) -> None:
        if matrix.grad is None:  # the loss did not use it
            return
        state, rate = self.state[matrix], self.param_groups[0]["lr"]
        step = state["step"].add_(1).numpy().item()
        state["row_covariance"].lerp_(matrix.grad @ matrix.grad.T, 1 - COVARIANCE)
        state["column_covariance"].lerp_(matrix.grad.T @ matrix.grad, 1 - COVARIANCE)
        if step % STEPS_BETWEEN_AXES == 0 or step.bit_count() == 1:
            # The first axes cannot wait: steps without them undo much of what a network knows.
            if matrix.is_cpu or step < STEPS_BETWEEN_AXES:
                _turn_axes(state)
            else:
                self._due.add(matrix)
        direction = _direction(state, matrix.grad, step)
        matrix.mul_(1 - rate * WEIGHT_DECAY).sub_(direction, alpha=rate)


def _first_state(matrix: Tensor) -> dict[str, Tensor]:
    state = {"step": torch.tensor(0)}
    state |= {name: torch.zeros_like(matrix) for name in ("mean", "square")}
    for side, size in zip(("row", "column"), matrix.shape, strict=True):
        state[f"{side}_covariance"] = matrix.new_zeros(size, size)
        state[f"{side}_axes"] = torch.eye(size, device=matrix.device)
    return state


def _direction(state: dict[str, Tensor], gradient: Tensor, step: int) -> Tensor:
    rows, columns = state["row_axes"], state["column_axes"]
    turned = rows.T @ gradient @ columns
    mean = state["mean"].lerp_(turned, 1 - MOMENTUM)
    square = state["square"].lerp_(turned.square_(), 1 - SECOND_MOMENT)
    unbias = math.sqrt(1 - SECOND_MOMENT**step) / (1 - MOMENTUM**step)
    # Directions in which there is no gradient but rounding must not be blown up.
    floor = 1e-3 * square.mean().sqrt() + 1e-20
    return rows @ (mean / square.sqrt().add_(floor)).mul_(unbias) @ columns.T


def _turn_axes(state: dict[str, Tensor]) -> None:
    """Find the axes again, and carry the moments over to them."""
    turns = []
    for side in ("row", "column"):
        covariance = state[f"{side}_covariance"]
        scaled = covariance / (covariance.diagonal().mean() + 1e-30)
        scaled = scaled.nan_to_num(0, 0, 0)  # a run that has diverged says so as its update ends
        axes = _principal_axes(scaled + 1e-6 * torch.eye(len(scaled), device=scaled.device))
        turns.append(state[f"{side}_axes"].T @ axes)
        state[f"{side}_axes"] = axes
    rows, columns = turns
    state["mean"] = rows.T @ state["mean"] @ columns
    state["square"] = rows.T.square() @ state["square"] @ columns.square()


def _principal_axes(covariance: Tensor) -> Tensor:
    """Only CUDA and the CPU can find them. Other devices, such as Apple's, use the CPU."""
    device = covariance.device if covariance.is_cuda else "cpu"
    return torch.linalg.eigh(covariance.to(device))[1].contiguous().to(covariance.device)
