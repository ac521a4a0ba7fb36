"""Deep Monte Carlo, the method of DouZero: an action's logit learns the return that followed it."""

from typing import Self

import numpy as np
from pydantic import model_validator

from ...agents.neural.decisions import Decisions
from ...envs import InputError
from ..rollouts.collector import Deals, SelfPlay
from ..settings import Schedule, Section
from .base import Algorithm, Loss, UpdateStatistics


class DMCSettings(Section):
    epsilon: Schedule = Schedule(start=0.1, end=0.02)

    @model_validator(mode="after")
    def _is_probability(self) -> Self:
        if max(self.epsilon.start, self.epsilon.end) > 1:
            raise InputError("dmc.epsilon is a probability, so it is at most 1")
        return self


class DeepMonteCarlo(Algorithm):
    """An update plays one whole deal in each game, and learns from it in `steps` minibatches."""

    Settings = DMCSettings
    losses = ("value_loss",)
    learns_policy = False
    uses_shards = True

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        epsilon = self.settings.epsilon.at(fraction)

        def collect(play: SelfPlay, random: np.random.Generator) -> Deals:
            def choose(decisions: Decisions) -> np.ndarray:
                best = self.network(decisions).logits.argmax(1).cpu().numpy()
                any_choice = random.integers(decisions.counts)
                return np.where(random.random(len(best)) < epsilon, any_choice, best)

            return play.whole_deals(random, choose)

        shards = self.in_shards(collect, random)
        losses = self.learn(self.loss, shards, self.config.steps, fraction, random)
        finals = [each for shard in shards for each in shard.finals]
        return UpdateStatistics(sum(len(shard.choices) for shard in shards), losses, finals)

    def loss(self, deals: Deals) -> Loss:
        choices, returns = self.tensors(deals.choices, deals.returns)
        predicted = self.network(deals.decisions).logits.gather(1, choices[:, None]).squeeze(1)
        loss = (predicted - returns).square().mean()
        return loss, [loss]
