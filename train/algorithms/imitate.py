"""Learning from another agent, or from records: the cross-entropy to what the teacher would do."""

import copy
import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import nn

from ... import agents
from ...agents.core.composite import leaves
from ...agents.core.names import frozen
from ...agents.core.randomness import sample_indices
from ...agents.custom.fingerprints import declared
from ...agents.neural.decisions import Decisions
from ...envs import DecisionBatch, InputError, get_game, read_decisions
from ...envs.core.engine import Engine
from ...envs.core.inputs import Inputs
from ...envs.errors import whole_number
from ...envs.kernels.row import joined_rows
from ...envs.records.datasets import decisions_of
from ...envs.records.index import RecordIndex
from ..rollouts.collector import Position, SelfPlay
from ..rollouts.examples import Examples, minibatches
from ..settings import RunSettings, Weight
from .base import Algorithm, Loss, UpdateStatistics
from .critic import CriticSettings, new_critic

CRITIC_EVERY = 4
"""A deal's decisions share one return, so the critic learns from one in this many."""
READ_AT_ONCE = 4096


class ImitationSettings(CriticSettings):
    """`docs/configs.md` explains each key."""

    teacher: str | None = None
    soft: bool = True
    records: str | list[str] | None = Field(default=None, min_length=1)
    seats: list[int] | None = Field(default=None, min_length=1)
    value_weight: Weight = 0.5

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.teacher is None) == (self.records is None):
            raise InputError(
                "give one of imitate.teacher, an agent, and imitate.records, its files"
            )
        if self.teacher is not None and self.seats is not None:
            raise InputError("imitate.seats is for records; a teacher plays every seat")
        if self.records is not None and not self.soft:
            raise InputError("imitate.soft is for a teacher; records hold only the moves made")
        return self

    def agents(self) -> list[str]:
        return [] if self.teacher is None else [self.teacher]


@dataclass(frozen=True)
class Demonstrations(Examples):
    PER_ACTION = ("targets",)

    targets: np.ndarray
    """[legal] The teacher's probabilities."""
    returns: np.ndarray
    """[decisions, seats] Of each decision's deal; NaN if it was not finished."""


