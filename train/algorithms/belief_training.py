"""Teaches a finished policy what it needs in order to search. The policy itself does not change.

The belief learns to tell the true hidden cards from others that the seat could not rule out. Its
logit is then the log of the weight that turns evenly drawn worlds into likely ones.
"""

import functools
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import BaseModel
from torch import Tensor, nn

from ...agents.core.chance import sample_indices
from ...agents.models import MODELS
from ...agents.neural.agent import NetworkAgent
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download
from ...agents.neural.search_heads import HeadSettings, SearchSettings
from ...envs import InputError
from ...envs.kernels.row import joined_rows
from ..rollouts.collector import Position, SelfPlay
from .base import Algorithm, Loss, UpdateStatistics
from .ppo import CriticSettings, advantages

if TYPE_CHECKING:
    from ..config.schema import Config

DECOYS = 3
EVERY = 4
"""Neighbouring decisions teach much the same, so it learns at one step in this many."""


class Notes(NamedTuple):
    embedding: np.ndarray
    """It has no columns if the model gives none."""
    values: np.ndarray


class Examples(NamedTuple):
    decisions: Decisions
    embedding: np.ndarray
    worlds: np.ndarray
    """[decisions, 1 + DECOYS, m] Hidden states, the true one first."""
    targets: np.ndarray
    """[decisions, seats] For the critic."""

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(self.decisions.take(rows), *(each[rows] for each in self[1:]))


class SearchTraining(Algorithm):
    losses = ("value_loss", "belief_loss")
    uses_shards = True

    @classmethod
    def sections(cls, name: str) -> Mapping[str, type[BaseModel]]:
        return {"search": SearchSettings, "ppo": CriticSettings}

    @classmethod
    def check(cls, config: "Config") -> None:
        kind = config.network.kind
        if config.start_from is None or (kind in MODELS and MODELS.find(kind).tabular):
            raise InputError('algorithm = "guide" needs start_from, a trained network to guide')
        if config.snapshots.share:
            raise InputError("a guide run's policy never changes, so it takes no snapshots.share")

    @property
    def mixed(self) -> bool:
        return self.network.was_mixed

    def build(self) -> nn.Module:
        network = self.network
        network.model.requires_grad_(False)
        critic = self.config.ppo.model_dump(exclude={"gae_lambda"})
        reads = {"belief_reads_policy": True, "belief_reads_signals": "signals" in network.needs}
        settings = HeadSettings(**dict(self.settings), **critic, **reads)
        self.heads = network.heads or network.add_heads(settings)  # a resumed run has its own
        self.critic = self.heads.critic
        self.policy = NetworkAgent("the policy", network, None, self.mixed, 0)
        return self.heads

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        steps = self.config.steps
        shards, finals = zip(*self.in_shards(self._collect, random), strict=True)
        losses = self.learn(self._loss, shards, math.ceil(steps / EVERY), fraction, random)
        return UpdateStatistics(steps * self.batch.size, losses, finals)

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.network.load_tensors(self.averaged.tensors())
        super().restore(state)

    def _collect(self, play: SelfPlay, random: np.random.Generator) -> tuple[Examples, np.ndarray]:
        decide, turns, decoys = functools.partial(self._decide, random), [], []
        play.prepare(random)
        for step in range(self.config.steps):
            if step % EVERY == 0:
                worlds = self.batch.worlds(DECOYS, int(random.integers(2**63)), rows=play.rows)
                decoys.append(worlds.hidden().reshape(len(play.rows), DECOYS, -1))
            turns.append(play.turn(decide))
        values = np.stack([turn.notes.values for turn in turns])
        last_values = decide(play.position())[1].values
        targets = values + advantages(turns, values, last_values, self.config.ppo.gae_lambda)
        used = turns[::EVERY]
        truth = np.concatenate([turn.position.hidden for turn in used])
        examples = Examples(
            Decisions.joined([turn.position.decisions for turn in used]),
            np.concatenate([turn.notes.embedding for turn in used]),
            np.concatenate([truth[:, None], np.concatenate(decoys)], axis=1),
            np.concatenate(targets[::EVERY]),
        )
        return examples, joined_rows([turn.finals for turn in turns])

    def _decide(self, random: np.random.Generator, position: Position) -> tuple[np.ndarray, Notes]:
        logits, embedding = self.network(position.decisions)
        values = self.heads.critic(position.decisions, embedding, position.hidden)
        kept = values[:, :0] if embedding is None else embedding
        chances, *notes = download(logits.softmax(1), kept, values)
        return sample_indices(self.policy.as_played(chances), random), Notes(*notes)

    def _loss(self, examples: Examples) -> Loss:
        decisions, worlds = examples.decisions, examples.worlds
        kept, targets = self.tensors(examples.embedding, examples.targets)
        embedding = kept if kept.shape[1] else None
        values = self.heads.critic(decisions, embedding, np.ascontiguousarray(worlds[:, 0]))
        value_loss = (values - targets).square().mean()
        logits = self.heads.belief_logits(decisions, embedding, worlds)
        belief_loss = -logits.log_softmax(1)[:, 0].mean()
        return value_loss + belief_loss, [value_loss, belief_loss]
