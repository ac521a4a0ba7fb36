"""Every game as a Gymnasium vector environment on one `Batch`, with batched opponents."""

import inspect
from collections.abc import Callable, Sequence, Sized
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..core.batch import Batch
from ..core.table import Table
from ..core.turns import Seated
from ..errors import InputError, check_keys, unknown, whole_number
from .common import checked_options
from .learner import Seating, ended_masks
from .learner_batch import LearnerBatch
from .observations import Observation, Observer

AUTORESET_MODES = {mode.value: mode for mode in AutoresetMode}
BATCH_SETTINGS = [name for name in inspect.signature(Batch).parameters if name != "size"]
NO_LIMIT = -1
"""As `gymnasium.make` takes it for `max_episode_steps`."""


class SeatVectorEnv(VectorEnv):
    """Many `SeatEnv`s on one `Batch`. `gymnasium.make_vec("paizhuo/GAME-v0", n)` makes one.

    Further keyword arguments, such as `rules` and `threads`, go to the batch.
    """

    def __init__(
        self,
        game: str,
        opponent: Seated,
        partner: Seated | None = None,
        *,
        num_envs: int = 1,
        seat: int | None = None,
        strict: bool = False,
        history: bool = False,
        rule_inputs: bool = False,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: None = None,
        **batch_settings: Any,
    ) -> None:
        mode = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        if mode not in AUTORESET_MODES:
            raise InputError(unknown("autoreset mode", mode, AUTORESET_MODES))
        if render_mode is not None:
            raise InputError("a vector environment does not render; use batch.table(row).render()")
        own = inspect.signature(SeatVectorEnv).parameters.keys() - {"batch_settings"}
        check_keys("setting", batch_settings, (), sorted({*BATCH_SETTINGS, *own}))
        self._most_steps = np.inf
        if max_episode_steps not in (None, NO_LIMIT):
            self._most_steps = whole_number("max_episode_steps", max_episode_steps, 1)
        self._batch_settings: dict[str, Any] = {"game": game, "size": num_envs, **batch_settings}
        batch = Batch(**self._batch_settings)
        self.game, self.num_envs, self._strict = batch.game, batch.size, strict
        self._match = batch_settings.get("match", False)
        self.seating = Seating(self.game, opponent, partner, seat, self._match)
        self.metadata = {"autoreset_mode": AUTORESET_MODES[mode], "render_modes": []}
        self._observer = Observer(self.game, np.float32, history, rule_inputs)
        self.single_observation_space = self._observer.space()
        self.single_action_space = spaces.Discrete(self.game.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.on_finished: Callable[[np.ndarray], None] | None = None
        """Is given the `Batch.finals` of every episode that is played to its end."""
        self._rows = np.arange(self.num_envs)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._ended = np.zeros(self.num_envs, np.bool_)
        """The rows that wait for their reset. The batch has already dealt them again."""
        self._final_masks = ended_masks(self.num_envs, self.game)
        self._masks: np.ndarray | None = None
        self._sit_at(batch, seeded=batch_settings.get("seed") is not None)

    @property
    def batch(self) -> Batch:
        """The `Batch` underneath. `batch.table(row)` is a copy of one row's game."""
        return self._seated.batch

    def _sit_at(self, batch: Batch, seeded: bool) -> None:
        self._seated = LearnerBatch(batch, self.seating, self._report)
        self._masks = None
        if seeded:
            self.seating.reseed(batch.seed)
            super().reset(seed=batch.seed)

    def _report(self, rows: np.ndarray) -> None:
        if self.on_finished is not None:
            self.on_finished(self.batch.finals(rows))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The options are `reset_mask`, and `deal`: one for all rows, or a list like the seeds'."""
        given = checked_options(options, "deal", "reset_mask")
        chosen = self._checked_mask(given.get("reset_mask"))
        deals = self._checked_deals(given.get("deal"), chosen)
        if seed is not None and not isinstance(seed, Sized) and "reset_mask" not in given:
            self._batch_settings["seed"] = whole_number("seed", seed, 0)
            self._sit_at(Batch(**self._batch_settings), seeded=True)
        elif seed is not None:
            self._seed_rows(seed, chosen)
        if self._masks is None:
            self.batch.reset()
        else:
            self.batch.abandon(np.flatnonzero(chosen & ~self._ended))
        self._masks = None  # until it has all worked
        for row, deal in deals.items():
            self._seated.begin_given(row, deal)
        self._seated.begin(np.setdiff1d(self._rows[chosen], list(deals)))
        self._steps[chosen], self._ended = 0, self._ended & ~chosen
        return self._look(np.zeros(self.num_envs, np.bool_))

    def _checked_mask(self, mask: Any) -> np.ndarray:
        chosen = np.ones(self.num_envs, np.bool_) if mask is None else np.array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, one for each row")
        if self._masks is None and not chosen.all():
            raise InputError("the first reset() must be of all rows")
        return chosen

    def _by_row(self, name: str, values: Any, chosen: np.ndarray) -> dict[int, Any]:
        if len(values) != self.num_envs:
            raise InputError(f"a list of {name} must have {self.num_envs}, one for each row")
        return {row: each for row, each in enumerate(values) if chosen[row] and each is not None}

    def _checked_deals(self, deal: Any, chosen: np.ndarray) -> dict[int, Any]:
        listed = deal if isinstance(deal, list | tuple) else [deal] * self.num_envs
        deals = self._by_row("deals", listed, chosen)
        for row, each in deals.items():
            Table(self.game.name, deal=each, rules=self.batch.rules_of(row), match=self._match)
        return deals

    def _seed_rows(self, seed: Any, chosen: np.ndarray) -> None:
        """As in Gymnasium's own vector environments, where one seed stands for seed + row."""
        if not isinstance(seed, Sized):
            seed = [whole_number("seed", seed, 0) + row for row in range(self.num_envs)]
        given = self._by_row("seeds", seed, chosen)
        seeds = {row: whole_number("seed", each, 0) for row, each in given.items()}
        for row, each in seeds.items():
            self._seated.seed_row(row, each)
        if seeds:
            self.seating.reseed(sum(seeds.values()))

    def resume(self) -> tuple[Any, dict[str, Any]]:
        """Take up whatever position `batch` has been put in."""
        self._seated.begin(self._rows)
        self._steps[:], self._ended[:] = 0, False
        return self._look(np.zeros(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        masks, mode = self.action_masks(), self.metadata["autoreset_mode"]
        actions = self.batch.check_space(actions, self._rows)
        waiting = self._ended  # for their reset, so their actions are ignored
        if mode == AutoresetMode.DISABLED and waiting.any():
            raise InputError(f"row {waiting.argmax()} has ended: reset it, with a reset_mask")
        illegal = ~waiting & ~masks[self._rows, actions] & (not self._strict)
        moving = np.flatnonzero(~waiting & ~illegal)
        rewards, truncated = np.zeros(self.num_envs), np.zeros(self.num_envs, np.bool_)
        terminated = illegal.copy()
        for rows, last in self._seated.step(actions[moving], moving):
            rewards[rows] = last.rewards[np.arange(len(rows)), self._seated.seats[rows]]
            terminated[rows], truncated[rows] = ~last.truncated, last.truncated
        if illegal.any():
            self.seating.warn_of_forfeit()
            self.batch.abandon(np.flatnonzero(illegal))
            rewards[illegal] = self.seating.forfeit
        truncated |= self._count_step(~waiting, terminated | truncated)
        ended = terminated | truncated
        if mode == AutoresetMode.SAME_STEP:
            observations, info = self._reset_at_once(ended, illegal)
        else:
            self._seated.begin(np.flatnonzero(waiting))
            self._ended = ended
            observations, info = self._look(illegal)
        return observations, rewards, terminated, truncated, info

    def _count_step(self, moved: np.ndarray, ended: np.ndarray) -> np.ndarray:
        """Which rows have reached `max_episode_steps`. Those still going are cut off."""
        self._steps += moved
        at_limit = self._steps >= self._most_steps
        self._steps[ended | at_limit] = 0
        self._final_masks = ended_masks(self.num_envs, self.game)
        if len(cut := np.flatnonzero(at_limit & ~ended)):
            self._final_masks[cut] = self.batch.look(cut).action_mask
            self.batch.abandon(cut)
        return at_limit

    def action_masks(self) -> np.ndarray:
        """[num_envs, actions] bool: each learner's legal actions."""
        if self._masks is None:
            raise InputError("call reset() first")
        return self._masks.copy()

    def call(self, name: str) -> tuple[Any, ...]:
        """For each row, what a single environment's attribute or method of that name gives."""
        if name == "action_masks":
            return tuple(self.action_masks())
        if name == "seat":
            return tuple(self._seated.seats.tolist())
        if name in ("observation_space", "action_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("game", "metadata", "render_mode", "spec"):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(f"the games share one batch, and have no {name} of their own")

    get_attr = call

    def _reset_at_once(self, ended: np.ndarray, illegal: np.ndarray) -> tuple[Observation, dict]:
        rows, final = np.flatnonzero(ended), {}
        if len(rows):
            parts = self._observer.at_end(self.batch, rows, self._seated.seats[rows])
            final_obs = np.full(self.num_envs, None, object)
            for index, row in enumerate(rows):
                final_obs[row] = self._observer.packed({key: parts[key][index] for key in parts})
            final = {"final_obs": final_obs, "_final_obs": ended.copy()}
            final_info = self._info(self._final_masks, illegal, ended)
            final |= {"final_info": final_info, "_final_info": ended.copy()}
            self._seated.begin(rows)
        observations, info = self._look(illegal)
        return observations, info | final

    def _look(self, illegal: np.ndarray) -> tuple[Observation, dict[str, Any]]:
        step, ended = self.batch.look(), np.flatnonzero(self._ended)
        parts, self._masks = self._observer.in_batch(self.batch, step.observation), step.action_mask
        if len(ended):
            finals = self._observer.at_end(self.batch, ended, self._seated.seats[ended])
            for key, values in finals.items():
                parts[key][ended] = values
            self._masks[ended] = self._final_masks[ended]
        return self._observer.packed(parts), self._info(self._masks, illegal, np.ones_like(illegal))

    def _info(self, masks: np.ndarray, illegal: np.ndarray, valid: np.ndarray) -> dict[str, Any]:
        info = {
            "action_mask": masks.astype(np.int8),
            "seat": self._seated.seats.copy(),
            "illegal_action": illegal.copy(),
        }
        return info | {f"_{key}": valid.copy() for key in info}
