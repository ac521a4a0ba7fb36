"""Gives each seat its own copy of a user's policy over arrays."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...envs import Rules, View, Worlds
from ...envs.core.inputs import Inputs, seats_of
from ..agent import Agent
from ..core import overrides
from ..core.composite import CompositeAgent
from ..core.randomness import fresh_key, fresh_keys, generator
from ..search.evaluation import MoveValue
from .copies import checked_copy, own_copy
from .wrapper import Wrapper


class ByTable(WeakKeyDictionary[Any, Any]):
    """What an agent keeps for each batch or table while that lasts. It is copied with them."""

    __deepcopy__: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ByTable, (dict(self),)


@dataclass
class _Copies:
    """The copies at one batch or table. A seat keeps its copy for a whole episode.

    The user may change the original meanwhile, as in self-play, so later episodes get newer copies.
    Once every row has newer ones, those become the older ones.
    """

    episodes: np.ndarray
    """For each row, the episode that has the older copies."""
    by_seat: dict[tuple[bool, int], Agent] = field(default_factory=dict)
    """By whether it is a newer one, and by seat."""

    def are_newer(self, episodes: np.ndarray) -> np.ndarray:
        """Whether each row has the newer copies, now that it is in this episode."""
        if (episodes != self.episodes).all():
            self.episodes = episodes
            self.by_seat = {(False, seat): it for (new, seat), it in self.by_seat.items() if new}
        return episodes != self.episodes


class PerSeatAgent(Wrapper, CompositeAgent):
    """A copy serves one seat in all the rows of one batch, so it meets a deal from one side only.

    Bare arrays name no seat, and go to the original.
    """

    def __init__(self, original: Agent, parallel_by_default: bool = False) -> None:
        checked_copy(original.name, original)
        self.original, self._tables, self.parallel_by_default = (
            original,
            ByTable(),
            parallel_by_default,
        )
        self.name, self.game, self.random = original.name, original.game, original.random
        self.trained_rules, self.needs_views = original.trained_rules, original.needs_views
        self.games_at_once, self.can_be_modelled = original.games_at_once, original.can_be_modelled

    def reseed(self, seed: int | None) -> None:
        self.original.reseed(seed)
        self.random = self.original.random

    def under(self, rules: Rules) -> Agent:
        self.original.under(rules)
        return self

    def policy(self, inputs: Inputs) -> np.ndarray:
        return self._gathered(_policy, inputs, np.zeros(inputs.action_mask.shape))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        if overrides.first_written(self.original, "act", "probabilities"):
            return self.policy(inputs)
        return super().soft_policy(inputs)

    def sample(self, inputs: Inputs) -> np.ndarray:
        return self._gathered(overrides.actions, inputs, np.zeros(len(inputs), np.int64))

    def worlds(self, view: View, count: int, key: int) -> Worlds:
        return self._spare_copy().worlds(view, count, key)

    def evaluate(self, view: View, moves: Iterable[str] | None = None) -> list[MoveValue]:
        """A user's methods over arrays play on through this agent, with a copy for each seat."""
        if overrides.is_ours(self.original) or overrides.first_written(self.original, "evaluate"):
            return self._spare_copy().evaluate(view, moves)
        return Agent.evaluate(self, view, moves)

    def _spare_copy(self) -> Agent:
        return seat_copy(self.original, np.random.default_rng(0))

    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        if (at := seats_of(inputs)) is None:
            return [(self.original, np.arange(len(inputs)))]
        copies: _Copies = self._tables.setdefault(at.table, _Copies(at.episodes))
        newer, turns = copies.are_newer(at.episodes)[at.rows], []
        for key in sorted({*zip(newer.tolist(), at.seats.tolist(), strict=True)}):
            indices = np.flatnonzero((newer == key[0]) & (at.seats == key[1]))
            random = generator(inputs, indices[0], self.random)
            if key not in copies.by_seat:
                copies.by_seat[key] = seat_copy(self.original, random)
            twin = copies.by_seat[key]
            twin.name, twin.random = self.name, random
            turns.append((twin, indices))
        return turns

    def _gathered(
        self, ask: Callable[[Agent, Inputs], np.ndarray], inputs: Inputs, answers: np.ndarray
    ) -> np.ndarray:
        if inputs.keys is None:  # with keys, a draw does not depend on which rows share a copy
            inputs = replace(inputs, keys=fresh_keys(self.random, len(inputs)))
        return super()._gathered(ask, inputs, answers)

    def __getattr__(self, name: str) -> Any:
        """The original's attributes, such as a model's `network`, or what a subclass has added."""
        if name.startswith("_") or name == "original":
            raise AttributeError(name)
        return getattr(self.original, name)


def seat_copy(agent: Agent, random: np.random.Generator) -> Agent:
    """A copy of the agent with chance of its own."""
    twin = own_copy(agent, seed := fresh_key(random))
    twin.reseed(seed % 2**32)
    return twin


def _policy(agent: Agent, inputs: Inputs) -> np.ndarray:
    """An `act` is taken for a sure policy only if nothing gives its probabilities."""
    name = overrides.first_written(agent, "probabilities", "weigh", "act")
    if name is None or name == "weigh":
        return agent.policy(inputs)
    return overrides.policy(agent, inputs, name)
