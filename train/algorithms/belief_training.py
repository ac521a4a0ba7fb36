"""Teaches a finished policy what it needs in order to search. The policy itself does not change.

The belief learns to tell the true hidden cards from others that the seat could not rule out. Its
logit is then the log of the weight that turns evenly drawn worlds into likely ones.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from torch import Tensor, nn

from ...agents.core.randomness import sample_indices
from ...agents.models import MODELS
from ...agents.neural.agent import NetworkAgent
from ...agents.neural.devices import download
from ...agents.neural.search_heads import HeadSettings, SearchSettings
from ...envs import InputError
from ...envs.kernels.row import joined_rows
from ..rollouts.collector import Position, SelfPlay
from ..rollouts.examples import Examples
from ..settings import RunSettings
from .base import Algorithm, Loss, UpdateStatistics
from .critic import GAESettings, gae

DECOYS = 3
EVERY = 4
"""Neighbouring decisions teach much the same, so it learns at one step in this many."""


@dataclass(frozen=True)
class BeliefExamples(Examples):
    decoys: np.ndarray
    """[decisions, DECOYS, m] Hidden cards that are not the true ones, but might have been."""
    embedding: np.ndarray
    """The policy's. It has no columns if the model gives none."""
    returns: np.ndarray
    """[decisions, seats] The critic's targets."""


class BeliefTraining(Algorithm):
    """A config names it as `algorithm = "guide"`."""

    losses = ("value_loss", "belief_loss")
    uses_shards = True
    refused_keys = dict.fromkeys(
        ("phases", "repeats", "reward"), "a search needs the game's own values, for every decision"
    )

    @classmethod
    def sections(cls, name: str) -> Mapping[str, type[BaseModel]]:
        return {"search": SearchSettings, "ppo": GAESettings}

    @classmethod
    def check(cls, config: RunSettings) -> None:
        kind = config.network.kind
        if config.start_from is None or (kind in MODELS and MODELS.find(kind).tabular):
            raise InputError('algorithm = "guide" needs start_from, a trained network')
        if config.snapshots.share:
            raise InputError("belief training never changes the policy: drop snapshots.share")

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
        shards, finals = zip(*self.in_shards(self.collect, random), strict=True)
        losses = self.learn(self.loss, shards, math.ceil(steps / EVERY), fraction, random)
        return UpdateStatistics(steps * self.batch.size, losses, finals)

    def collect(
        self, play: SelfPlay, random: np.random.Generator
    ) -> tuple[BeliefExamples, np.ndarray]:
        """One update's examples from these games, and the last rows of the deals that ended."""
        embeddings, values, decoys, steps = [], [], [], []

        def act(position: Position) -> tuple[np.ndarray, None]:
            logits, embedding = self.network(position.decisions)
            value = self.critic(position.decisions, embedding, position.hidden)
            kept = value[:, :0] if embedding is None else embedding
            probs, kept, value = download(logits.softmax(1), kept, value)
            embeddings.append(kept)
            values.append(value)
            return sample_indices(self.policy.as_played(probs), random), None

        play.prepare(random)
        for step in range(self.config.steps):
            if step % EVERY == 0:
                worlds = self.batch.worlds(DECOYS, int(random.integers(2**63)), rows=play.rows)
                decoys.append(worlds.hidden().reshape(len(play.rows), DECOYS, -1))
            steps.append(play.turn(act))
        act(play.position())  # for the value of where the games stand

        rewards, done = np.stack([s.rewards for s in steps]), np.stack([s.done for s in steps])
        returns = gae(rewards, done, np.stack(values), self.config.ppo.gae_lambda) + values[:-1]
        used = zip(steps[::EVERY], decoys, embeddings[:-1:EVERY], returns[::EVERY], strict=True)
        parts = [
            BeliefExamples(step.position.decisions, step.position.hidden, *arrays)
            for step, *arrays in used
        ]
        return BeliefExamples.joined(parts), joined_rows([step.finals for step in steps])

    def loss(self, part: BeliefExamples) -> Loss:
        kept, returns = self.tensors(part.embedding, part.returns)
        embedding = kept if kept.shape[1] else None
        values = self.critic(part.decisions, embedding, part.hidden)
        value_loss = (values - returns).square().mean()
        worlds = np.concatenate([part.hidden[:, None], part.decoys], axis=1)  # the true one first
        logits = self.heads.belief_logits(part.decisions, embedding, worlds)
        belief_loss = -logits.log_softmax(1)[:, 0].mean()
        return value_loss + belief_loss, [value_loss, belief_loss]

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.network.load_tensors(self.averaged.tensors())
        super().restore(state)
