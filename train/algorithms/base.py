"""What every algorithm has: games, an optimiser, averaged weights, and a state to save."""

import copy
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from ...agents.core.registry import Registry
from ...agents.custom.fingerprints import declared
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download, upload
from ...agents.neural.network import Network, Output
from ...agents.neural.torch_threads import torch_threads
from ...agents.weights.files import under
from ...envs import Batch, InputError
from ...envs.core.inputs import Inputs
from ..distributed.hardware import threads_for
from ..distributed.ranks import Ranks
from ..distributed.shards import Sharding, can_run_at_once, each_in_a_thread
from ..rollouts.collector import SelfPlay
from ..rollouts.examples import Examples, Part, dealt_out
from ..settings import RunSettings, Section
from .optimiser import Optimiser, check_finite

GAMES_CHECKED = 256
OF_PLAY = ("partner", "phases", "repeats", "reward", "starts")
"""The run's keys that an algorithm follows by playing through `self.play`."""

Result = TypeVar("Result")
Loss = tuple[Tensor, Sequence[Tensor]]
"""A minibatch's mean loss, and its figures in the order of the algorithm's `losses`."""


class UpdateStatistics(NamedTuple):
    """What `Algorithm.update` returns, for the run's clock and logs."""

    decisions: int
    """How many this rank made."""
    losses: Sequence[Mapping[str, float]]
    """For each minibatch, its figures under the names in `Algorithm.losses`."""
    finals: Sequence[np.ndarray] = ()
    """The last rows of the deals that ended, from which the game's statistics are logged."""


