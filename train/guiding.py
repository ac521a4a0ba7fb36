"""Teaches a finished policy what it needs in order to search. The policy itself does not change.

The beliefs learn to tell the true hidden cards from others that the seat could not rule out. Their
score is then the log of the weight that turns evenly drawn worlds into likely ones.
"""

import functools
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from ..agents.chance import sample_places
from ..agents.network_agent import NetworkAgent
from ..agents.search import guide_of
from .collection import Position, new_play
from .config import Config
from .learner import Learner, Lesson, new_network
from .ppo import advantages
from .ranks import Ranks

DECOYS = 3
EVERY = 4
"""Neighbouring decisions teach much the same, so it learns at one step in this many."""


class GuideLearner(Learner):
    losses = ("value_loss", "belief_loss")

    def __init__(self, config: Config, ranks: Ranks) -> None:
        network = new_network(config)
        self.mixed = network.game.mixed_strategy
        self.policy = NetworkAgent("the policy", network.requires_grad_(False), {}, self.mixed, 0)
        self.guide = guide_of(self.policy).requires_grad_(True)
        self.critic = self.guide.critic
        self.play = new_play(config, ranks, network)
        super().__init__(config, ranks, network, self.guide, self.play.batch)

    def update(self, fraction: float, random: np.random.Generator) -> Lesson:
        turns, decoys = [], {}
        self.play.prepare(random)
        with torch.no_grad():
            for step in range(self.config.steps):
                if step % EVERY == 0:
                    worlds = self.batch.worlds(DECOYS, int(random.integers(2**63)))
                    decoys[step] = worlds.hidden().reshape(self.batch.size, DECOYS, -1)
                turns.append(self.play.turn(functools.partial(self._decide, random)))
            _, (_, last_values) = self._decide(random, self.play.position())
        values = np.stack([turn.notes[1] for turn in turns])
        targets = values + advantages(turns, values, last_values, self.config.ppo.gae_lambda)
        losses = [
            self._learn(turns[i].position, turns[i].notes[0], targets[i], decoys[i], fraction)
            for i in decoys
        ]
        return Lesson(len(turns) * self.batch.size, losses, [turn.finals for turn in turns])

    def restore(self, averaged: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> None:
        self.network.load_state_dict(averaged)
        super().restore(averaged, state)

    def _decide(
        self, random: np.random.Generator, position: Position
    ) -> tuple[np.ndarray, tuple[Tensor, np.ndarray]]:
        scores, situation = self.network(position.choices)
        places = sample_places(self.policy.as_played(scores.softmax(1).cpu().numpy()), random)
        values = self.guide.critic(situation, position.choices.observation, position.hidden)
        return places, (situation, values.cpu().numpy())

    def _learn(
        self,
        position: Position,
        situation: Tensor,
        targets: np.ndarray,
        decoys: np.ndarray,
        fraction: float,
    ) -> dict[str, float]:
        observation, hidden = position.choices.observation, position.hidden
        values = self.guide.critic(situation, observation, hidden)
        value_loss = (values - self.tensor(targets)).square().mean()
        beliefs = self.guide.beliefs(observation, np.concatenate([hidden[:, None], decoys], axis=1))
        belief_loss = -beliefs.log_softmax(1)[:, 0].mean()
        self.descend(value_loss + belief_loss, fraction)
        return {"value_loss": value_loss.item(), "belief_loss": belief_loss.item()}
