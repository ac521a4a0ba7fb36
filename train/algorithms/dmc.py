"""Deep Monte Carlo, the method of DouZero: an action's logit learns the return that followed it."""

from typing import Self

import numpy as np
from pydantic import model_validator

from ...agents.decisions import Decisions
from ...envs import InputError
from ..settings import Schedule, Section
from .base import Algorithm, UpdateStatistics, minibatches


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

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        epsilon = self.settings.epsilon.at(fraction)

        def choose(decisions: Decisions) -> np.ndarray:
            best = self.network(decisions).logits.argmax(1).cpu().numpy()
            any_place = random.integers(decisions.counts)
            return np.where(random.random(len(best)) < epsilon, any_place, best)

        decisions, places, returns, finals = self.play.whole_deals(random, choose)
        losses = []
        for part in minibatches(len(places), self.config.steps, random):
            values = self.network(decisions.take(part)).logits
            predicted = values.gather(1, self.tensor(places[part])[:, None]).squeeze(1)
            loss = (predicted - self.tensor(returns[part])).square().mean()
            self.descend(loss, fraction)
            losses.append({"value_loss": loss.item()})
        return UpdateStatistics(len(places), losses, finals)
