"""Takes the luck of sampled actions out of PPO's advantages, with a critic for each action.

It follows the idea of Expected SARSA. Whatever the critic says, the luck has a mean of zero, so a
poor critic adds noise but no bias.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...agents.neural.critics import ActionCritic
from ...agents.neural.devices import download, upload
from ..rollouts.collector import Turn

if TYPE_CHECKING:
    from .ppo import Examples


class Boost(NamedTuple):
    """What the critic made of one step's decisions."""

    own: np.ndarray
    """[legal] The mover's advantage from each action."""
    luck: np.ndarray
    """[decisions, seats] Every seat's advantage from the action that was drawn."""
    spread: np.ndarray
    """[decisions] The standard deviation of the mover's, under the policy."""


def no_boost(turn: Turn[Any]) -> Boost:
    shapes = len(turn.position.decisions.actions), turn.rewards.shape, len(turn.choices)
    return Boost(*(np.zeros(shape, np.float32) for shape in shapes))


def boost_of(critic: ActionCritic, turn: Turn[Any], log_probs: np.ndarray) -> Boost:
    seat, decisions, hidden = turn.position
    (values,) = download(critic(decisions, hidden))
    probs, firsts, counts = np.exp(log_probs), decisions.starts[:-1], decisions.counts
    advantages = values - np.add.reduceat(probs[:, None] * values, firsts).repeat(counts, axis=0)
    own = advantages[np.arange(len(values)), seat.repeat(counts)]
    spread = np.sqrt(np.add.reduceat(probs * own**2, firsts))
    return Boost(own, advantages[firsts + turn.choices], spread)


def boost_loss(critic: ActionCritic, examples: "Examples") -> Tensor:
    """[decisions] The squared error of the luck that the critic gives the chosen action."""
    decisions = examples.decisions
    values = critic(decisions, examples.hidden)
    shares = -np.exp(examples.log_probs)
    shares[decisions.starts[:-1] + examples.choices] += 1
    shares, rows, targets = upload(values.device, shares, decisions.rows, examples.action_targets)
    luck = torch.zeros_like(targets).index_add(0, rows, shares[:, None] * values)
    return (luck - targets).square().mean(1)
