"""Exploitability descent (Lockhart et al. 2019), for a game of two seats that can be listed.

The policy learns against a response that has read it exactly. That is plain minimisation, so
unlike self-play it does not cycle. All values come from the game's tree, and no deal is sampled.
"""

import numpy as np
import torch
from torch import nn

from ...agents.neural.devices import download
from ...envs import InputError
from ...envs.core.inputs import Inputs
from ...envs.tree.nodes import small_game_root
from ...envs.tree.sequence_form import Level, sequence_form
from ..settings import RunSettings, Schedule, Section
from .base import Algorithm, UpdateStatistics
from .ppo import JUDGED_AT_ONCE
from .subsampling import chances_to_keep

REFRESHED = 4
"""A step works out the policy anew in this many times the `games` sets that it learns from."""


class DescentSettings(Section):
    """`docs/configs.md` explains each key."""

    temperature: Schedule = Schedule(start=0.3, end=0.02)
    entropy: Schedule = Schedule(start=0.05, end=0.002)


class ExploitabilityDescent(Algorithm):
    Settings = DescentSettings
    settings: DescentSettings
    losses = ("response_gain", "entropy")
    refused_keys = dict.fromkeys(
        ("phases", "repeats", "reward", "starts"), "it walks the whole tree, and plays no deals"
    )

    @classmethod
    def check(cls, config: RunSettings) -> None:
        if len(config.rule_sets) > 1 or config.opponent is not None or config.snapshots.share:
            raise InputError("descent takes no mix of rules, no opponent and no snapshots.share")
        small_game_root(config.game, config.rules)

    def build(self) -> nn.Module:
        if self.network.reads_history:
            raise InputError("descent lists observations, so its model cannot read a history")
        rules = self.config.rule_sets[0]
        self.form = form = sequence_form(self.game, rules)
        columns = np.tile(self.game.rule_vector(rules), (len(form.counts), 1))
        inputs = Inputs.of_arrays(self.game, form.observation, form.action_mask, rules=columns)
        self.decisions = self.network.encode(inputs)
        return self.network.model

    def update(self, fraction: float, random: np.random.Generator) -> UpdateStatistics:
        form, config, losses = self.form, self.config, []
        strategy, share = np.zeros(form.size), min(config.games / len(form.counts), 1)
        stale = np.arange(len(form.counts))
        for _ in range(config.steps):
            self._refresh(strategy, stale)
            plan = form.realisation(strategy)
            gradient, figures = self._gradient(strategy, plan, fraction)
            sizes = np.sqrt(np.add.reduceat(gradient**2, form.starts[:-1])) + 1e-12
            self._follow(gradient, chances_to_keep(sizes, share), fraction, random)
            # Where the policy hardly ever goes, its slightly older self will do.
            chances = chances_to_keep(plan[form.parents] + 1e-9, min(REFRESHED * share, 1))
            stale = np.flatnonzero(random.random(len(chances)) < chances)
            losses.append(figures)
        return UpdateStatistics(config.steps * config.games, losses)

    @torch.no_grad()
    def _refresh(self, strategy: np.ndarray, sets: np.ndarray) -> None:
        for first in range(0, len(sets), JUDGED_AT_ONCE):
            decisions, sequences = self.decisions.take_with_legal(sets[first:][:JUDGED_AT_ONCE])
            (logits,) = download(self.network.legal_logits(decisions)[0])
            strategy[sequences] = _softmax(logits.astype(float), decisions.starts[:-1])

    def _gradient(
        self, strategy: np.ndarray, plan: np.ndarray, fraction: float
    ) -> tuple[np.ndarray, dict[str, float]]:
        """[sequences] Of the policy's return against the response, with respect to the logits."""
        form, firsts = self.form, self.form.starts[:-1]
        rival = form.realisation(self._response(plan, self.settings.temperature.at(fraction)))
        values = form.values(rival, lambda level, _: strategy[level.sequences])
        surprise = -np.log(strategy + 1e-30) * form.reach(rival)
        worth = values[:-1] + self.settings.entropy.at(fraction) * surprise
        advantage = worth - np.add.reduceat(strategy * worth, firsts).repeat(form.counts)
        figures = {"response_gain": -values[-1] / 2, "entropy": (plan[:-1] * surprise).sum()}
        return plan[:-1] * advantage, figures

    def _response(self, plan: np.ndarray, temperature: float) -> np.ndarray:
        """A best response, softened so that the gradient does not jump as its choice changes."""
        response, reach = np.zeros(self.form.size), self.form.reach(plan) + 1e-30

        def choose(level: Level, values: np.ndarray) -> np.ndarray:
            own = level.sequences
            response[own] = _softmax(values / (reach[own] * temperature), level.firsts)
            return response[own]

        self.form.values(plan, choose)
        return response

    def _follow(
        self,
        gradient: np.ndarray,
        chances: np.ndarray,
        fraction: float,
        random: np.random.Generator,
    ) -> None:
        """One step, on a sample of the sets that is weighted to have the whole's gradient."""
        kept = random.random(len(chances)) < chances
        kept[chances.argsort()[-2:]] = True  # never too few for batch norm
        decisions, sequences = self.decisions.take_with_legal(np.flatnonzero(kept))
        weighted = gradient[sequences] / chances[kept].repeat(decisions.counts)
        logits = self.network.legal_logits(decisions)[0]
        self.descend(-(logits * self.tensor(weighted.astype(np.float32))).sum(), fraction)


def _softmax(logits: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Within each group that begins at one of the `firsts`."""
    counts = np.diff(firsts, append=len(logits))
    weights = np.exp(logits - np.maximum.reduceat(logits, firsts).repeat(counts))
    return weights / np.add.reduceat(weights, firsts).repeat(counts)
