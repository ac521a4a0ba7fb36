"""Compares a seat's actions by making each in the same worlds, and letting an agent play on."""

import numpy as np

from ...envs.core.table import Worlds
from ..agent import Agent
from ..core.randomness import fresh_keys
from .lookahead import after_each

ROUNDS = ((1 / 8, 8), (3 / 8, 3), (1, 1))
"""After each of these shares of the worlds, so many rivals go on. `rollout` is frozen to them."""


def returns_after(
    agent: Agent, worlds: Worlds, actions: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """[actions, worlds, seats] The returns if each action is made and the agent plays the rest.

    The copies of one world have the same luck, so that it cancels between the actions.
    """
    copies = after_each(worlds, actions[:, None].tolist())
    agent.play_on(copies, lambda: np.tile(fresh_keys(random, len(worlds)), len(actions)))
    return copies.returns.reshape(len(actions), len(worlds), -1)


def best_action(
    agent: Agent,
    worlds: Worlds,
    seat: int,
    usual: int,
    rivals: np.ndarray,
    random: np.random.Generator,
    margin: float = 1.0,
) -> int:
    """The usual action, unless a rival brings the seat more by `margin` standard errors.

    The worlds are played out in rounds, and the worse rivals drop out after each.
    """

    def proven(gains: np.ndarray) -> np.ndarray:
        return gains.mean(1) - margin * gains.std(1) / np.sqrt(gains.shape[1])

    gains = np.zeros((len(rivals), 0))
    for share, kept in ROUNDS:
        fresh = worlds.take(np.arange(gains.shape[1], int(share * len(worlds))))
        returns = returns_after(agent, fresh, np.append(usual, rivals), random)[..., seat]
        gains = np.hstack([gains, returns[1:] - returns[0]])
        ahead = np.argsort(-(gains.mean(1) if share < 1 else proven(gains)), kind="stable")[:kept]
        rivals, gains = rivals[ahead], gains[ahead]
    return int(rivals[0]) if proven(gains)[0] > 0 else usual
