"""Stable-Baselines3's MaskablePPO in one seat, against a pool of its own snapshots."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from pydantic import Field
from torch import Tensor, nn

from ...agents import Inputs
from ...agents.neural.agent import NetworkAgent
from ...agents.neural.layers import Scaled
from ...agents.neural.network import Network
from ...agents.neural.torch_threads import one_dnn
from ...envs import Batch, Game, InputError
from ..distributed.ranks import Ranks
from ..rollouts.snapshot_pool import SnapshotPool
from ..sb3 import CardVecEnv  # first, since it says how to install what follows
from ..settings import RunSettings, Schedule, Section, Share
from .base import OF_PLAY, Algorithm, UpdateStatistics
from .optimiser import DIVERGED, check_finite

# isort: split
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

NEVER = 2**62
LATEST_SHARE = 0.5
"""Of the updates, those played against the newest snapshot."""


class SB3Settings(Section):
    epochs: int = Field(default=2, ge=1)
    minibatch: int = Field(default=1024, ge=2)
    gae_lambda: Share = 0.95
    entropy: Schedule = Schedule(start=0.02, end=0.01)
    pool: int = Field(default=8, ge=1, le=256)
    snapshot_updates: int = Field(default=3, ge=1)


class ScaledObservation(BaseFeaturesExtractor):
    scale: Tensor

    def __init__(self, observation_space: spaces.Box, game: Game) -> None:
        super().__init__(observation_space, game.observation.size)
        self.register_buffer("scale", Scaled(game.observation).scale, persistent=False)

    def forward(self, observations: Tensor) -> Tensor:
        return observations * self.scale


class PoolOpponent(NetworkAgent):
    def sample(self, inputs: Inputs) -> np.ndarray:
        # Most calls are for the last few games of a step, where oneDNN's set-up is the main cost.
        with one_dnn(len(inputs) >= 64):
            return super().sample(inputs)


class PoolPPO(Algorithm):
    Settings = SB3Settings
    losses = ("value_loss", "entropy", "kl")
    default_model = "plain"
    refused_keys = dict.fromkeys(OF_PLAY, "it has games of its own")

    def __init__(self, config: RunSettings, ranks: Ranks, network: Network) -> None:
        super().__init__(config, ranks, network)
        self.model.policy.optimizer = self.optimiser.adam
        self.optimiser.adam.register_step_pre_hook(lambda *_: self._share_gradients())
        self.pool, self.updates = SnapshotPool("pool", network, self._latest), 0

    def _latest(self, updates: int) -> range:
        return range(0, updates + 1, self.settings.snapshot_updates)[-self.settings.pool :]

    @classmethod
    def check(cls, config: RunSettings) -> None:
        refusals = {
            'needs network.kind = "plain", its own MlpPolicy': config.network.kind != "plain",
            'needs optimiser = "adam"': config.optimiser != "adam",
            "plays against its own snapshots, and takes no opponent": config.opponent is not None,
            "has its own sb3.pool, and takes no snapshots.share": config.snapshots.share > 0,
            "is not told the rules, so it takes no mix of them": len(config.rule_sets) > 1,
            "needs games × steps to be at least 2": config.games * config.steps < 2,
        }
        if reasons := [reason for reason, applies in refusals.items() if applies]:
            raise InputError(f"MaskablePPO {', and '.join(reasons)}")

    def build(self) -> nn.Module:
        config, plain = self.config, self.network.model
        for weight in plain.get_submodule("read_rules").parameters():
            nn.init.zeros_(weight)  # SB3's policy has no such layer
        self.opponent = PoolOpponent("the pool", self.frozen_copy(self.network), None, True, 0)
        self.opponent.network.to(self.ranks.device)
        self.vec_env = CardVecEnv(
            self.game.name,
            config.games,
            self.opponent,
            config.seed,
            rules=config.rules,
            first=self.ranks.first_deal,
            skip_forced=True,
        )
        sizes = config.network.arguments(type(plain))
        self.model = _maskable_ppo(config, sizes, self.game, self.vec_env, self.ranks)
        policy, first_weights = self.model.policy, plain.state_dict()
        # Sharing SB3's layers makes the result an ordinary weights file, with no pickle in it.
        plain.trunk, plain.head = policy.mlp_extractor.policy_net, policy.action_net
        if config.start_from is not None:
            plain.load_state_dict(first_weights)
        self._continue_from(np.asarray(self.vec_env.reset()))
        return policy

    @property
    def batch(self) -> Batch:
        return self.vec_env.env.batch

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        config, model = self.config, self.model
        self.pool.take(self.updates)
        members = self.pool.members
        chosen = -1 if random.random() < LATEST_SHARE else random.integers(len(members))
        self.opponent.network.load_tensors(members[chosen])
        self.opponent.reseed(int(random.integers(2**32)))
        model.lr_schedule = lambda _: config.learning_rate.at(fraction)
        model.ent_coef = config.sb3.entropy.at(fraction)
        finals: list[np.ndarray] = []
        self.vec_env.env.on_finished = finals.append
        with _global_generators_seeded(int(random.integers(2**32))):
            self._learn(config.steps * config.games)
        self.updates += 1
        logged = model.logger.name_to_value
        losses = {
            "value_loss": logged["train/value_loss"],
            "entropy": -logged["train/entropy_loss"],
            "kl": logged["train/approx_kl"],
        }
        return UpdateStatistics(config.steps * config.games, [losses], finals)

    def state(self) -> dict[str, Tensor]:
        return super().state() | self.pool.state()

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        self.updates = int(state["updates"])
        self.pool.restore(state, self.updates - 1)
        self._continue_from(self.vec_env.env.resume()[0])

    def _learn(self, decisions: int) -> None:
        try:
            self.model.learn(decisions, reset_num_timesteps=False, log_interval=NEVER)
        except ValueError as error:
            # This is how torch's distributions refuse logits that are not finite.
            if "to satisfy the constraint" in str(error):
                raise FloatingPointError(DIVERGED) from error
            raise

    def _continue_from(self, observations: np.ndarray) -> None:
        """Tell SB3 where the games stand, or it would reset them."""
        self.model._last_obs = observations
        self.model._last_episode_starts = np.ones(len(observations), np.bool_)

    def _share_gradients(self) -> None:
        self.ranks.average_gradients(self.trained.parameters())
        check_finite(
            nn.utils.get_total_norm(
                [each.grad for each in self.trained.parameters() if each.grad is not None]
            )
        )


def _maskable_ppo(
    config: RunSettings, sizes: Mapping[str, Any], game: Game, env: CardVecEnv, ranks: Ranks
) -> MaskablePPO:
    minibatch = max(config.sb3.minibatch // ranks.processes, 2)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=config.steps,
        batch_size=min(minibatch, config.steps * config.games),
        n_epochs=config.sb3.epochs,
        gamma=1.0,
        gae_lambda=config.sb3.gae_lambda,
        max_grad_norm=config.max_grad_norm,
        device=ranks.device,
        policy_kwargs={
            "net_arch": [sizes["width"]] * (sizes["blocks"] + 1),
            "activation_fn": nn.ReLU,
            "features_extractor_class": ScaledObservation,
            "features_extractor_kwargs": {"game": game},
        },
    )
    model.set_logger(Logger(None, []))
    return model


@contextlib.contextmanager
def _global_generators_seeded(seed: int) -> Iterator[None]:
    """SB3 draws from numpy's and torch's global generators. The caller's states are put back."""
    numpy_state = np.random.get_state()
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)
