"""Masked PPO in Tianshou, on the Gymnasium environment: one Banzipao seat against `random`."""

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import ProbabilisticActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from tianshou.utils.net.common import MLP
from torch import nn
from torch.distributions import Categorical

from paizhuo import arena, envs

game = envs.get_game("banzipao")
scale = torch.tensor(1 / game.observation.high, dtype=torch.float32)


class WithMask(gymnasium.ObservationWrapper):
    """Tianshou hands a network the observation, so the mask goes in it."""

    def __init__(self):
        super().__init__(gymnasium.make(f"paizhuo/{game.name}-v0", opponent="random"))
        mask = gymnasium.spaces.MultiBinary(game.actions)
        self.observation_space = gymnasium.spaces.Dict(obs=self.observation_space, mask=mask)

    def observation(self, observation):
        return {"obs": observation, "mask": self.unwrapped.action_masks()}


class Critic(nn.Module):
    def __init__(self, outputs=1):
        super().__init__()
        self.layers = MLP(input_dim=len(scale), output_dim=outputs, hidden_sizes=[64, 64])

    def forward(self, seen):
        return self.layers(torch.tensor(seen.obs) * scale)


class Actor(Critic):
    def forward(self, seen, state=None, info=None):
        return super().forward(seen).masked_fill(~torch.tensor(seen.mask), -1e9), state


torch.manual_seed(0)
np.random.seed(0)  # Tianshou shuffles with it
tables = DummyVectorEnv([WithMask] * 32)
actor = Actor(game.actions)
policy = ProbabilisticActorPolicy(
    actor=actor,
    dist_fn=lambda logits: Categorical(logits=logits),
    action_space=gymnasium.spaces.Discrete(game.actions),
    action_scaling=False,
)
optimiser = AdamOptimizerFactory(lr=2e-3)
ppo = PPO(policy=policy, critic=Critic(), optim=optimiser, gamma=1.0, max_grad_norm=1.0)
tables.seed(0)
ppo.run_training(
    OnPolicyTrainerParams(
        training_collector=Collector(ppo, tables, VectorReplayBuffer(2048, len(tables))),
        max_epochs=1,
        epoch_num_steps=6 * 2048,
        collection_step_num_env_steps=2048,
        update_step_num_repetitions=4,
        batch_size=256,
        show_progress=False,
    )
)


@torch.no_grad()
def trained(observation, action_mask):
    logits, _ = actor(Batch(obs=observation, mask=action_mask))
    return Categorical(logits=logits).sample().numpy()


result = arena.compare(game.name, trained, "random", deals=500, both_ways=False)
print(result)
