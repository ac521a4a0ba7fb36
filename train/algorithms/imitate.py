"""Learning from another agent, or from records: the cross-entropy to what the teacher would do."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import nn

from ... import agents
from ...agents.chance import sample_places
from ...agents.critic import NetworkCritic
from ...agents.decisions import Decisions
from ...agents.layers import set_usual_rules
from ...agents.names import frozen
from ...envs.inputs import Inputs
from ..collection import Position
from ..settings import Section, Weight
from .base import Algorithm, UpdateStatistics, minibatches

if TYPE_CHECKING:
    pass

CRITIC_EVERY = 4
"""A deal's decisions share one return, so the critic learns from one in this many."""


class ImitationSettings(Section):
    """`docs/training.md` explains each key."""

    teacher: str | None = None
    value_weight: Weight = 0.5
    critic_reads_policy: bool = True
    critic_width: int = Field(default=128, ge=8, le=4096)


class Examples(NamedTuple):
    decisions: Decisions
    targets: np.ndarray
    """[legal] The teacher's probabilities."""
    hidden: np.ndarray
    returns: np.ndarray
    """[decisions, seats] Of each decision's deal; NaN if it was not finished."""

    def take(self, rows: np.ndarray) -> "Examples":
        decisions, legal = self.decisions.take_with_legal(rows)
        return Examples(decisions, self.targets[legal], self.hidden[rows], self.returns[rows])

    @staticmethod
    def joined(parts: Sequence["Examples"]) -> "Examples":
        decisions, *arrays = zip(*parts, strict=True)
        return Examples(Decisions.joined(decisions), *map(np.concatenate, arrays))


class Imitation(Algorithm):
    """An update takes `games` whole deals, and learns from them in `steps` minibatches.

    A critic learns beside the policy, so that PPO has one to go on with.
    """

    Settings = ImitationSettings
    settings: ImitationSettings
    losses = ("policy_loss", "agreement", "value_loss")

    def build(self) -> nn.Module:
        settings, config, network = self.settings, self.config, self.network
        name = frozen(settings.teacher, config.game, config.rules, config.best)
        self.teacher = agents.load(name, config.game, config.rule_sets, seed=0)
        model, width = network.model, settings.critic_width
        self.critic = self._critic = model.own_critic(network.rule_sets) or NetworkCritic(
            model.game, width, settings.critic_reads_policy, network.interface.embedding
        )
        set_usual_rules(self._critic, network.usual_rules)
        return nn.ModuleList([model, self._critic])

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        with torch.no_grad():
            examples, finals = self._taught(random)
        count = len(examples.returns)
        parts = minibatches(count, self.config.steps, random)
        losses = [self._learn(examples.take(part), fraction) for part in parts]
        return UpdateStatistics(count, losses, finals)

    def _taught(self, random: np.random.Generator) -> tuple[Examples, list[np.ndarray]]:
        """One deal in each game, played by the teacher."""
        self.teacher.reseed(int(random.integers(2**32)))
        self.play.prepare(random)
        turns, rows = [], np.arange(self.batch.size)
        returns = np.zeros((self.batch.size, self.game.seats), np.float32)
        while len(rows):
            turn = self.play.turn(functools.partial(self._ask_teacher, rows, random), rows)
            turns.append((rows, turn))
            returns[rows] = turn.rewards
            rows = rows[~turn.done]
        parts = [Examples(t.position.decisions, *t.notes, returns[rows]) for rows, t in turns]
        return Examples.joined(parts), [turn.finals for _, turn in turns]

    def _ask_teacher(
        self, rows: np.ndarray, random: np.random.Generator, position: Position
    ) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """The move is drawn from the targets, so the student also sees what follows a slip."""
        inputs = Inputs.of_batch(self.batch, rows, self.batch.look(rows))
        # A student that samples must learn the odds that the teacher really plays by.
        chances = self.teacher.policy(inputs) if self.mixed else self.teacher.soft_policy(inputs)
        targets, counts = chances[inputs.action_mask].astype(np.float32), position.decisions.counts
        by_place = np.zeros((len(rows), counts.max()), np.float32)
        by_place[np.arange(counts.max()) < counts[:, None]] = targets
        return sample_places(by_place, random), (targets, self.batch.hidden()[rows])

    def _learn(self, examples: Examples, fraction: float) -> dict[str, float]:
        logits, embedding = self.network(examples.decisions)
        counts = self.tensor(examples.decisions.counts)
        legal = torch.arange(logits.shape[1], device=counts.device) < counts[:, None]
        targets = torch.zeros_like(logits).masked_scatter(legal, self.tensor(examples.targets))
        divergence = torch.xlogy(targets, targets) - targets * logits.log_softmax(1)
        policy_loss = divergence.sum(1).mean()
        agreement = (logits.argmax(1) == targets.argmax(1)).float().mean()

        few = np.arange(max(2, len(counts) // CRITIC_EVERY))  # a minibatch is in random order
        seen = None if embedding is None else embedding[: len(few)]
        values = self._critic(examples.decisions.take(few), seen, examples.hidden[few])
        returns = self.tensor(examples.returns[few])
        errors = torch.where(returns.isnan(), 0, values - returns.nan_to_num())
        value_loss = errors.square().mean()

        self.descend(policy_loss + self.settings.value_weight * value_loss, fraction)
        figures = (policy_loss, agreement, value_loss)
        return {name: each.item() for name, each in zip(self.losses, figures, strict=True)}
