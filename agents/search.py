"""A network, improved at play time by trying its likeliest actions in the likeliest worlds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import softmax

from ..envs import InputError, Viewpoint
from ..envs.worlds import Worlds
from .base import SearchingAgent, places_at, sample_places, stacked
from .guide import Guide
from .network_agent import NetworkAgent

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


def guide_of(agent: object) -> Guide:
    guide = agent.network.guide if isinstance(agent, NetworkAgent) else None
    if guide is None:
        name = getattr(agent, "name", agent)
        raise InputError(f'{name} has no beliefs to search by: train with algorithm = "guide"')
    return guide


@torch.inference_mode()
def believed_worlds(
    guide: Guide, viewpoint: Viewpoint, count: int, key: int
) -> tuple[Worlds, np.ndarray]:
    """Worlds that agree with the view, and the share of the seat's belief that each has."""
    worlds = viewpoint.worlds(count, key)
    logs = guide.beliefs(viewpoint.observation[None], worlds.hidden()[None])
    return worlds, softmax(logs[0].double().numpy())


class SearchAgent(SearchingAgent):
    def __init__(self, name: str, policy: NetworkAgent, budget: int, seed: int | None) -> None:
        super().__init__(name, policy.game, seed)
        self.policy, self.guide, self.budget = policy, guide_of(policy), budget
        self.trained_rules = policy.trained_rules

    def decide(self, viewpoints: Sequence[Viewpoint]) -> np.ndarray:
        return sample_places(self.policy.as_played(self.consider(viewpoints)), self.random)

    def consider(self, viewpoints: Sequence[Viewpoint]) -> np.ndarray:
        prior, settings = self.policy.preferences(*stacked(viewpoints)), self.guide.shape
        posterior, trials = np.zeros_like(prior), []
        for row, viewpoint in enumerate(viewpoints):
            likeliest = np.argsort(-prior[row], kind="stable")[:CANDIDATES]
            actions = likeliest[prior[row, likeliest] > settings.floor * prior[row].max()]
            if len(actions) > 1:
                trials.append(self._trial(row, viewpoint, actions))
            else:
                posterior[row, likeliest[0]] = 1
            waiting = sum(len(trial.worlds) for trial in trials)
            if waiting >= WORLDS_AT_ONCE or (waiting and row == len(viewpoints) - 1):
                for trial, values in zip(trials, self._values(trials), strict=True):
                    worth = values[..., viewpoints[trial.row].seat] @ trial.shares
                    logs = np.log(prior[trial.row, trial.actions]) + worth / settings.temperature
                    posterior[trial.row, trial.actions] = softmax(logs)
                trials = []
        return posterior

    def _trial(self, row: int, viewpoint: Viewpoint, actions: np.ndarray) -> Trial:
        drawn, belief = believed_worlds(
            self.guide, viewpoint, self.budget * self.guide.shape.draws, self.fresh_key()
        )
        evenly = (np.arange(self.budget) + self.random.random()) / self.budget
        kept, times = np.unique(np.searchsorted(belief.cumsum()[:-1], evenly), return_counts=True)
        worlds = drawn.take(np.tile(kept, len(actions)))
        worlds.step(np.repeat(actions, len(kept)))
        return Trial(row, actions, times / self.budget, worlds)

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
        for _ in range(self.guide.shape.depth):
            if len(going := worlds.unfinished()):
                choices, chances = self.policy.by_place(*worlds.look(going))
                luck = self.random.random(len(worlds))[twin[going]]
                worlds.step(choices.action_at(places_at(chances, luck)), going)
        values = worlds.returns
        if len(going := worlds.unfinished()):
            values[going] = self._judged(worlds.take(going))
        parts = np.split(values, np.cumsum([len(trial.worlds) for trial in trials])[:-1])
        return [
            part.reshape(len(trial.actions), len(trial.shares), -1)
            for trial, part in zip(trials, parts, strict=True)
        ]

    def _judged(self, worlds: Worlds) -> np.ndarray:
        network, (observation, mask) = self.policy.network, worlds.look()
        situation = network(network.choices(observation, mask)).situation
        return self.guide.critic(situation, observation, worlds.hidden()).numpy()
