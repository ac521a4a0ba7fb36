"""What every algorithm has: an optimiser, averaged weights, and a state that can be saved."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from ..agents.network import Network
from .collection import SelfPlay
from .config import Config

AVERAGING = 10
"""The averaged weights lean on about the last 1 / AVERAGING of the updates, however many."""


class Learner(ABC):
    losses: tuple[str, ...]
    """The names of the figures that `update` gives for each minibatch."""
    mixed: bool
    """The agent samples its scores as a policy."""

    def __init__(
        self, config: Config, network: Network, device: torch.device, **helpers: nn.Module
    ) -> None:
        self.config, self.network, self.device = config, network, device
        self.modules = nn.ModuleDict({"network": network, **helpers}).to(device)
        self.averaged = copy.deepcopy(network).requires_grad_(False)
        self.optimiser = torch.optim.Adam(self.modules.parameters(), betas=(0.9, 0.99), fused=True)

    @abstractmethod
    def update(
        self, play: SelfPlay, fraction: float, random: np.random.Generator
    ) -> list[dict[str, float]]:
        """Play `config.steps` steps and learn from them, `fraction` of the way through annealing."""

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def descend(self, loss: Tensor, fraction: float) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(self.modules.parameters(), self.config.max_grad_norm)
        if not norm.isfinite():
            raise FloatingPointError("the loss is not finite; the last checkpoint has been kept")
        self.optimiser.param_groups[0]["lr"] = self.config.learning_rate.at(fraction)
        self.optimiser.step()

    @torch.no_grad()
    def average(self, updates: int) -> None:
        for mean, now in zip(self.averaged.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(now, AVERAGING / (updates + AVERAGING - 1))

    def state(self) -> dict[str, Tensor]:
        """All but the averaged weights, which are the agent's."""
        moments = {
            f"optimiser.{name}.{kind}": tensor
            for name, parameter in self.modules.named_parameters()
            for kind, tensor in self.optimiser.state.get(parameter, {}).items()
        }
        return self.modules.state_dict(prefix="modules.") | moments

    def restore(self, averaged: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> None:
        self.averaged.load_state_dict(averaged)
        self.modules.load_state_dict(under("modules.", state))
        for name, parameter in self.modules.named_parameters():
            moments = under(f"optimiser.{name}.", state)
            self.optimiser.state[parameter] = {
                kind: tensor.to(self.device, copy=True) for kind, tensor in moments.items()
            }


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {key.removeprefix(prefix): tensors[key] for key in tensors if key.startswith(prefix)}
