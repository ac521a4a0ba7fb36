"""A user's `reward`: a function from the game's rewards to those that a run learns from."""

import numpy as np

from ...agents.core.registry import imported
from ...envs import Batch, InputError, Step
from ...envs.errors import shown


class Shaping:
    def __init__(self, name: str) -> None:
        """`name` is a `module:function`, which is imported."""
        self._name, self._function = name, imported(name)
        if not callable(self._function):
            raise InputError(f"the reward {name} is no function, but {shown(self._function)}")

    def step(self, batch: Batch, actions: np.ndarray, rows: np.ndarray) -> Step:
        """As `batch.step`, with the function's rewards."""
        before = batch.state(rows)
        step = batch.step(actions, rows)
        after = np.concatenate([step.observation, batch.hidden(rows)], axis=1)
        after[step.done] = batch.final_state(rows[step.done])  # those rows are in their next deals
        return step._replace(rewards=self._shaped(step.rewards, before, after))

    def _shaped(self, rewards: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        try:
            answer = self._function(rewards, before, after)
        except Exception as error:
            raise InputError(
                f"the reward {self._name}, called as (rewards, before, after), raised "
                f"{type(error).__name__}: {error}"
            ) from error
        is_array = isinstance(answer, np.ndarray)
        if not is_array or answer.shape != rewards.shape or answer.dtype.kind not in "biuf":
            given = f"{answer.dtype} of shape {list(answer.shape)}" if is_array else shown(answer)
            raise InputError(
                f"the reward {self._name} must return a NumPy array of numbers [games, seats], "
                f"here {list(rewards.shape)}, but it returned {given}"
            )
        shaped = answer.astype(np.float32)
        if not np.isfinite(shaped).all():
            raise InputError(f"the reward {self._name} returned a number that is not finite")
        return shaped
