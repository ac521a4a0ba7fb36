"""Teaches a finished policy what it needs in order to search. The policy itself does not change.

The beliefs learn to tell the true hidden cards from others that the seat could not rule out. In a
game with clues those differ from the truth by a swap of two cards. In any other they are whole
worlds, drawn evenly. Either way a logit is then the log of how likely the play has made a world.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from torch import Tensor, nn

from ...agents.core.randomness import fresh_key, sample_indices
from ...agents.knowledge import knowledge_of
from ...agents.models import MODELS
from ...agents.neural.agent import NetworkAgent
from ...agents.neural.card_beliefs import read_clues
from ...agents.neural.devices import download
from ...agents.neural.search_heads import HeadSettings, SearchSettings
from ...agents.search.card_swaps import swaps_of
from ...envs import InputError
from ...envs.core.inputs import Inputs
from ...envs.kernels.row import joined_rows
from ..rollouts.collector import Position, SelfPlay
from ..rollouts.examples import Examples
from ..settings import RunSettings
from .base import Algorithm, Loss, UpdateStatistics
from .critic import GAESettings, gae

DECOYS, SWAPS = 3, 128
EVERY = 4
"""Neighbouring decisions teach much the same, so it learns at one step in this many."""


@dataclass(frozen=True)
class BeliefExamples(Examples):
    decoys: np.ndarray
    """[decisions, …] Hidden cards that might have been, or the swaps that lead to such cards."""
    clues: np.ndarray
    """With swaps, what `read_clues` gives. Otherwise it has no columns."""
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
        if knowledge_of(self.game).clues is not None:
            reads = {"card_beliefs": True}
        settings = HeadSettings(**dict(self.settings), **critic, **reads)
        self.heads = network.heads or network.add_heads(settings)  # a resumed run has its own
        self.critic = self.heads.critic
        self.policy = NetworkAgent("the policy", network, None, self.mixed, 0)
        return self.heads

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        steps = self.config.steps
        if self.heads.cards is not None:
            self.batch.keep_history()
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
                decoys.append(self._decoys(play.rows, fresh_key(random)))
            steps.append(play.turn(act))
        act(play.position())  # for the value of where the games stand

        rewards, done = np.stack([s.rewards for s in steps]), np.stack([s.done for s in steps])
        returns = gae(rewards, done, np.stack(values), self.config.ppo.gae_lambda) + values[:-1]
        used = zip(steps[::EVERY], decoys, embeddings[:-1:EVERY], returns[::EVERY], strict=True)
        parts = [
            BeliefExamples(step.position.decisions, step.position.hidden, *rivals, *arrays)
            for step, rivals, *arrays in used
        ]
        return BeliefExamples.joined(parts), joined_rows([step.finals for step in steps])

    def _decoys(self, rows: np.ndarray, key: int) -> tuple[np.ndarray, np.ndarray]:
        """The `decoys` and the `clues` of these games' decisions."""
        if self.heads.cards is None:
            hidden = self.batch.worlds(DECOYS, key, rows=rows).hidden()
            return hidden.reshape(len(rows), DECOYS, -1), np.zeros((len(rows), 0), np.int8)
        inputs = Inputs.of_batch(self.batch, rows, self.batch.look(rows))
        return swaps_of(self.game, self.batch.true_rows(rows), SWAPS, key), read_clues(inputs)

    def loss(self, part: BeliefExamples) -> Loss:
        kept, returns = self.tensors(part.embedding, part.returns)
        embedding = kept if kept.shape[1] else None
        values = self.critic(part.decisions, embedding, part.hidden)
        value_loss = (values - returns).square().mean()
        belief_loss = self._belief_loss(part, embedding)
        return value_loss + belief_loss, [value_loss, belief_loss]

    def _belief_loss(self, part: BeliefExamples, embedding: Tensor | None) -> Tensor:
        if self.heads.cards is None:
            worlds = np.concatenate([part.hidden[:, None], part.decoys], axis=1)  # the truth first
            logits = self.heads.belief_logits(part.decisions, embedding, worlds)
            return -logits.log_softmax(1)[:, 0].mean()
        scores, terms = self.heads.cards(part.clues).flatten(1), self.tensor(part.decoys).long()
        lost, gained = scores.gather(1, terms.flatten(1)).view(terms.shape).sum(3).unbind(2)
        return nn.functional.softplus(gained - lost).mean()

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.network.load_tensors(self.averaged.tensors())
        super().restore(state)
