"""Proximal policy optimisation in self-play, with a critic that sees every hand."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ...agents.chance import sample_places
from ...agents.critic import NetworkCritic
from ...agents.decisions import Decisions
from ...agents.features import describer
from ...agents.layers import set_usual_rules
from ...agents.weights import under
from ...envs import InputError, get_game
from ...envs.errors import unknown
from ..collection import Position, SelfPlay, Turn, new_play
from ..settings import Positive, Schedule, Section, Share, Weight
from .base import Algorithm, UpdateStatistics, check_finite, minibatches
from .thinning import chances_to_keep, gradient_sizes, log_prob_gradient_norms

if TYPE_CHECKING:
    from ..config import Config


class CriticSettings(Section):
    gae_lambda: Share = 0.9
    critic_reads_policy: bool = True
    critic_width: int = Field(default=128, ge=8, le=4096)


class PPOSettings(CriticSettings):
    """`docs/training.md` explains each key."""

    epochs: int = Field(default=1, ge=1)
    keep: float = Field(default=1.0, gt=0, le=1)
    minibatches: int | None = Field(default=None, ge=1, le=4096)
    clip: Positive = 0.2
    gae_lambda_of: dict[str, Share] = Field(default_factory=dict)
    entropy: Schedule = Schedule(start=0.05, end=0.01)
    kl: Weight = 0.0
    magnet: Weight = 0.0
    magnet_updates: int = Field(default=20, ge=1)
    explore: dict[str, Weight] = Field(default_factory=dict)
    avoid: dict[str, Weight] = Field(default_factory=dict)
    value_weight: Weight = 0.5


class Notes(NamedTuple):
    log_probs: np.ndarray
    """[legal]"""
    gradient_norms: np.ndarray
    """Of the chosen action's log_prob."""
    values: np.ndarray


class Examples(NamedTuple):
    """Decisions to learn from."""

    position: Position
    log_probs: np.ndarray
    """[legal] Under the policy that played."""
    places: np.ndarray
    advantage: np.ndarray
    targets: np.ndarray
    """[decisions, seats] For the critic."""
    weight: np.ndarray

    def take(self, rows: np.ndarray) -> "Examples":
        seat, decisions, hidden = self.position
        decisions, legal = decisions.take_with_legal(rows)
        position = Position(seat[rows], decisions, hidden.take(rows, axis=0))
        return Examples(position, self.log_probs[legal], *(each[rows] for each in self[2:]))

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        positions, *arrays = zip(*parts, strict=True)
        seats, decisions, hidden = zip(*positions, strict=True)
        joined = Decisions.joined(decisions)
        position = Position(np.concatenate(seats), joined, np.concatenate(hidden))
        return Examples(position, *map(np.concatenate, arrays))


def advantages(
    turns: Sequence[Turn[Any]], values: np.ndarray, last_values: np.ndarray, decay: float
) -> np.ndarray:
    """[steps, games, seats] Generalised advantage estimates, undiscounted, for every seat."""
    estimates = np.zeros((len(turns), *last_values.shape), np.float32)
    ahead = last_values
    for index, turn in reversed(list(enumerate(turns))):
        estimates[index] = turn.rewards + ~turn.done[:, None] * ahead - values[index]
        ahead = values[index] + decay * estimates[index]
    return estimates


