"""What every algorithm has: games, an optimiser, averaged weights, and a state to save."""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from ...agents.core.registry import Registry
from ...agents.custom.fingerprints import declared
from ...agents.models import Model
from ...agents.neural.critics import Critic, NetworkCritic
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download, upload
from ...agents.neural.layers import set_usual_rules
from ...agents.neural.network import Network
from ...agents.weights.files import under
from ...envs import Batch, InputError
from ...envs.core.inputs import Inputs
from ..distributed.hardware import threads_for
from ..distributed.ranks import Ranks
from ..distributed.shards import Sharding, can_run_at_once, each_in_a_thread
from ..rollouts.collector import AgainstOpponent, SelfPlay, new_play
from ..rollouts.minibatches import Some, dealt_out
from ..settings import Section
from .soap import Soap, hidden_matrices

if TYPE_CHECKING:
    from ..config.schema import Config

DIVERGED = "training diverged, and its last checkpoint is kept; try a lower learning_rate"
GAMES_CHECKED = 256


class UpdateStatistics(NamedTuple):
    decisions: int
    losses: Sequence[Mapping[str, float]]
    """Of each minibatch."""
    finals: Sequence[np.ndarray] = ()
    """The last rows of the deals that ended."""


Result = TypeVar("Result")
Loss = tuple[Tensor, Sequence[Tensor]]
"""A minibatch's mean loss, and its figures in the order of the algorithm's `losses`."""


