"""A network, improved at play time by trying its likeliest actions in the likeliest worlds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import softmax

from ...envs import InputError, Rules, View
from ...envs.core.inputs import Inputs
from ...envs.core.worlds import Worlds
from ..agent import Agent, views_for
from ..core.chance import fresh_key, generator, systematic_resample
from ..neural.agent import NetworkAgent
from ..neural.decisions import Decisions
from ..neural.search_heads import SearchHeads

CANDIDATES = 4
WORLDS_AT_ONCE = 2048


class Trial(NamedTuple):
    """One decision's candidates, each made in each of its worlds."""

    row: int
    actions: np.ndarray
    shares: np.ndarray
    """[worlds] Of the belief."""
    worlds: Worlds
    """[actions × worlds]"""
    random: np.random.Generator


def heads_of(agent: object) -> SearchHeads:
    heads = agent.network.heads if isinstance(agent, NetworkAgent) else None
    if heads is None:
        name = getattr(agent, "name", agent)
        raise InputError(f'{name} has no beliefs to search by: train with algorithm = "guide"')
    return heads


@torch.inference_mode()
def believed_worlds(agent: Any, view: View, count: int, key: int) -> tuple[Worlds, np.ndarray]:
    """Worlds that agree with the view, and the share of the seat's belief that each has."""
    heads, network = heads_of(agent), agent.network
    worlds = view.worlds(count, key, history=network.reads_history)
    decisions, embedding = Decisions.bare(view.observation[None], view.action_mask[None]), None
    if heads.settings.belief_reads_policy:
        decisions = network.encode(Inputs.of_views([view]))
        embedding = network(decisions).embedding
    logits = heads.belief_logits(decisions, embedding, worlds.hidden()[None])
    return worlds, softmax(logits[0].double().numpy())


def searching(name: str, base: NetworkAgent, budget: int, seed: int | None) -> Agent:
    """The network with search. A solved game leaves nothing to search for."""
    if base.network.tabular:
        base.name = name
        return base
    return SearchAgent(name, base, budget, seed)


class SearchAgent(Agent):
    needs_views = True

    def __init__(self, name: str, base: NetworkAgent, budget: int, seed: int | None) -> None:
        super().__init__(name, base.game, seed)
        self.base, self.heads, self.budget = base, heads_of(base), budget
        self.trained_rules = base.trained_rules

    def under(self, rules: Rules) -> Agent:
        self.base.under(rules)
        return self

    def fingerprint(self) -> str:
        return f"{self.base.fingerprint()}@{self.budget}"

    def policy(self, inputs: Inputs) -> np.ndarray:
        return self.base.as_played(self.soft_policy(inputs))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        views, settings = views_for(self, inputs), self.heads.settings
        prior = self.base.soft_policy(inputs)
        posterior, trials = np.zeros_like(prior), []
        for row, view in enumerate(views):
            likeliest = np.argsort(-prior[row], kind="stable")[:CANDIDATES]
            actions = likeliest[prior[row, likeliest] > settings.floor * prior[row].max()]
            if len(actions) > 1:
                trials.append(self._trial(row, view, actions, generator(inputs, row, self.random)))
            else:
                posterior[row, likeliest[0]] = 1
            waiting = sum(len(trial.worlds) for trial in trials)
            if waiting >= WORLDS_AT_ONCE or (waiting and row == len(views) - 1):
                for trial, values in zip(trials, self._values(trials), strict=True):
                    worth = values[..., views[trial.row].seat] @ trial.shares
                    logs = np.log(prior[trial.row, trial.actions]) + worth / settings.temperature
                    posterior[trial.row, trial.actions] = softmax(logs)
                trials = []
        return posterior

    def _trial(
        self, row: int, view: View, actions: np.ndarray, random: np.random.Generator
    ) -> Trial:
        count = self.budget * self.heads.settings.draws
        drawn, belief = believed_worlds(self.base, view, count, fresh_key(random))
        kept, times = np.unique(
            systematic_resample(belief, self.budget, random), return_counts=True
        )
        worlds = drawn.take(np.tile(kept, len(actions)))
        worlds.step(np.repeat(actions, len(kept)))
        return Trial(row, actions, times / self.budget, worlds, random)

    @torch.inference_mode()
    def _values(self, trials: Sequence[Trial]) -> list[np.ndarray]:
        """[actions, worlds, seats] for each: the policy plays on, and then the critic judges."""
        worlds = Worlds.joined([trial.worlds for trial in trials])
        # A world's candidates share their luck, so that it cancels between them.
        twins, first = [], 0
        for trial in trials:
            twins.append(first + np.tile(np.arange(len(trial.shares)), len(trial.actions)))
            first += len(trial.worlds)
        twin = np.concatenate(twins)
        for _ in range(self.heads.settings.depth):
            if len(going := worlds.unfinished()):
                luck = np.concatenate([trial.random.random(len(trial.worlds)) for trial in trials])
                inputs = Inputs.of_worlds(worlds, going)
                worlds.step(self.base.actions_at(inputs, luck[twin[going]]), going)
        values = worlds.returns
        if len(going := worlds.unfinished()):
            values[going] = self._judged(worlds.take(going))
        parts = np.split(values, np.cumsum([len(trial.worlds) for trial in trials])[:-1])
        return [
            part.reshape(len(trial.actions), len(trial.shares), -1)
            for trial, part in zip(trials, parts, strict=True)
        ]

    def _judged(self, worlds: Worlds) -> np.ndarray:
        network = self.base.network
        decisions = network.encode(Inputs.of_worlds(worlds))
        return self.heads.critic(decisions, network(decisions).embedding, worlds.hidden()).numpy()
