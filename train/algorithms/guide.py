"""Teaches a finished policy what it needs in order to search. The policy itself does not change.

The belief learns to tell the true hidden cards from others that the seat could not rule out. Its
logit is then the log of the weight that turns evenly drawn worlds into likely ones.
"""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor, nn

from ...agents.chance import sample_places
from ...agents.models import MODELS
from ...agents.network_agent import NetworkAgent
from ...agents.search_heads import HeadSettings, SearchSettings
from ...envs import InputError
from ..collection import Position, Turn
from .base import Algorithm, UpdateStatistics
from .ppo import CriticSettings, advantages

if TYPE_CHECKING:
    from ..config import Config

DECOYS = 3
EVERY = 4
"""Neighbouring decisions teach much the same, so it learns at one step in this many."""


class Notes(NamedTuple):
    embedding: Tensor | None
    values: np.ndarray


class SearchTraining(Algorithm):
    losses = ("value_loss", "belief_loss")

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
        return self.game.mixed_strategy

    def build(self) -> nn.Module:
        network = self.network
        network.model.requires_grad_(False)
        critic = self.config.ppo.model_dump(include={"critic_width", "critic_reads_policy"})
        settings = HeadSettings(**dict(self.settings), **critic, belief_reads_policy=True)
        self.heads = network.heads or network.add_heads(settings)  # a resumed run has its own
        self.critic = self.heads.critic
        self.policy = NetworkAgent("the policy", network, None, self.mixed, 0)
        return self.heads

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        turns, decoys = [], {}
        self.play.prepare(random)
        with torch.no_grad():
            for step in range(self.config.steps):
                if step % EVERY == 0:
                    worlds = self.batch.worlds(DECOYS, int(random.integers(2**63)))
                    decoys[step] = worlds.hidden().reshape(self.batch.size, DECOYS, -1)
                turns.append(self.play.turn(functools.partial(self._decide, random)))
            last_values = self._decide(random, self.play.position())[1].values
        values = np.stack([turn.notes.values for turn in turns])
        targets = values + advantages(turns, values, last_values, self.config.ppo.gae_lambda)
        losses = [self._learn(turns[i], targets[i], decoys[i], fraction) for i in decoys]
        finals = [turn.finals for turn in turns]
        return UpdateStatistics(len(turns) * self.batch.size, losses, finals)

    def restore(self, state: Mapping[str, Tensor]) -> None:
        self.network.load_tensors(self.averaged.tensors())
        super().restore(state)

    def _decide(self, random: np.random.Generator, position: Position) -> tuple[np.ndarray, Notes]:
        logits, embedding = self.network(position.decisions)
        places = sample_places(self.policy.as_played(logits.softmax(1).cpu().numpy()), random)
        values = self.heads.critic(position.decisions, embedding, position.hidden)
        return places, Notes(embedding, values.cpu().numpy())

    def _learn(
        self, turn: Turn[Notes], targets: np.ndarray, decoys: np.ndarray, fraction: float
    ) -> dict[str, float]:
        (_, decisions, hidden), embedding = turn.position, turn.notes.embedding
        values = self.heads.critic(decisions, embedding, hidden)
        value_loss = (values - self.tensor(targets)).square().mean()
        worlds = np.concatenate([hidden[:, None], decoys], axis=1)
        logits = self.heads.belief_logits(decisions, embedding, worlds)
        belief_loss = -logits.log_softmax(1)[:, 0].mean()
        self.descend(value_loss + belief_loss, fraction)
        return {"value_loss": value_loss.item(), "belief_loss": belief_loss.item()}