class Algorithm(ABC):
    """A way to train a network. Subclass it, write `update`, and `register` the class.

    An instance has the run's `config`, its own table of that as `settings`, the `game`, and the
    `network` to train. The run does the rest: logs, evaluation, checkpoints and ranks. Where
    `processes` share a run, `config.games` is this one's part of them.

    >>> class Reinforce(Algorithm):
    ...     def update(self, fraction, random):
    ...         decisions, choices, returns, finals = self.play.whole_deals(random)
    ...         log_probs = self.network(decisions).logits.log_softmax(1)
    ...         chosen = log_probs.gather(1, self.tensor(choices)[:, None])[:, 0]
    ...         loss = -(self.tensor(returns) * chosen).mean()
    ...         self.descend(loss, fraction)
    ...         return UpdateStatistics(len(choices), [{"loss": loss.item()}], finals)
    """

    Settings: ClassVar[type[BaseModel]] = Section
    """The keys of the config's table that has the algorithm's name."""
    losses: tuple[str, ...] = ("loss",)
    """The names in an update's losses, which are logged."""
    default_model: ClassVar[str] = "options"
    """The `network.kind` of a config that gives none."""
    learns_policy: ClassVar[bool] = True
    """False if the logits are values, so that the agent must take the highest and not sample."""
    critic: Any = None
    """Set it in `build`, and `start_from` fills it with the earlier run's, of any algorithm."""
    uses_shards: ClassVar[bool] = False
    """Whether it works through `in_shards` and `learn`, so that threads and ranks may share it."""
    adds_side_loss: ClassVar[bool] = False
    """Whether its loss takes in the model's `side_loss`, if there is one, as its last figure."""
    refused_keys: ClassVar[Mapping[str, str]] = {}
    """The run's keys that it cannot follow, such as `phases`, each with the reason."""

    def __init__(self, config: RunSettings, ranks: Ranks, network: Network) -> None:
        self.config, self.ranks, self.network, self.game = config, ranks, network, network.game
        self.settings: Any = self.settings_in(config)
        self.trained = self.build().to(ranks.device)
        trains_model = any(each.requires_grad for each in network.model.parameters())
        if trains_model:
            network.gives_values = not self.learns_policy
        given = config.model_dump(include={*OF_PLAY}, exclude_defaults=True)
        if given and self.batch is not self.play.batch:
            name = type(self).__name__
            raise InputError(f"{name} has games of its own, so it takes no {' or '.join(given)}")
        self.averaged = self.frozen_copy(network.to(ranks.device))
        self._check_model(trains_model)
        network.learns = True  # only now, since that check's pass must not count for batch norm
        sharding = Sharding.of(threads := threads_for(config), config.games)
        is_usable = sharding.shards == 1 or self.can_use_shards()
        self.sharding = sharding if is_usable else Sharding(1, threads)
        self.batch.threads = self.sharding.threads
        self.optimiser = Optimiser(self.trained, config, ranks)

    # What a subclass writes.

    @abstractmethod
    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        """Play for a while and learn from it, `fraction` of the way through the schedules.

        Take all chance from `random` or from torch, so that the run resumes exactly.
        """

    @classmethod  # noqa: B027
    def check(cls, config: RunSettings) -> None:
        """Raise `InputError` for a config that the algorithm cannot follow."""

    def build(self) -> nn.Module:
        """All that learns, which is optimised and saved: the model, and perhaps a critic."""
        return self.network.model

    def state(self) -> dict[str, Tensor]:
        """The tensors for a checkpoint, but for the averaged weights and the games."""
        return self.trained.state_dict(prefix="trained.") | self.optimiser.state()

    def restore(self, state: Mapping[str, Tensor]) -> None:
        """Take back what `state` gave. `batch` and `averaged` are already as they were."""
        self.trained.load_state_dict(under("trained.", state))
        self.optimiser.restore(state)

    @classmethod
    def sections(cls, name: str) -> Mapping[str, type[BaseModel]]:
        """The config's tables that it reads. The first becomes `self.settings`."""
        return {section_name(name): cls.Settings}

    def sources(self) -> dict[str, str]:
        """By name, the fingerprints of the agents, records and functions that it reads."""
        config, names = self.config, self.config.frozen_agents()
        found = {name: declared(self.play.frozen[role]) for role, name in names.items()}
        if config.reward is not None:
            found[config.reward] = ""  # its code is read by its name
        if config.starts is not None and self.batch.starts is not None:
            found[f"starts = {config.starts!r}"] = self.batch.starts.fingerprint
        return found

    def can_use_shards(self) -> bool:
        """Whether several threads may play and learn at once."""
        if not self.uses_shards or not self.play.can_be_split:
            return False
        return can_run_at_once(self.averaged, self._some_decisions(), self.ranks.device)

    # What a subclass uses.

    @classmethod
    def settings_in(cls, config: RunSettings) -> Any:
        """The algorithm's own table of a config."""
        return getattr(config, next(iter(cls.sections(config.algorithm))))

    @functools.cached_property
    def play(self) -> SelfPlay:
        """The games, with `turn(decide)` and `whole_deals(random)` to play them."""
        return SelfPlay(self.config, self.ranks, self.network)

    @property
    def batch(self) -> Batch:
        """The games in progress, which a checkpoint holds."""
        return self.play.batch

    @property
    def mixed(self) -> bool:
        """Whether the agent samples its policy. Against a fixed opponent there is no need."""
        return self.learns_policy and self.game.mixed_strategy and self.config.opponent is None

    def tensor(self, array: np.ndarray) -> Tensor:
        """The array on the run's device."""
        return self.tensors(array)[0]

    def tensors(self, *arrays: np.ndarray) -> list[Tensor]:
        """The arrays on the run's device, by one transfer."""
        return upload(self.ranks.device, *arrays)

    @torch.no_grad()
    def in_shards(
        self,
        collect: Callable[[SelfPlay, np.random.Generator], Result],
        random: np.random.Generator,
    ) -> list[Result]:
        """The results of `collect(play, random)` for each shard of the games, each in a thread."""
        plays = self.play.split(self.sharding.shards)
        self.network.set_mode()
        randoms = random.spawn(len(plays)) if plays[1:] else [random]
        with torch_threads(self.sharding.threads):
            return each_in_a_thread(collect, plays, randoms)

    def learn(
        self,
        loss_of: Callable[[Part], Loss],
        shards: Sequence[Part],
        steps: int,
        fraction: float,
        random: np.random.Generator,
        epochs: int = 1,
    ) -> list[dict[str, float]]:
        """Go through the shards' examples in `steps` minibatches, and give each one's figures.

        `loss_of(part)` gives the mean loss of a part of a minibatch, and its figures.
        """
        passes = len(shards) if self.ranks.device.type == "cpu" else 1  # a GPU likes them large
        self.network.set_mode()
        means = []
        for _ in range(epochs):
            for parts in dealt_out(shards, steps, passes, random):
                self.optimiser.zero_grad()
                counts, found = [len(part.decisions.observation) for part in parts], []
                for part, count in zip(parts, counts, strict=True):
                    (loss, figures), share = loss_of(part), count / sum(counts)
                    (share * loss).backward()
                    found.append(share * torch.stack([loss, *figures]).detach())
                means.append(functools.reduce(torch.add, found))
                self.optimiser.step(means[-1][0], fraction)
        (table,) = download(torch.stack(means))
        return [dict(zip(self.losses, row[1:], strict=True)) for row in table.tolist()]

    def output_on(self, examples: Examples) -> tuple[Output, list[Tensor]]:
        """The network's output, and in a list the mean of its model's side loss, if it has one."""
        if not self.network.has_side_loss:
            return self.network(examples.decisions), []
        output, losses = self.network.with_side_loss(examples.decisions, examples.hidden)
        return output, [examples.mean(losses)]

    def descend(self, loss: Tensor, fraction: float) -> None:
        """Take one step of the optimiser down this loss. Every rank must take as many."""
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step(loss.detach(), fraction)

    @staticmethod
    def frozen_copy(network: Network) -> Network:
        """A copy that does not learn."""
        twin = copy.deepcopy(network).requires_grad_(False).eval()
        twin.learns = False
        return twin

    @torch.no_grad()
    def follow(self, follower: Network, rate: float) -> None:
        """Move a copy's parameters `rate` of the way to the network's. Buffers are copied."""
        for slow, now in zip(follower.parameters(), self.network.parameters(), strict=True):
            slow.lerp_(now, rate) if now.is_floating_point() else slow.copy_(now)
        for slow, now in zip(follower.buffers(), self.network.buffers(), strict=True):
            slow.copy_(now)

    # What the run calls.

    def finish_update(self, updates: int) -> None:
        """Bring the averaged weights up to date. The longer the run, the slower they move."""
        self.optimiser.finish_update()
        self.ranks.broadcast(self.trained.buffers())  # such as batch norm's statistics
        self.follow(self.averaged, 1 / (1 + self.config.averaging * (updates - 1)))

    @torch.no_grad()
    def check_health(self) -> None:
        """Raise `FloatingPointError` if a weight, a moment or a logit is not finite."""
        decisions = self._some_decisions()
        for network in (self.network, self.averaged):
            check_finite(network(decisions).logits)
        for tensor in (*self.trained.parameters(), *self.optimiser.state().values()):
            check_finite(tensor)

    def _check_model(self, trains_model: bool) -> None:
        """Refuse a model that would not learn. This deals the games, before the clock starts."""
        network, name = self.network, f"the {self.config.network.kind} model"
        if not any(each.requires_grad for each in self.trained.parameters()):
            raise InputError(f"{name} has no parameters to train")
        decisions = self._some_decisions()
        if trains_model and not network(decisions).logits.requires_grad:
            raise InputError(f"{name}'s output does not depend on any parameter")
        if trains_model and network.has_side_loss:
            if not self.adds_side_loss:
                raise InputError(
                    f"{name} has a side_loss, which {self.config.algorithm} does not train: "
                    "use ppo or imitate"
                )
            self.losses = (*self.losses, "side_loss")

    def _some_decisions(self) -> Decisions:
        rows = np.arange(min(self.batch.size, GAMES_CHECKED))
        return self.network.encode(Inputs.of_batch(self.batch, rows, self.batch.look(rows)))


ALGORITHMS = Registry("algorithm", Algorithm)


def section_name(algorithm: str) -> str:
    """The table of `mine:Reinforce` is `reinforce`."""
    return algorithm.partition(":")[2].lower() or algorithm
