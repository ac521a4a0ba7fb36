"""Every game as a Gymnasium vector environment on one `Batch`, with batched opponents."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..batch import Batch, Step
from ..errors import InputError, unknown
from ..players import Player, Seating, choose_actions, ended_masks
from .common import box

AUTORESET_MODES = {mode.value: mode for mode in (AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP)}


class SeatVectorEnv(VectorEnv):
    """Many `SeatEnv`s at once. Further keyword arguments, such as `rules`, go to `Batch`."""

    def __init__(
        self,
        game: str,
        opponent: Player,
        partner: Player | None = None,
        *,
        num_envs: int = 1,
        seat: int | None = None,
        strict: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        **batch_settings: Any,
    ) -> None:
        mode = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        if mode not in AUTORESET_MODES:
            raise InputError(unknown("autoreset mode", mode, AUTORESET_MODES))
        if render_mode is not None:
            raise InputError("a vector environment does not render; use batch.table(row).render()")
        self.batch = Batch(game, num_envs, **batch_settings)
        self._batch_settings: dict[str, Any] = {"game": game, "size": num_envs, **batch_settings}
        self.game, self.num_envs, self._strict = self.batch.game, self.batch.size, strict
        match = batch_settings.get("match", False)
        self.seating = Seating(self.game, opponent, partner, seat, match)
        self.metadata = {"autoreset_mode": AUTORESET_MODES[mode], "render_modes": []}
        self.single_observation_space = box(self.game.observation)
        self.single_action_space = spaces.Discrete(self.game.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.on_finished: Callable[[np.ndarray], None] | None = None
        """Is given the `Batch.finals` of every episode that is played to its end."""
        self._rows = np.arange(self.num_envs)
        self._seats = np.zeros(self.num_envs, np.int64)
        self._ended = np.zeros(self.num_envs, np.bool_)
        self._masks: np.ndarray | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        if seed is not None:
            self._batch_settings["seed"] = seed
            self.batch = Batch(**self._batch_settings)
            self.seating.reseed(self.batch.seed)
            super().reset(seed=self.batch.seed)
        self.batch.reset()
        return self.resume()

    def resume(self) -> tuple[np.ndarray, dict[str, Any]]:
        """Take up whatever position `batch` has been put in."""
        self._begin(self._rows)
        self._ended[:] = False
        return self._look(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        masks = self.action_masks()
        actions = self.batch.check_space(actions, self._rows)
        waiting = self._ended  # for their reset, so their actions are ignored
        illegal = ~waiting & ~masks[self._rows, actions] & (not self._strict)
        moving = np.flatnonzero(~waiting & ~illegal)
        rewards, truncated = np.zeros(self.num_envs), np.zeros(self.num_envs, np.bool_)
        ended = illegal.copy()
        for rows, last in self._play_to_learner(moving, self.batch.step(actions[moving], moving)):
            rewards[rows] = last.rewards[np.arange(len(rows)), self._seats[rows]]
            ended[rows], truncated[rows] = True, last.truncated
        if illegal.any():
            self.seating.warn_of_forfeit()
            self.batch.abandon(np.flatnonzero(illegal))
            rewards[illegal] = self.seating.forfeit
        if self.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP:
            observations, info = self._reset_at_once(ended, illegal)
        else:
            self._begin(np.flatnonzero(waiting))
            self._ended = ended
            observations, info = self._look(illegal)
        return observations, rewards, ended & ~truncated, truncated, info

    def action_masks(self) -> np.ndarray:
        if self._masks is None:
            raise InputError("call reset() first")
        return self._masks.copy()

    def _reset_at_once(self, ended: np.ndarray, illegal: np.ndarray) -> tuple[np.ndarray, dict]:
        rows, final_obs = np.flatnonzero(ended), np.full(self.num_envs, None, object)
        for row, seen in zip(
            rows, self.batch.final_observations(rows, self._seats[rows]), strict=True
        ):
            final_obs[row] = seen
        final_info = self._info(ended_masks(self.num_envs, self.game), illegal, ended)
        self._begin(rows)
        observations, info = self._look(illegal)
        if len(rows):
            info |= {"final_obs": final_obs, "_final_obs": ended.copy()}
            info |= {"final_info": final_info, "_final_info": ended.copy()}
        return observations, info

    def _play_to_learner(self, rows: np.ndarray, step: Step) -> list[tuple[np.ndarray, Step]]:
        """Play the other seats. Returns the rows whose episodes ended first, with how."""
        endings = []
        while True:
            if step.done.any():
                endings.append((rows[step.done], step.select(step.done)))
                if self.on_finished is not None:
                    self.on_finished(self.batch.finals(rows[step.done]))
            others = ~step.done & (step.seat != self._seats[rows])
            if not others.any():
                return endings
            rows, step = rows[others], step.select(others)
            whose = self.seating.whose(self._seats[rows], step.seat)
            actions = choose_actions(self.batch, rows, step, self.seating.players, whose)
            step = self.batch.step(actions, rows)

    def _begin(self, rows: np.ndarray) -> None:
        """Bring these rows to the learner's turn, dealing again where it gets none."""
        while len(rows):
            numbers = self.batch.numbers()[rows].tolist()
            self._seats[rows] = [
                self.seating.learner_seat(self.batch.seed, each) for each in numbers
            ]
            endings = self._play_to_learner(rows, self.batch.look(rows))
            rows = np.sort(np.concatenate([rows[:0], *(ended for ended, _ in endings)]))

    def _look(self, illegal: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
        step, ended = self.batch.look(), np.flatnonzero(self._ended)
        step.observation[ended] = self.batch.final_observations(ended, self._seats[ended])
        step.action_mask[ended] = ended_masks(len(ended), self.game)
        self._masks = step.action_mask
        return step.observation, self._info(self._masks, illegal, np.ones_like(illegal))

    def _info(self, masks: np.ndarray, illegal: np.ndarray, valid: np.ndarray) -> dict[str, Any]:
        info = {
            "action_mask": masks.astype(np.int8),
            "seat": self._seats.copy(),
            "illegal_action": illegal.copy(),
        }
        return info | {f"_{key}": valid.copy() for key in info}