class Imitation(Algorithm):
    """An update takes `games` whole deals, and learns from them in `steps` minibatches.

    A critic learns beside the policy, so that PPO has one to go on with.
    """

    Settings = ImitationSettings
    settings: ImitationSettings
    losses = ("policy_loss", "agreement", "value_loss")
    uses_shards = adds_side_loss = True
    refused_keys = dict.fromkeys(
        ["repeats", "reward"], "it learns from moves, and not from their returns"
    )

    @classmethod
    def check(cls, config: RunSettings) -> None:
        settings = cls.settings_in(config)
        if config.snapshots.share:
            raise InputError("snapshots.share is for self-play, and imitate follows its teacher")
        if settings.records is not None and (keys := config.frozen_agents()):
            raise InputError(f"records have been played already, so they take no {min(keys)}")
        if settings.records is not None and config.starts is not None:
            raise InputError("records have been played already, so they take no starts")
        if settings.records is not None and config.without_history:
            raise InputError("without_history is a share of the games played, and not of records")
        for seat in settings.seats or ():
            whole_number("a seat of imitate.seats", seat, 0, get_game(config.game).seats - 1)

    def build(self) -> nn.Module:
        settings, config, network = self.settings, self.config, self.network
        if settings.records is None:
            name = frozen(str(settings.teacher), config.game, config.rules, config.best)
            self.teacher = agents.load(name, config.game, config.rule_sets, seed=0)
            self._source = {name: declared(self.teacher)}
        else:
            self.records = self._indexed(settings.records)
            self._source = {str(settings.records): self.records.fingerprint}
        self.critic = new_critic(network, settings)
        return nn.ModuleList([network.model, self.critic])

    def can_use_shards(self) -> bool:
        is_read = self.settings.records is not None
        return (is_read or self.teacher.parallel_by_default) and super().can_use_shards()

    def sources(self) -> dict[str, str]:
        return super().sources() | self._source

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        if self.settings.records is None:
            self.batch.keep_history()  # the teacher may ask for it
            shards, finals = zip(*self.in_shards(self.collect, random), strict=True)
        else:
            read, finals = self._read(random), []
            parts = minibatches(len(read), self.sharding.shards, random)
            shards = [*map(read.take, parts)] if parts[1:] else [read]
        losses = self.learn(self.loss, shards, self.config.steps, fraction, random)
        return UpdateStatistics(sum(map(len, shards)), losses, finals)

    def collect(
        self, play: SelfPlay, random: np.random.Generator
    ) -> tuple[Demonstrations, np.ndarray]:
        """One deal in each game, played by the teacher."""
        teacher = self.teacher if play is self.play else copy.deepcopy(self.teacher)
        teacher.reseed(int(random.integers(2**32)))
        turns, returns = play.turns_to_the_end(
            random, functools.partial(self._ask, teacher, random)
        )
        decisions = Decisions.joined([turn.position.decisions for turn in turns])
        targets, hidden = map(np.concatenate, zip(*(turn.notes for turn in turns), strict=True))
        finals = joined_rows([turn.finals for turn in turns])
        return Demonstrations(decisions, hidden, targets, returns), finals

    def _ask(
        self, teacher: agents.Agent, random: np.random.Generator, rows: np.ndarray, at: Position
    ) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
        """Draw the move from the teacher's odds, so the student also sees what follows a slip."""
        inputs = Inputs.of_batch(self.batch, rows, self.batch.look(rows))
        # A student that samples must learn the odds that the teacher really plays by.
        networks = (getattr(each, "network", None) for each in leaves(teacher))
        gives_values = any(getattr(each, "gives_values", False) for each in networks)
        is_soft = self.settings.soft and not self.mixed and not gives_values
        chances = teacher.soft_policy(inputs) if is_soft else teacher.policy(inputs)
        targets = chances[inputs.action_mask].astype(np.float32)
        choices = sample_indices(at.decisions.by_choice(targets), random)
        return choices, (targets, self.batch.hidden(rows))

    def loss(self, examples: Demonstrations) -> Loss:
        decisions = examples.decisions
        (logits, embedding), side = self.output_on(examples)
        few = np.arange(max(2, len(logits) // CRITIC_EVERY))  # a minibatch is in random order
        targets, returns = self.tensors(
            decisions.by_choice(examples.targets), examples.returns[few]
        )
        divergence = torch.xlogy(targets, targets) - targets * logits.log_softmax(1)
        policy_loss = divergence.sum(1).mean()
        agreement = (logits.argmax(1) == targets.argmax(1)).float().mean()

        seen = None if embedding is None else embedding[: len(few)]
        values = self.critic(decisions.take(few), seen, examples.hidden[few])
        errors = torch.where(returns.isnan(), 0, values - returns.nan_to_num())
        value_loss = errors.square().mean()
        loss = policy_loss + self.settings.value_weight * value_loss
        return sum(side, loss), [policy_loss, agreement, value_loss, *side]

    def _indexed(self, files: str | list[str]) -> RecordIndex:
        book = self.game.rulebook
        trained = [book.without_pins(each) for each in self.config.rule_sets]

        def check(engine: Engine) -> None:
            if engine.game is not self.game:
                raise InputError(f"this is a record of {engine.game.name}, not {self.game.name}")
            if (rules := book.without_pins(engine.rules)) not in trained:
                raise InputError(f"its rules, {book.describe(rules)}, are not among the config's")

        index = RecordIndex(files, check)
        if not next(read_decisions(files, 1, seats=self.settings.seats, skip_forced=True), None):
            raise InputError("the records hold no decision to learn from")
        return index

    def _read(self, random: np.random.Generator) -> Demonstrations:
        """Deals from the records, drawn afresh for each update so that there is nothing to save."""
        seats, history, parts = self.settings.seats, self.network.reads_history, []
        while not parts:  # a few short deals may have had no choice in them
            drawn = self.records.sample(self.config.games, random)
            parts = [*map(self._recorded, decisions_of(drawn, READ_AT_ONCE, seats, True, history))]
        return Demonstrations.joined(parts)

    def _recorded(self, batch: DecisionBatch) -> Demonstrations:
        history: Any = None if batch.history is None else (batch.history, batch.lengths)
        arrays = batch.observation, batch.action_mask, history, batch.rules
        decisions = self.network.encode(Inputs.of_arrays(self.game, *arrays))
        targets = decisions.actions == np.repeat(batch.action, decisions.counts)
        return Demonstrations(
            decisions, batch.hidden, targets.astype(np.float32), batch.deal_returns
        )
