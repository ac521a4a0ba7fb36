"""Infers the hidden cards from how likely the other seats were to play as they did.

It is a particle filter. A face-down move is drawn from its seat's own probabilities, among those
that agree with all that has been seen since, and a world is weighted by the chance of the rest.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from ...envs import View
from ...envs.core.inputs import Inputs
from ...envs.core.retrace import Retrace, can_retrace
from ...envs.core.table import Worlds
from ...envs.core.worlds import signed_key
from ..agent import Agent
from ..core.randomness import fresh_key, sample_indices, systematic_resample

SLIP = 0.02
"""Each seat is taken to move at random this often, so that no one move rules a world out."""
LEAST_SPREAD = 1 / 16
"""The weights are softened until they are worth this share of the worlds."""


def worlds_by_likelihood(
    view: View, policies: Sequence[Agent], count: int, key: int, draws: int, slip: float = SLIP
) -> Worlds:
    """So many worlds of equal weight, out of `draws` times as many."""
    random = np.random.default_rng(signed_key(key) % 2**64)
    drawn, belief = likely_worlds(view, policies, draws * count, random, slip)
    return drawn.take(random.permutation(systematic_resample(belief, count, random)))


def likely_worlds(
    view: View,
    policies: Sequence[Agent],
    count: int,
    random: np.random.Generator,
    slip: float = SLIP,
) -> tuple[Worlds, np.ndarray]:
    """Worlds that agree with the view, and the share of belief in each, if seats play by these."""
    if can_retrace(view.game):
        found = _filtered(Retrace(view, count, fresh_key(random)), view, policies, random, slip)
        if found is not None:
            return found
    worlds = view.worlds(count, fresh_key(random), history=view.game.history is not None)
    return worlds, np.full(count, 1 / count)


def _filtered(
    retrace: Retrace,
    view: View,
    policies: Sequence[Agent],
    random: np.random.Generator,
    slip: float = SLIP,
) -> tuple[Worlds, np.ndarray] | None:
    """The filter's worlds and weights. None if every world meets what cannot have happened."""
    count = len(retrace.worlds)
    logs = np.zeros(count)
    while not retrace.is_done:
        inputs = Inputs.of_worlds(retrace.worlds)
        chances = (retrace.possible() & inputs.action_mask).astype(float)
        if not (alive := chances.any(axis=1)).any():
            return None
        has_choice = (np.count_nonzero(chances, axis=1) > 1).any()
        if retrace.seat != view.seat and (np.count_nonzero(inputs.action_mask, axis=1) > 1).any():
            chances *= _chances(policies[retrace.seat], inputs, slip)
        logs += np.log(np.where(alive, chances.sum(axis=1), 1)) + np.where(alive, 0, -np.inf)
        if has_choice:  # copies of the likelier worlds are about to go different ways
            kept, logs = systematic_resample(softmax(logs), count, random), np.zeros(count)
        else:
            kept, logs = np.flatnonzero(alive), logs[alive]
        if has_choice or not alive.all():
            retrace.keep(kept)
        retrace.step(sample_indices(chances[kept], random))
    return retrace.finish(), _softened(logs)


def _chances(policy: Agent, inputs: Inputs, slip: float = SLIP) -> np.ndarray:
    """How likely the seat is to take each action. A sure policy is read by its softmax."""
    own = policy.policy(inputs) if policy.game.mixed_strategy else policy.soft_policy(inputs)
    return (1 - slip) * own + slip / np.count_nonzero(inputs.action_mask, axis=1)[:, None]


def _softened(logs: np.ndarray) -> np.ndarray:
    """Flatter weights: after many moves one world would have them all, and still be wrong."""
    while 1 / np.square(weights := softmax(logs)).sum() < LEAST_SPREAD * len(logs):
        logs = 0.9 * logs
    return weights