class Algorithm(ABC):
    Settings: ClassVar[type[BaseModel]] = Section
    """The keys of the config's table that has the algorithm's name."""
    losses: tuple[str, ...] = ("loss",)
    """The names in an update's losses, which are logged."""
    default_model: ClassVar[str] = "options"
    learns_policy: ClassVar[bool] = True
    """False if the logits are values, so that the agent must take the highest and not sample."""
    critic: nn.Module | None = None
    """`start_from` fills it with the earlier run's, whichever algorithm trained that."""
    uses_shards: ClassVar[bool] = False
    """It works through `in_shards` and `learn`. Otherwise the threads are torch's to use."""
    adds_side_loss: ClassVar[bool] = False
    """Its loss takes in the model's `side_loss`, if there is one, as the last of its figures."""

    def __init__(self, config: "Config", ranks: Ranks, network: Network) -> None:
        self.config, self.ranks, self.network, self.game = config, ranks, network, network.game
        self.settings: Any = self.settings_in(config)
        self.trained = self.build().to(ranks.device)
        if self._trains_model:
            network.gives_values = not self.learns_policy
        self.averaged = self.frozen_copy(network.to(ranks.device))
        self._learning = learning = [
            each for each in self.trained.parameters() if each.requires_grad
        ]
        if not learning:
            raise InputError(f"the {config.network.kind} model has no parameters to train")
        self._check_gradient()
        self._note_side_loss()
        self.sharding = self._chosen_sharding()
        self.batch.threads = self.sharding.threads
        self._sum_of_losses = torch.zeros((), device=ranks.device)
        matrices = hidden_matrices(self.trained) if config.optimiser == "soap" else []
        others = [each for each in learning if all(each is not m for m in matrices)]
        self.adam = torch.optim.Adam([{"params": others}], betas=(0.9, 0.99), eps=1e-12, fused=True)
        shares = self.sharding.shards if ranks.device.type == "cpu" else 1
        self._soap = Soap(matrices, shares) if matrices else None
        self.optimisers = [self.adam, self._soap] if self._soap else [self.adam]
        # Unlike machines round differently, so equal gradients do not make equal weights.
        self.optimisers[-1].register_step_post_hook(lambda *_: ranks.broadcast(learning))

    def can_use_shards(self) -> bool:
        if not self.uses_shards or not self.play.can_be_split:
            return False
        return can_run_at_once(self.averaged, self._some_decisions(), self.ranks.device)

    def _chosen_sharding(self) -> Sharding:
        threads = threads_for(self.config)
        sharding = Sharding.of(threads, self.config.games, self.ranks.device)
        return sharding if sharding.shards == 1 or self.can_use_shards() else Sharding(1, threads)

    @property
    def _trains_model(self) -> bool:
        return any(each.requires_grad for each in self.network.model.parameters())

    def _check_gradient(self) -> None:
        """This also deals the games, so that the run's clock does not count it."""
        decisions, network = self._some_decisions(), self.network
        if self._trains_model and not network(decisions).logits.requires_grad:
            kind = network.settings.kind
            raise InputError(f"the {kind} model's output does not depend on any parameter")
        network.learns = True  # only now, since that pass must not count for batch norm

    def _note_side_loss(self) -> None:
        """Left untrained, a model's beliefs would stay as they began."""
        model, config = self.network.model, self.config
        if not self._trains_model or type(model).side_loss is Model.side_loss:
            return
        if not self.adds_side_loss:
            raise InputError(
                f"the {config.network.kind} model has a side_loss, which {config.algorithm} "
                "does not train: use ppo or imitate"
            )
        self.losses = (*self.losses, "side_loss")

    def _some_decisions(self) -> Decisions:
        rows = np.arange(min(self.batch.size, GAMES_CHECKED))
        return self.network.encode(Inputs.of_batch(self.batch, rows, self.batch.look(rows)))

    @classmethod
    def sections(cls, name: str) -> Mapping[str, type[BaseModel]]:
        """The config's tables that it reads. The first becomes `self.settings`."""
        return {section_name(name): cls.Settings}

    @classmethod
    def settings_in(cls, config: "Config") -> Any:
        return getattr(config, next(iter(cls.sections(config.algorithm))))

    @classmethod  # noqa: B027
    def check(cls, config: "Config") -> None:
        """Raise `InputError` for a config that it cannot follow."""

    def build(self) -> nn.Module:
        """All that learns, which is optimised and saved: the model, and perhaps a critic."""
        return self.network.model

    def _new_critic(self, width: int, reads_policy: bool, blocks: int = 0) -> Critic:
        """The model's own, if it brings one."""
        network, model = self.network, self.network.model
        critic = model.own_critic(network.rule_sets) or NetworkCritic(
            model.game, width, reads_policy, network.interface.embedding, blocks
        )
        set_usual_rules(critic, network.usual_rules)
        return critic

    @abstractmethod
    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        """Play for a while and learn from it, `fraction` of the way through the schedules."""

    @functools.cached_property
    def play(self) -> SelfPlay:
        return new_play(self.config, self.ranks, self.network)

    @property
    def batch(self) -> Batch:
        """The games in progress, which a checkpoint holds."""
        return self.play.batch

    @property
    def mixed(self) -> bool:
        """Whether the agent samples its policy. Against a fixed opponent there is no need."""
        return self.learns_policy and self.game.mixed_strategy and self.config.opponent is None

    def sources(self) -> dict[str, str]:
        """By name, the fingerprints of what it has read. A resumed run must find the same."""
        name = self.config.opponent
        if name is None or not isinstance(self.play, AgainstOpponent):
            return {}
        return {name: declared(self.play.opponent)}

    def tensor(self, array: np.ndarray) -> Tensor:
        return self.tensors(array)[0]

    def tensors(self, *arrays: np.ndarray) -> list[Tensor]:
        """On the device, by one transfer."""
        return upload(self.ranks.device, *arrays)

    @torch.no_grad()
    def in_shards(
        self,
        collect: Callable[[SelfPlay, np.random.Generator], Result],
        random: np.random.Generator,
    ) -> list[Result]:
        """`collect(play, random)` for each shard of the games, each in a thread."""
        plays = self.play.split(self.sharding.shards)
        self.network.set_mode()
        return each_in_a_thread(collect, plays, random.spawn(len(plays)) if plays[1:] else [random])

    def learn(
        self,
        loss_of: Callable[[Some], Loss],
        shards: Sequence[Some],
        steps: int,
        fraction: float,
        random: np.random.Generator,
        epochs: int = 1,
    ) -> list[dict[str, float]]:
        """Go through the examples in `steps` minibatches, and give each one's figures.

        A minibatch has parts of one or more shards, whose gradients are found side by side.
        """

        def gradients_of(part: Some, share: float) -> tuple[Any, Tensor]:
            loss, figures = loss_of(part)
            gradients = torch.autograd.grad(share * loss, self._learning, allow_unused=True)
            return gradients, share * torch.stack([loss, *figures]).detach()

        self.network.set_mode()
        means = []
        for _ in range(epochs):
            for parts in dealt_out(shards, steps, self._passes_at_once(len(shards)), random):
                counts = [len(part.decisions.observation) for part in parts]
                shares = [count / sum(counts) for count in counts]
                found = each_in_a_thread(gradients_of, parts, shares)
                gradients, figures = zip(*found, strict=True)
                for parameter, *own in zip(self._learning, *gradients, strict=True):
                    parameter.grad = _total(own)
                means.append(functools.reduce(torch.add, figures))
                self._step(means[-1][0], fraction)
        (table,) = download(torch.stack(means))
        return [dict(zip(self.losses, row[1:], strict=True)) for row in table.tolist()]

    def _passes_at_once(self, shards: int) -> int:
        """A GPU takes one large pass, unless the loss also has work for the cores."""
        return shards if self.ranks.device.type == "cpu" or "side_loss" in self.losses else 1

    def descend(self, loss: Tensor, fraction: float) -> None:
        """One step of the optimiser. Every rank must take as many."""
        for each in self._learning:
            each.grad = None
        loss.backward()
        self._step(loss.detach(), fraction)

    def _step(self, loss: Tensor, fraction: float) -> None:
        for each in self._learning:
            if each.grad is not None and each.grad.is_sparse:
                each.grad = each.grad.to_dense()
            elif each.grad is None and self.ranks.count > 1:
                each.grad = torch.zeros_like(each)  # another rank's decisions may have used it
        self.ranks.average_gradients(self._learning)
        norm = nn.utils.clip_grad_norm_(self._learning, self.config.max_grad_norm)
        # It is checked once an update, since to look now would wait for the device.
        self._sum_of_losses = self._sum_of_losses + norm + loss.reshape(())
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = self.config.learning_rate.at(fraction)
            optimiser.step()

    @torch.no_grad()
    def finish_update(self, updates: int) -> None:
        """The averaged weights lean on about the last `averaging` of the updates, however many."""
        sums = [self._sum_of_losses, *(each.sum() for each in self._learning)]
        check_finite(*download(torch.stack(sums)))
        self._sum_of_losses = torch.zeros_like(self._sum_of_losses)
        if self._soap is not None:
            self._soap.find_axes()
        self.ranks.broadcast(self.trained.buffers())  # such as batch norm's statistics
        self.follow(self.averaged, 1 / (1 + self.config.averaging * (updates - 1)))

    @staticmethod
    def frozen_copy(network: Network) -> Network:
        twin = copy.deepcopy(network).requires_grad_(False).eval()
        twin.learns = False
        return twin

    @torch.no_grad()
    def follow(self, follower: Network, rate: float) -> None:
        """Move a copy's parameters towards the network's. Buffers are not averaged."""
        for slow, now in zip(follower.parameters(), self.network.parameters(), strict=True):
            slow.lerp_(now, rate) if now.is_floating_point() else slow.copy_(now)
        for slow, now in zip(follower.buffers(), self.network.buffers(), strict=True):
            slow.copy_(now)

    @torch.no_grad()
    def check_health(self) -> None:
        """Weights can be finite, and yet so large that the logits are not."""
        decisions = self._some_decisions()
        for network in (self.network, self.averaged):
            check_finite(network(decisions).logits)
        for tensor in (*self.trained.parameters(), *self._moments().values()):
            check_finite(tensor)

    def state(self) -> dict[str, Tensor]:
        """All but the averaged weights, which are the agent's, and the games."""
        return self.trained.state_dict(prefix="trained.") | self._moments()

    def restore(self, state: Mapping[str, Tensor]) -> None:
        """Call this once `batch` and `averaged` are back as they were."""
        self.trained.load_state_dict(under("trained.", state))
        for name, parameter, optimiser in self._optimised():
            moments = under(f"optimiser.{name}.", state)
            optimiser.state[parameter] = {
                kind: tensor.to(self.ranks.device, copy=True) for kind, tensor in moments.items()
            }
            if optimiser is self._soap and moments:  # it counts its steps without the device
                optimiser.state[parameter]["step"] = moments["step"].clone()

    def _moments(self) -> dict[str, Tensor]:
        return {
            f"optimiser.{name}.{kind}": tensor
            for name, parameter, optimiser in self._optimised()
            for kind, tensor in optimiser.state.get(parameter, {}).items()
        }

    def _optimised(self) -> Iterator[tuple[str, Tensor, torch.optim.Optimizer]]:
        names = {parameter: name for name, parameter in self.trained.named_parameters()}
        for optimiser in self.optimisers:
            for parameter in optimiser.param_groups[0]["params"]:
                yield names[parameter], parameter, optimiser


ALGORITHMS = Registry("algorithm", Algorithm)


def section_name(algorithm: str) -> str:
    """The table of `mine:Reinforce` is `reinforce`."""
    return algorithm.partition(":")[2].lower() or algorithm


def _total(gradients: Sequence[Tensor | None]) -> Tensor | None:
    """A tensor of its own, since autograd may hand one to several parameters."""
    used = [each.to_dense() for each in gradients if each is not None]
    if len(used) == 1:
        return used[0].clone(memory_format=torch.contiguous_format)
    return functools.reduce(torch.add, used).contiguous() if used else None


def check_finite(values: Tensor | np.ndarray) -> None:
    is_finite = values.isfinite() if isinstance(values, Tensor) else np.isfinite(values)
    if not is_finite.all():
        raise FloatingPointError(DIVERGED)
