"""Proximal policy optimisation in self-play, with a critic that sees every hand."""

import copy
import functools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..agents.choices import describer
from ..agents.network import NO_OPTION
from ..agents.network_agent import sample_places
from ..agents.weights import under
from .collection import Position, SelfPlay, Turn
from .config import Config
from .critics import Critic, NetworkCritic, TableCritic
from .learner import Learner, Lesson, new_network
from .ranks import Ranks


class Notes(NamedTuple):
    log_chances: Tensor
    values: np.ndarray


def advantages(turns: list[Turn[Notes]], last_values: np.ndarray, decay: float) -> np.ndarray:
    """[steps, games, seats] Generalised advantage estimates, undiscounted, for every seat."""
    estimates = np.zeros((len(turns), *last_values.shape), np.float32)
    ahead = last_values
    for index, turn in reversed(list(enumerate(turns))):
        values = turn.notes.values
        estimates[index] = turn.rewards + ~turn.done[:, None] * ahead - values
        ahead = values + decay * estimates[index]
    return estimates


class PPOLearner(Learner):
    losses = ("value_loss", "entropy", "kl")

    def __init__(self, config: Config, ranks: Ranks) -> None:
        network = new_network(config)
        game, shape = network.game, config.network
        if shape.kind == "table":
            self.critic: Critic = TableCritic(game, config.rules)
        else:
            self.critic = NetworkCritic(
                game, shape.width * config.ppo.critic_reads_policy, config.ppo.critic_width
            )
        self.explore = np.array([config.ppo.explore.get(name, 0) for name in game.phases], "f4")
        self.mixed = game.mixed_strategy
        self.play = SelfPlay(config, ranks, network)
        super().__init__(
            config, ranks, network, nn.ModuleList([network, self.critic]), self.play.batch
        )
        self.magnet = copy.deepcopy(self.averaged) if config.ppo.magnet else None

    def update(self, fraction: float, random: np.random.Generator) -> Lesson:
        decide = functools.partial(self._decide, random)
        with torch.no_grad():
            turns = [self.play.turn(decide) for _ in range(self.config.steps)]
            last_values = self._evaluate(self.play.position())[1].cpu().numpy()
        estimates = advantages(turns, last_values, self.config.ppo.gae_lambda)
        # One step of all the games is a minibatch: its rows are already independent.
        order = [i for _ in range(self.config.ppo.epochs) for i in random.permutation(len(turns))]
        losses = [self._learn(turns[i], estimates[i], fraction) for i in order]
        if self.magnet is not None:
            self.follow(self.magnet, 1 / self.config.ppo.magnet_updates)
        return Lesson(len(turns) * self.config.games, losses, [turn.finals for turn in turns])

    def state(self) -> dict[str, Tensor]:
        magnet = {} if self.magnet is None else self.magnet.state_dict(prefix="magnet.")
        return super().state() | magnet

    def restore(self, averaged: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> None:
        super().restore(averaged, state)
        if self.magnet is not None:
            self.magnet.load_state_dict(under("magnet.", state))

    def _evaluate(self, position: Position) -> tuple[Tensor, Tensor]:
        scores, situation = self.network(position.choices)
        return scores.log_softmax(1), self.critic(situation, position)

    def _decide(self, random: np.random.Generator, position: Position) -> tuple[np.ndarray, Notes]:
        log_chances, values = self._evaluate(position)
        places = sample_places(log_chances.exp().cpu().numpy(), random)
        return places, Notes(log_chances, values.cpu().numpy())

    def _learn(self, turn: Turn[Notes], estimates: np.ndarray, fraction: float) -> dict[str, float]:
        ppo, position, old = self.config.ppo, turn.position, turn.notes
        log_chances, values = self._evaluate(position)
        chances, change = log_chances.exp(), log_chances - old.log_chances

        own = estimates[np.arange(len(estimates)), position.seat]
        advantage = self.tensor(own - self._cost(turn) if ppo.avoid else own)
        ratio = change.gather(1, self.tensor(turn.places)[:, None]).squeeze(1).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantage)

        entropy, kl = -(chances * log_chances).sum(1), (chances * change).sum(1)
        gain = gain + ppo.entropy.at(fraction) * entropy - ppo.kl * kl
        if self.explore.any():
            gain = gain + self._barrier(position, log_chances)
        if self.magnet is not None:
            # A pull towards the recent policy damps cycling, and does not move an equilibrium.
            recent = self.magnet(position.choices).scores.log_softmax(1)
            gain = gain - ppo.magnet * (chances * (log_chances - recent)).sum(1)

        value_loss = (values - self.tensor(old.values + estimates)).square().mean()
        self.descend(ppo.value_weight * value_loss - gain.mean(), fraction)
        means = (value_loss, entropy.mean(), kl.mean())
        return {name: mean.item() for name, mean in zip(self.losses, means, strict=True)}

    def _cost(self, turn: Turn[Notes]) -> np.ndarray:
        """A small charge that settles near ties against bad habits, such as hopeless throws."""
        layout, choices = describer(self.network.game).layout, turn.position.choices
        prices = layout.each(lambda field: self.config.ppo.avoid.get(field.name, 0))
        return choices.features[choices.starts[:-1] + turn.places] @ prices.astype(np.float32)

    def _barrier(self, position: Position, log_chances: Tensor) -> Tensor:
        """Against "never": unlike entropy's, its pull does not fade as a chance does."""
        phases = self.network.game.observation.records(position.choices.observation)["phase"]
        weight = phases @ self.explore / np.diff(position.choices.starts).astype(np.float32)
        legal = torch.where(log_chances > NO_OPTION / 2, log_chances, 0)
        return self.tensor(weight) * legal.sum(1)
