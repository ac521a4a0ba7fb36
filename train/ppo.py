"""Proximal policy optimisation in self-play, with a critic that sees every hand."""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..agents.chance import sample_places
from ..agents.choices import Choices, describer
from ..agents.critic import NetworkCritic
from ..agents.network import NO_OPTION
from ..agents.weights import under
from .collection import Position, Turn, new_play
from .config import Config
from .learner import Learner, Lesson, check_finite, minibatches, new_network
from .ranks import Ranks
from .table_critic import TableCritic
from .thinning import chances_to_keep, doubt_of, gradient_sizes


class Notes(NamedTuple):
    log_chances: np.ndarray
    """[options]"""
    doubt: np.ndarray
    values: np.ndarray


class Examples(NamedTuple):
    """Decisions to learn from."""

    position: Position
    log_chances: np.ndarray
    """[options] Under the policy that played."""
    places: np.ndarray
    advantage: np.ndarray
    targets: np.ndarray
    """[decisions, seats] For the critic."""
    weight: np.ndarray

    def take(self, decisions: np.ndarray) -> "Examples":
        seat, choices, hidden = self.position
        choices, options = choices.take_with_options(decisions)
        position = Position(seat[decisions], choices, hidden.take(decisions, axis=0))
        return Examples(
            position, self.log_chances[options], *(each[decisions] for each in self[2:])
        )

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        positions, *arrays = zip(*parts, strict=True)
        seats, choices, hidden = zip(*positions, strict=True)
        position = Position(np.concatenate(seats), Choices.joined(choices), np.concatenate(hidden))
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


