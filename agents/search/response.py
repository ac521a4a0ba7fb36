"""An agent made to beat one other: it reads that agent's habits, and plays its choices out."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from ...envs import View
from ...envs.core.inputs import Inputs
from ...envs.core.worlds import Worlds
from ...envs.errors import BrokenRule
from ..agent import Agent, views_for
from ..baselines.rollout import MARGIN, by_heats
from ..core.chance import generator, one_hot, systematic_resample
from .particle_filter import likely_worlds

WORLDS = 128
"""In which it plays out. It infers with twice as many."""
CANDIDATES = 16
FLOOR = 0.01
"""Where play is not mixed, an action with under this share of the likeliest one's is not tried."""


class ReadingResponse(Agent):
    """It improves on its `own` policy, on the assumption that the other side plays as `target`."""

    needs_views = True

    def __init__(self, own: Agent, target: Agent, seed: int | None = None) -> None:
        super().__init__(f"a response to {target.name}", own.game, seed)
        self._own, self._target = own, target
        self.can_be_copied = own.can_be_copied and target.can_be_copied

    def policy(self, inputs: Inputs) -> np.ndarray:
        return one_hot(self.game, self.sample(inputs))

    def sample(self, inputs: Inputs) -> np.ndarray:
        actions, priors = self._own.sample(inputs), self._own.soft_policy(inputs)
        for place, view in enumerate(views_for(self, inputs)):
            usual = int(actions[place])
            if len(rivals := np.setdiff1d(self._candidates(view, priors[place]), usual)):
                random = generator(inputs, place, self.random)
                actions[place] = self._best(view, usual, rivals, random)
        return actions

    def _candidates(self, view: View, prior: np.ndarray) -> np.ndarray:
        legal = np.flatnonzero(view.action_mask)
        if np.isin(prior[legal], (0, 1)).all():  # a policy that does not say what comes second
            return legal
        likeliest = legal[np.argsort(-prior[legal], kind="stable")[:CANDIDATES]]
        floor = 0 if self.game.mixed_strategy else FLOOR
        return likeliest[prior[likeliest] >= floor * prior.max()]

    def _best(self, view: View, usual: int, rivals: np.ndarray, random: np.random.Generator) -> int:
        team = next(seats for seats in self.game.lineups if view.seat in seats)
        policies = [self._own if seat in team else self._target for seat in range(self.game.seats)]
        drawn, belief = likely_worlds(view, policies, 2 * WORLDS, random)
        worlds = drawn.take(random.permutation(systematic_resample(belief, WORLDS, random)))
        returns_of = functools.partial(_played_out, policies, view.seat, random)
        # A mixed policy's own draw is no likelier to be right than its rivals are.
        return by_heats(
            worlds, usual, rivals, returns_of, 0 if self.game.mixed_strategy else MARGIN
        )


def _played_out(
    policies: Sequence[Agent],
    seat: int,
    random: np.random.Generator,
    worlds: Worlds,
    actions: np.ndarray,
) -> np.ndarray:
    """[actions, worlds] The seat's returns. A world's actions share their luck, so it cancels."""
    twin = np.tile(np.arange(len(worlds)), len(actions))
    trials = worlds.take(twin)
    trials.step(np.repeat(actions, len(worlds)))
    while len(going := trials.unfinished()):
        keys = random.integers(-(2**63), 2**63, len(worlds))[twin[going]]
        inputs = dataclasses.replace(Inputs.of_worlds(trials, going), keys=keys)
        movers, chosen = trials.rows["seat"][going], np.empty(len(going), np.int64)
        for policy in dict.fromkeys(policies):
            if len(own := np.flatnonzero(np.array([each is policy for each in policies])[movers])):
                chosen[own] = policy.sample(inputs.take(own))
        if not inputs.action_mask[np.arange(len(going)), chosen].all():
            raise BrokenRule("an agent broke a rule in a deal that the response imagined")
        trials.step(chosen, going)
    return trials.returns[:, seat].reshape(len(actions), len(worlds))
