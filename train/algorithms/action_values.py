"""Takes the luck of sampled actions out of PPO's advantages, with a critic for each action.

It follows the idea of Expected SARSA. Whatever the critic says, the luck has a mean of zero, so a
poor critic adds noise but no bias.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...agents.neural.critics import ActionCritic
from ...agents.neural.decisions import Decisions
from ...agents.neural.devices import download, upload
from ..rollouts.collector import Transition
from ..rollouts.sampling import Draws


class ActionAdvantages(NamedTuple):
    """What the critic makes of one step's decisions."""

    own: np.ndarray
    """[legal] The mover's advantage from each action."""
    luck: np.ndarray
    """[decisions, seats] Every seat's advantage from the action that was drawn."""
    spread: np.ndarray
    """[decisions] The standard deviation of the mover's, under the policy."""


def action_advantages(critic: ActionCritic | None, step: Transition[Draws]) -> ActionAdvantages:
    """All zeros without a critic."""
    seat, decisions, hidden = step.position
    if critic is None:
        shapes = len(decisions.actions), step.rewards.shape, len(seat)
        return ActionAdvantages(*(np.zeros(shape, np.float32) for shape in shapes))
    (values,) = download(critic(decisions, hidden))
    probs, firsts, counts = np.exp(step.notes.log_probs), decisions.starts[:-1], decisions.counts
    advantages = values - np.add.reduceat(probs[:, None] * values, firsts).repeat(counts, axis=0)
    own = advantages[np.arange(len(values)), seat.repeat(counts)]
    spread = np.sqrt(np.add.reduceat(probs * own**2, firsts))
    return ActionAdvantages(own, advantages[firsts + step.choices], spread)


def action_value_loss(
    values: Tensor,
    decisions: Decisions,
    log_probs: np.ndarray,
    choices: np.ndarray,
    advantages: np.ndarray,
) -> Tensor:
    """[decisions] The squared error of the advantage that `values` give each chosen action."""
    shares = -np.exp(log_probs)
    shares[decisions.starts[:-1] + choices] += 1
    weights, rows, targets = upload(values.device, shares, decisions.rows, advantages)
    luck = torch.zeros_like(targets).index_add(0, rows, weights[:, None] * values)
    return (luck - targets).square().mean(1)
