"""The critic, which sees every hand: its settings, and the advantages that its values give."""

import numpy as np

from ...agents.neural.critics import Critic, NetworkCritic
from ...agents.neural.layers import set_usual_rules
from ...agents.neural.network import Network
from ...agents.neural.settings import Depth, Width
from ..settings import Section, Share


class CriticSettings(Section):
    """Its sizes, which are the same keys in every algorithm's table."""

    critic_reads_policy: bool = True
    critic_width: Width = 128
    critic_blocks: Depth = 0


class GAESettings(CriticSettings):
    gae_lambda: Share = 0.9


def new_critic(network: Network, settings: CriticSettings) -> Critic:
    """A critic of these sizes, or the model's own if it brings one."""
    model, embedding = network.model, network.interface.embedding
    critic = model.own_critic(network.rule_sets) or NetworkCritic(
        model.game,
        settings.critic_width,
        settings.critic_reads_policy,
        embedding,
        settings.critic_blocks,
    )
    set_usual_rules(critic, network.usual_rules)
    return critic


def gae(rewards: np.ndarray, done: np.ndarray, values: np.ndarray, gae_lambda: float) -> np.ndarray:
    """[steps, games, seats] Generalised advantage estimates, undiscounted, for every seat.

    `done` is [steps, games]. `values` has one more step: where the games stand at the end.
    """
    advantages, ahead = np.zeros(rewards.shape, np.float32), values[-1]
    for step in reversed(range(len(rewards))):
        advantages[step] = rewards[step] + ~done[step, :, None] * ahead - values[step]
        ahead = values[step] + gae_lambda * advantages[step]
    return advantages
