"""A network, improved at play time by trying its likeliest actions in the likeliest worlds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.special import softmax

from ...envs import InputError, Rules, View
from ...envs.core.inputs import Inputs
from ...envs.core.table import Worlds
from ..agent import Agent
from ..core.checks import views_for
from ..core.randomness import fresh_key, generator, systematic_resample
from ..neural.agent import NetworkAgent
from ..neural.decisions import Decisions
from ..neural.search_heads import SearchHeads
from .playouts import after_each

VERSION = 1
"""Raise it when the search's moves change, so that journals and runs notice."""
CANDIDATES = 4
WORLDS_AT_ONCE = 2048


class _Root(NamedTuple):
    """One decision that is being searched."""

    row: int
    actions: np.ndarray
    weights: np.ndarray
    """[worlds] Each distinct world's share of the belief."""
    worlds: Worlds
    """[actions × worlds] With each action made in each world."""
    random: np.random.Generator

    def luck(self) -> np.ndarray:
        """A key for each of `worlds`. It is the same after each action, so that luck cancels."""
        keys = self.random.integers(2**64, size=len(self.worlds), dtype=np.uint64).view(np.int64)
        return np.tile(keys[: len(self.weights)], len(self.actions))


def heads_of(agent: Agent) -> SearchHeads:
    """The beliefs and the critic of the agent's network."""
    heads = getattr(getattr(agent, "network", None), "heads", None)
    if heads is None:
        raise InputError(
            f'{agent.name} has no beliefs to search by: train with algorithm = "guide"'
        )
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


def with_search(name: str, base: NetworkAgent, budget: int, seed: int | None) -> Agent:
    """The network with search. A solved table leaves nothing to search for, and stays as it is."""
    if base.network.tabular:
        base.name = name
        return base
    return SearchAgent(name, base, budget, seed)


class SearchAgent(Agent):
    """Weighs each likely action of its `base` by what the action is worth in `budget` worlds."""

    needs_views = True

    def __init__(self, name: str, base: NetworkAgent, budget: int, seed: int | None) -> None:
        super().__init__(name, base.game, seed)
        self.base, self.heads, self.budget = base, heads_of(base), budget
        self.trained_rules = base.trained_rules

    def under(self, rules: Rules) -> Agent:
        self.base.under(rules)
        return self

    def fingerprint(self) -> str:
        # Release 0.4.0 had version 1, and stored no version.
        return f"{self.base.fingerprint()}@{self.budget}" + f" v{VERSION}" * (VERSION > 1)

    def worlds(self, view: View, count: int, key: int) -> Worlds:
        return self.base.worlds(view, count, key)

    def evaluate(self, view: View, moves: Any = None) -> Any:
        return self.base.evaluate(view, moves)

    def policy(self, inputs: Inputs) -> np.ndarray:
        return self.base.as_played(self.soft_policy(inputs))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        views, settings = views_for(self.name, inputs), self.heads.settings
        prior = self.base.soft_policy(inputs)
        posterior, roots = np.zeros_like(prior), []
        for row, view in enumerate(views):
            likeliest = np.argsort(-prior[row], kind="stable")[:CANDIDATES]
            actions = likeliest[prior[row, likeliest] > settings.floor * prior[row].max()]
            if len(actions) > 1:
                roots.append(self._root(row, view, actions, generator(inputs, row, self.random)))
            else:
                posterior[row, likeliest[0]] = 1
            waiting = sum(len(root.worlds) for root in roots)
            if waiting >= WORLDS_AT_ONCE or (waiting and row == len(views) - 1):
                for root, values in zip(roots, self._values(roots), strict=True):
                    worth = values[..., views[root.row].seat] @ root.weights
                    logs = np.log(prior[root.row, root.actions]) + worth / settings.temperature
                    posterior[root.row, root.actions] = softmax(logs)
                roots = []
        return posterior

    def _root(
        self, row: int, view: View, actions: np.ndarray, random: np.random.Generator
    ) -> _Root:
        count = self.budget * self.heads.settings.draws
        drawn, belief = believed_worlds(self.base, view, count, fresh_key(random))
        chosen = systematic_resample(belief, self.budget, random)
        kept, times = np.unique(chosen, return_counts=True)
        worlds = after_each(drawn.take(kept), actions)
        return _Root(row, actions, times / self.budget, worlds, random)

    @torch.inference_mode()
    def _values(self, roots: Sequence[_Root]) -> list[np.ndarray]:
        """[actions, worlds, seats] for each: the policy plays on, and then the critic judges."""
        worlds, depth = Worlds.joined([root.worlds for root in roots]), self.heads.settings.depth
        self.base.play_on(worlds, lambda: np.concatenate([root.luck() for root in roots]), depth)
        values = worlds.returns
        if len(going := worlds.unfinished()):
            values[going] = self._judged(worlds.take(going))
        parts = np.split(values, np.cumsum([len(root.worlds) for root in roots])[:-1])
        return [
            part.reshape(len(root.actions), len(root.weights), -1)
            for root, part in zip(roots, parts, strict=True)
        ]

    def _judged(self, worlds: Worlds) -> np.ndarray:
        network = self.base.network
        decisions = network.encode(Inputs.of_worlds(worlds))
        return self.heads.critic(decisions, network(decisions).embedding, worlds.hidden()).numpy()
