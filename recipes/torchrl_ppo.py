"""Masked PPO in TorchRL, on the vector environment: one Banzipao seat against `random`."""

import gymnasium
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from paizhuo import arena, envs

game = envs.get_game("banzipao")
size, actions = game.observation.size, game.actions
scale = torch.tensor(1 / game.observation.high, dtype=torch.float32)


def inputs(observation, action_mask):
    mask = torch.tensor(action_mask, dtype=torch.bool)
    return TensorDict(
        observation=torch.tensor(observation) * scale, mask=mask, batch_size=len(mask)
    )


class Tables(EnvBase):
    """TorchRL resets the games that have ended, so the environment's own autoreset is off."""

    def __init__(self, count):
        super().__init__(batch_size=[count])
        settings = {"opponent": "random", "autoreset_mode": "Disabled", "skip_forced": True}
        self.games = gymnasium.make_vec(f"paizhuo/{game.name}-v0", count, **settings)
        self.action_spec = Categorical(actions, shape=[count])
        self.reward_spec = Unbounded([count, 1])
        self.observation_spec = Composite(
            observation=Unbounded([count, size]),
            mask=Binary(shape=[count, actions], dtype=torch.bool),
            shape=[count],
        )

    def _set_seed(self, seed):
        self.games.reset(seed=seed)

    def _reset(self, tensordict):
        ended = None if tensordict is None else tensordict.get("_reset", None)
        options = None if ended is None else {"reset_mask": ended[:, 0].numpy()}
        observation, info = self.games.reset(options=options)
        return inputs(observation, info["action_mask"])

    def _step(self, tensordict):
        observation, reward, ended, cut, info = self.games.step(tensordict["action"].numpy())
        outcome = {"reward": reward.astype("float32"), "terminated": ended, "done": ended | cut}
        columns = {key: torch.tensor(each)[:, None] for key, each in outcome.items()}
        return inputs(observation, info["action_mask"]).update(columns)


torch.manual_seed(0)
logits = TensorDictModule(MLP(size, actions, num_cells=[64, 64]), ["observation"], ["logits"])
actor = ProbabilisticActor(
    logits, ["logits", "mask"], distribution_class=MaskedCategorical, return_log_prob=True
)
critic = ValueOperator(MLP(size, 1, num_cells=[64, 64]), in_keys=["observation"])
advantages = GAE(gamma=1.0, lmbda=0.95, value_network=critic)
objective = ClipPPOLoss(actor, critic, normalize_advantage=True)
optimiser = torch.optim.Adam(objective.parameters(), lr=2e-3)

tables = Tables(256)
tables.set_seed(0)
budget = {"frames_per_batch": 4096, "total_frames": 10 * 4096}
for collected in Collector(tables, actor, auto_register_policy_transforms=False, **budget):
    with torch.no_grad():
        steps = advantages(collected).reshape(-1)
    for _ in range(2):
        for rows in torch.randperm(len(steps)).split(512):
            losses = objective(steps[rows])
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            nn.utils.clip_grad_norm_(objective.parameters(), 1.0)
            optimiser.step()


@torch.no_grad()
def trained(observation, action_mask):
    return actor.get_dist(inputs(observation, action_mask)).sample().numpy()


result = arena.compare(game.name, trained, "random", deals=500, both_ways=False)
print(result)