class PPO(Algorithm):
    Settings = PPOSettings
    settings: PPOSettings
    losses = ("value_loss", "entropy", "kl")

    @classmethod
    def check(cls, config: "Config") -> None:
        game, ppo = get_game(config.game), cls.settings_in(config)
        for key in ("explore", "gae_lambda_of"):
            for phase in getattr(ppo, key):
                if phase not in game.phases:
                    raise InputError(unknown(f"ppo.{key} decision", phase, game.phases))
        features = [field.name for field in describer(game).layout.fields]
        for feature in ppo.avoid:
            if feature not in features:
                raise InputError(unknown("ppo.avoid feature", feature, features))

    def build(self) -> nn.Module:
        ppo, network, model = self.settings, self.network, self.network.model
        self.critic = self._critic = model.own_critic(network.rule_sets) or NetworkCritic(
            model.game, ppo.critic_width, ppo.critic_reads_policy, network.interface.embedding
        )
        set_usual_rules(self._critic, network.usual_rules)
        self.explore = np.array([ppo.explore.get(name, 0) for name in self.game.phases], "f4")
        self.magnet = self.frozen_copy(network).to(self.ranks.device) if ppo.magnet else None
        return nn.ModuleList([model, self._critic])

    @functools.cached_property
    def play(self) -> SelfPlay:
        """`avoid` reads the features, whether or not the model does."""
        also = {"features"} if self.settings.avoid else set()
        return new_play(self.config, self.ranks, self.network, also)

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        decide = functools.partial(self._decide, random)
        self.play.prepare(random)
        with torch.no_grad():
            turns = [self.play.turn(decide) for _ in range(self.config.steps)]
            last_values = self.evaluate(self.play.position())[1].cpu().numpy()
        ppo = self.settings
        examples = self._examples(turns, self._estimates(turns, last_values), random)
        count, parts = len(examples.places), ppo.minibatches or self.config.steps
        losses = [
            self._learn(examples.take(part), fraction)
            for _ in range(ppo.epochs)
            for part in minibatches(count, parts, random)
        ]
        if self.magnet is not None:
            self.follow(self.magnet, 1 / ppo.magnet_updates)
        finals = [turn.finals for turn in turns]
        return UpdateStatistics(len(turns) * self.config.games, losses, finals)

    def state(self) -> dict[str, Tensor]:
        magnet = {} if self.magnet is None else self.magnet.model.state_dict(prefix="magnet.")
        return super().state() | magnet

    def restore(self, state: Mapping[str, Tensor]) -> None:
        super().restore(state)
        if self.magnet is not None:
            self.magnet.load_tensors(under("magnet.", state))

    def evaluate(self, position: Position) -> tuple[Tensor, Tensor]:
        logits, embedding = self.network(position.decisions)
        return logits.log_softmax(1), self._critic(position.decisions, embedding, position.hidden)

    def _decide(self, random: np.random.Generator, position: Position) -> tuple[np.ndarray, Notes]:
        log_probs, values = self.evaluate(position)
        check_finite(log_probs.sum() + values.sum())
        probs, logs = log_probs.exp().cpu().numpy(), log_probs.cpu().numpy()
        places = sample_places(probs, random)
        legal = np.arange(logs.shape[1]) < position.decisions.counts[:, None]
        norms = log_prob_gradient_norms(probs, places)
        return places, Notes(logs[legal], norms, values.cpu().numpy())

    def _estimates(self, turns: list[Turn[Notes]], last_values: np.ndarray) -> np.ndarray:
        """The advantages. A decision that pays off late, such as a burial, may look further."""
        ppo, game = self.settings, self.game
        values = np.stack([turn.notes.values for turn in turns])
        estimates = advantages(turns, values, last_values, ppo.gae_lambda)
        for phase, decay in ppo.gae_lambda_of.items():
            seen = (game.observation.records(turn.position.decisions.observation) for turn in turns)
            own = np.stack([each["phase"][:, game.phases.index(phase)] == 1 for each in seen])
            estimates[own] = advantages(turns, values, last_values, decay)[own]
        return estimates

    def _examples(
        self, turns: list[Turn[Notes]], estimates: np.ndarray, random: np.random.Generator
    ) -> Examples:
        seats = np.stack([turn.position.seat for turn in turns])
        own = np.take_along_axis(estimates, seats[..., None], 2)[..., 0]
        if self.settings.avoid:
            own -= np.stack([self._cost(turn) for turn in turns])
        sizes = gradient_sizes(own, np.stack([turn.notes.gradient_norms for turn in turns]))
        chances = chances_to_keep(sizes, self.settings.keep)
        kept = random.random(chances.shape) < chances
        kept.flat[chances.argmax()] = True  # never none at all
        weights = (kept.mean() / chances).astype(np.float32)
        parts = []
        for step, (position, places, notes, *_) in enumerate(turns):
            targets = notes.values + estimates[step]
            whole = Examples(position, notes.log_probs, places, own[step], targets, weights[step])
            parts.append(whole.take(np.flatnonzero(kept[step])))
        return Examples.joined(parts)

    def _learn(self, examples: Examples, fraction: float) -> dict[str, float]:
        ppo, position = self.settings, examples.position
        log_probs, values = self.evaluate(position)
        counts = self.tensor(position.decisions.counts)
        legal = torch.arange(log_probs.shape[1], device=counts.device) < counts[:, None]
        old = log_probs.detach().masked_scatter(legal, self.tensor(examples.log_probs))
        probs, change = log_probs.exp(), log_probs - old

        advantage = self.tensor(examples.advantage)
        ratio = change.gather(1, self.tensor(examples.places)[:, None]).squeeze(1).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantage)

        entropy, kl = -(probs * log_probs).sum(1), (probs * change).sum(1)
        gain = gain + ppo.entropy.at(fraction) * entropy - ppo.kl * kl
        if self.explore.any():
            gain = gain + self._barrier(position) * torch.where(legal, log_probs, 0).sum(1)
        if self.magnet is not None:
            # A pull towards the recent policy damps cycling, and does not move an equilibrium.
            with torch.no_grad():
                recent = self.magnet(position.decisions).logits.log_softmax(1)
            gain = gain - ppo.magnet * (probs * (log_probs - recent)).sum(1)

        weight = self.tensor(examples.weight)
        value_loss = (values - self.tensor(examples.targets)).square().mean(1)
        self.descend((weight * (ppo.value_weight * value_loss - gain)).mean(), fraction)
        means = ((weight * each.detach()).mean() for each in (value_loss, entropy, kl))
        return {name: mean.item() for name, mean in zip(self.losses, means, strict=True)}

    def _cost(self, turn: Turn[Notes]) -> np.ndarray:
        """A small charge that settles near ties against bad habits, such as hopeless throws."""
        layout, decisions = describer(self.game).layout, turn.position.decisions
        prices = layout.each(lambda field: self.settings.avoid.get(field.name, 0))
        return decisions.features[decisions.starts[:-1] + turn.places] @ prices.astype(np.float32)

    def _barrier(self, position: Position) -> Tensor:
        """The weight of each log_prob, against "never". Unlike entropy's, it does not fade."""
        phases = self.game.observation.records(position.decisions.observation)["phase"]
        return self.tensor(phases @ self.explore / position.decisions.counts.astype("f4"))
