"""Masked PPO in RLlib, on the PettingZoo environment: one policy plays all of Banzipao's seats."""

from ray_arena import start_ray  # isort: split

import torch
from pettingzoo.utils import TerminateIllegalWrapper
from pettingzoo.utils.env_logger import EnvLogger
from ray import tune
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from torch import nn

from paizhuo import arena, envs
from paizhuo.envs.adapters import CardEnv

game = envs.get_game("banzipao")
scale = torch.tensor(1 / game.observation.high, dtype=torch.float32)


def make_env(_):
    """RLlib's check makes an unmasked action, which must end the deal and not raise."""
    return PettingZooEnv(TerminateIllegalWrapper(CardEnv(game.name), game.returns[0]))


class Masked(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(game.observation.size, 64), nn.Tanh(), nn.Linear(64, outputs))
            for outputs in (game.actions, 1)
        )

    def logits(self, observation, action_mask):
        return self.actor(observation * scale).masked_fill(action_mask == 0, -1e9)

    def _forward(self, batch, **_):
        return {"action_dist_inputs": self.logits(**batch["obs"])}

    def compute_values(self, batch, embeddings=None):
        return self.critic(batch["obs"]["observation"] * scale)[:, 0]


start_ray(1)
EnvLogger.suppress_output()  # about the check's illegal actions
tune.register_env(game.name, make_env)
config = (
    PPOConfig()
    .environment(game.name)
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(Masked))
    .env_runners(num_env_runners=0, num_envs_per_env_runner=16, batch_mode="complete_episodes")
    .training(train_batch_size_per_learner=1500, minibatch_size=256, num_epochs=3, lr=3e-3)
    .training(gamma=1.0, lambda_=1.0, use_kl_loss=False)
    .debugging(seed=0)
)
algorithm = config.build_algo()
for _ in range(3):
    algorithm.train()
module = algorithm.get_module("shared")


@torch.no_grad()
def trained(observation, action_mask):
    logits = module.logits(torch.tensor(observation), torch.tensor(action_mask))
    return torch.distributions.Categorical(logits=logits).sample().numpy()


result = arena.compare(game.name, trained, "random", deals=500, both_ways=False)
print(result)
