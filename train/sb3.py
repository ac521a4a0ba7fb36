"""Every game as a native Stable-Baselines3 `VecEnv`."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from ..agents import AgentSpec
from ..agents.gym import make_vector_env
from ..envs import InputError
from ..envs.adapters.common import checked_options

try:
    import sb3_contrib  # noqa: F401 (it brings Stable-Baselines3, and MaskablePPO)
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import VecEnv
    from stable_baselines3.common.vec_env.base_vec_env import (
        VecEnvIndices,
        VecEnvObs,
        VecEnvStepReturn,
    )
except ImportError as error:
    raise InputError(
        "this needs Stable-Baselines3, an optional extra: run `pip install sb3-contrib`, "
        'or `pip install ".[sb3]"` in the folder of paizhuo'
    ) from error


class CardVecEnv(VecEnv):
    """Takes the keyword arguments of `gymnasium.make_vec`, and a `seed`."""

    def __init__(
        self,
        game: str,
        num_envs: int,
        opponent: AgentSpec = "heuristic",
        seed: int | None = None,
        **settings: Any,
    ) -> None:
        same_step = AutoresetMode.SAME_STEP
        self.env = make_vector_env(
            game, opponent, num_envs=num_envs, autoreset_mode=same_step, seed=seed, **settings
        )
        self._actions = np.zeros(0, np.int64)
        self._lengths = np.zeros(num_envs, np.int64)
        super().__init__(num_envs, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> VecEnvObs:
        """It takes up the seed of `seed()`, and the deals of `set_options()`."""
        deals = [checked_options(each, "deal").get("deal") for each in self._options]
        observations, _ = self.env.reset(seed=self._seeds[0], options={"deal": deals})
        self._reset_seeds()
        self._reset_options()
        self._lengths[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        dones = terminated | truncated
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(dones):
            infos[row] = {
                "terminal_observation": info["final_obs"][row],
                "TimeLimit.truncated": bool(truncated[row] and not terminated[row]),
                "illegal_action": bool(info["illegal_action"][row]),
                # As `Monitor` gives it, so that SB3 logs the returns without one.
                "episode": {"r": float(rewards[row]), "l": int(self._lengths[row])},
            }
        self._lengths[dones] = 0
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> np.ndarray:
        return self.env.action_masks()

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"the games share one batch, and have no own {method_name}()")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise AttributeError(
                f"the games share one batch, so {attr_name} is set for all or none"
            )
        setattr(self.env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        self.env.close()
