"""What every algorithm has: an optimiser, averaged weights, and a state that can be saved."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..agents.network import Network
from ..agents.table_network import all_keys
from ..agents.weights import build_network, under
from ..envs import Batch, get_game
from .config import Config
from .ranks import Ranks
from .soap import Soap, hidden_matrices

DIVERGED = "training diverged, and its last checkpoint is kept; try a lower learning_rate"
GAMES_CHECKED = 256


class Lesson(NamedTuple):
    """What one update did."""

    decisions: int
    losses: Sequence[Mapping[str, float]]
    """Of each minibatch."""
    finals: Sequence[np.ndarray]
    """The last rows of the deals that ended."""


class Learner(ABC):
    losses: tuple[str, ...]
    """The names in a lesson's losses."""
    mixed: bool
    """The agent samples its scores as a policy."""
    critic: nn.Module | None = None

    def __init__(
        self, config: Config, ranks: Ranks, network: Network, trained: nn.Module, batch: Batch
    ) -> None:
        """`trained` holds every parameter that learns: the network's, and any critic's."""
        self.config, self.ranks, self.batch = config, ranks, batch
        self.network, self.trained = network.to(ranks.device), trained.to(ranks.device)
        self.averaged = copy.deepcopy(network).requires_grad_(False)
        matrices = hidden_matrices(trained) if config.optimiser == "soap" else []
        others = [each for each in trained.parameters() if all(each is not m for m in matrices)]
        self.adam = torch.optim.Adam(others, betas=(0.9, 0.99), eps=1e-12, fused=True)
        self.optimisers = [self.adam, Soap(matrices)] if matrices else [self.adam]
        # Unlike machines round differently, so equal gradients do not make equal weights.
        self.optimisers[-1].register_step_post_hook(
            lambda *_: ranks.broadcast(trained.parameters())
        )

    @abstractmethod
    def update(self, fraction: float, random: np.random.Generator) -> Lesson:
        """Play for a while and learn from it, `fraction` of the way through the schedules."""

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.ranks.device)

    def descend(self, loss: Tensor, fraction: float) -> None:
        self.trained.zero_grad()
        loss.backward()
        self.ranks.average_gradients(self.trained.parameters())
        norm = nn.utils.clip_grad_norm_(self.trained.parameters(), self.config.max_grad_norm)
        check_finite(norm + loss.detach())
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.config.learning_rate.at(fraction)
            optimiser.step()

    def average(self, updates: int) -> None:
        """The averaged weights lean on about the last `averaging` of the updates, however many."""
        self.follow(self.averaged, 1 / (1 + self.config.averaging * (updates - 1)))

    @torch.no_grad()
    def follow(self, follower: Network, rate: float) -> None:
        for slow, now in zip(follower.parameters(), self.network.parameters(), strict=True):
            check_finite(slow.lerp_(now, rate))

    @torch.no_grad()
    def check_health(self) -> None:
        """Weights can be finite, and yet so large that the scores are not."""
        step = self.batch.look(np.arange(min(self.batch.size, GAMES_CHECKED)))
        choices = self.network.choices(step.observation, step.action_mask)
        for network in (self.network, self.averaged):
            check_finite(network(choices).scores)
        for tensor in self.state().values():
            check_finite(tensor)

    def start_from(self, policy: Mapping[str, Tensor], critic: Mapping[str, Tensor]) -> None:
        """Take an earlier run's policy, and its critic if that has the shape of this one's."""
        self.network.load_state_dict(policy, strict=False)
        if self.critic is not None and _shapes(critic) == _shapes(self.critic.state_dict()):
            self.critic.load_state_dict(critic)
        self.averaged.load_state_dict(self.network.state_dict())

    def state(self) -> dict[str, Tensor]:
        """All but the averaged weights, which are the agent's, and the games."""
        moments = {
            f"optimiser.{name}.{kind}": tensor
            for name, parameter, optimiser in self._optimised()
            for kind, tensor in optimiser.state.get(parameter, {}).items()
        }
        return self.trained.state_dict(prefix="trained.") | moments

    def restore(self, averaged: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> None:
        """Call this once `batch` is back in its position."""
        self.averaged.load_state_dict(averaged)
        self.trained.load_state_dict(under("trained.", state))
        for name, parameter, optimiser in self._optimised():
            moments = under(f"optimiser.{name}.", state)
            optimiser.state[parameter] = {
                kind: tensor.to(self.ranks.device, copy=True) for kind, tensor in moments.items()
            }

    def _optimised(self) -> Iterator[tuple[str, Tensor, torch.optim.Optimizer]]:
        names = {parameter: name for name, parameter in self.trained.named_parameters()}
        for optimiser in self.optimisers:
            for parameter in optimiser.param_groups[0]["params"]:
                yield names[parameter], parameter, optimiser


def _shapes(tensors: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def new_network(config: Config) -> Network:
    game, shape = get_game(config.game), config.network
    return build_network(
        game, shape, all_keys(game, config.rules) if shape.kind == "table" else None
    )


def minibatches(count: int, parts: int, random: np.random.Generator) -> list[np.ndarray]:
    """Always `parts` of them, however few the examples: every rank must take as many steps."""
    return np.array_split(np.resize(random.permutation(count), max(count, parts)), parts)


def check_finite(tensor: Tensor) -> None:
    if not tensor.isfinite().all():
        raise FloatingPointError(DIVERGED)