class PPOLearner(Learner):
    losses = ("value_loss", "entropy", "kl")

    def __init__(self, config: Config, ranks: Ranks) -> None:
        network = new_network(config)
        game, shape = network.game, config.network
        reads = shape.width * config.ppo.critic_reads_policy
        self.critic = self._critic = (
            TableCritic(game, config.rules)
            if shape.kind == "table"
            else NetworkCritic(game, reads, config.ppo.critic_width)
        )
        self.explore = np.array([config.ppo.explore.get(name, 0) for name in game.phases], "f4")
        self.mixed = game.mixed_strategy and config.opponent is None
        self.play = new_play(config, ranks, network)
        super().__init__(
            config, ranks, network, nn.ModuleList([network, self._critic]), self.play.batch
        )
        self.magnet = copy.deepcopy(self.averaged) if config.ppo.magnet else None

    def update(self, fraction: float, random: np.random.Generator) -> Lesson:
        decide = functools.partial(self._decide, random)
        self.play.prepare(random)
        with torch.no_grad():
            turns = [self.play.turn(decide) for _ in range(self.config.steps)]
            last_values = self.evaluate(self.play.position())[1].cpu().numpy()
        ppo = self.config.ppo
        examples = self._examples(turns, self._estimates(turns, last_values), random)
        count, parts = len(examples.places), ppo.minibatches or self.config.steps
        losses = [
            self._learn(examples.take(part), fraction)
            for _ in range(ppo.epochs)
            for part in minibatches(count, parts, random)
        ]
        if self.magnet is not None:
            self.follow(self.magnet, 1 / ppo.magnet_updates)
        return Lesson(len(turns) * self.config.games, losses, [turn.finals for turn in turns])

    def start_from(self, policy: Mapping[str, Tensor], critic: Mapping[str, Tensor]) -> None:
        super().start_from(policy, critic)
        if self.magnet is not None:
            self.magnet.load_state_dict(self.network.state_dict())

    def state(self) -> dict[str, Tensor]:
        magnet = {} if self.magnet is None else self.magnet.state_dict(prefix="magnet.")
        return super().state() | magnet

    def restore(self, averaged: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> None:
        super().restore(averaged, state)
        if self.magnet is not None:
            self.magnet.load_state_dict(under("magnet.", state))

    def evaluate(self, position: Position) -> tuple[Tensor, Tensor]:
        scores, situation = self.network(position.choices)
        return scores.log_softmax(1), self._critic(
            situation, position.choices.observation, position.hidden
        )

    def _decide(self, random: np.random.Generator, position: Position) -> tuple[np.ndarray, Notes]:
        log_chances, values = self.evaluate(position)
        check_finite(log_chances.sum() + values.sum())
        chances, logs = log_chances.exp().cpu().numpy(), log_chances.cpu().numpy()
        places = sample_places(chances, random)
        notes = Notes(logs[logs > NO_OPTION / 2], doubt_of(chances, places), values.cpu().numpy())
        return places, notes

    def _estimates(self, turns: list[Turn[Notes]], last_values: np.ndarray) -> np.ndarray:
        """The advantages. A decision that pays off late, such as a burial, may look further."""
        ppo, game = self.config.ppo, self.network.game
        values = np.stack([turn.notes.values for turn in turns])
        estimates = advantages(turns, values, last_values, ppo.gae_lambda)
        for phase, decay in ppo.gae_lambda_of.items():
            seen = (game.observation.records(turn.position.choices.observation) for turn in turns)
            own = np.stack([each["phase"][:, game.phases.index(phase)] == 1 for each in seen])
            estimates[own] = advantages(turns, values, last_values, decay)[own]
        return estimates

    def _examples(
        self, turns: list[Turn[Notes]], estimates: np.ndarray, random: np.random.Generator
    ) -> Examples:
        seats = np.stack([turn.position.seat for turn in turns])
        own = np.take_along_axis(estimates, seats[..., None], 2)[..., 0]
        if self.config.ppo.avoid:
            own -= np.stack([self._cost(turn) for turn in turns])
        sizes = gradient_sizes(own, np.stack([turn.notes.doubt for turn in turns]))
        chances = chances_to_keep(sizes, self.config.ppo.keep)
        kept = random.random(chances.shape) < chances
        kept.flat[chances.argmax()] = True  # never none at all
        weights = (kept.mean() / chances).astype(np.float32)
        parts = []
        for step, (position, places, notes, *_) in enumerate(turns):
            targets = notes.values + estimates[step]
            whole = Examples(position, notes.log_chances, places, own[step], targets, weights[step])
            parts.append(whole.take(np.flatnonzero(kept[step])))
        return Examples.joined(parts)

    def _learn(self, examples: Examples, fraction: float) -> dict[str, float]:
        ppo, position = self.config.ppo, examples.position
        log_chances, values = self.evaluate(position)
        legal = log_chances.detach() > NO_OPTION / 2
        old = log_chances.detach().masked_scatter(legal, self.tensor(examples.log_chances))
        chances, change = log_chances.exp(), log_chances - old

        advantage = self.tensor(examples.advantage)
        ratio = change.gather(1, self.tensor(examples.places)[:, None]).squeeze(1).exp()
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - ppo.clip, 1 + ppo.clip) * advantage)

        entropy, kl = -(chances * log_chances).sum(1), (chances * change).sum(1)
        gain = gain + ppo.entropy.at(fraction) * entropy - ppo.kl * kl
        if self.explore.any():
            gain = gain + self._barrier(position) * torch.where(legal, log_chances, 0).sum(1)
        if self.magnet is not None:
            # A pull towards the recent policy damps cycling, and does not move an equilibrium.
            recent = self.magnet(position.choices).scores.log_softmax(1)
            gain = gain - ppo.magnet * (chances * (log_chances - recent)).sum(1)

        weight = self.tensor(examples.weight)
        value_loss = (values - self.tensor(examples.targets)).square().mean(1)
        self.descend((weight * (ppo.value_weight * value_loss - gain)).mean(), fraction)
        means = ((weight * each.detach()).mean() for each in (value_loss, entropy, kl))
        return {name: mean.item() for name, mean in zip(self.losses, means, strict=True)}

    def _cost(self, turn: Turn[Notes]) -> np.ndarray:
        """A small charge that settles near ties against bad habits, such as hopeless throws."""
        layout, choices = describer(self.network.game).layout, turn.position.choices
        prices = layout.each(lambda field: self.config.ppo.avoid.get(field.name, 0))
        return choices.features[choices.starts[:-1] + turn.places] @ prices.astype(np.float32)

    def _barrier(self, position: Position) -> Tensor:
        """The weight of each log chance, against "never". Unlike entropy's, it does not fade."""
        phases = self.network.game.observation.records(position.choices.observation)["phase"]
        return self.tensor(phases @ self.explore / np.diff(position.choices.starts).astype("f4"))
