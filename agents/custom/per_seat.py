"""Gives each seat its own copy of a user's policy over arrays."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...envs import Rules
from ...envs.core.inputs import Inputs, seats_of
from ..agent import Agent
from ..core.chance import fresh_key, generator, with_keys
from ..core.composite import CompositeAgent
from ..core.overrides import first_written, own_actions, own_policy
from .copies import checked_copy, own_copy


class ByTable(WeakKeyDictionary[Any, Any]):
    """What an agent keeps for each batch or table while that lasts. It is copied with them."""

    __deepcopy__: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ByTable, (dict(self),)


@dataclass
class _Copies:
    """Of one batch or table. A seat keeps its copy for a whole episode.

    They are renewed as episodes end, since the user may have changed the original, as in self-play.
    """

    episodes: np.ndarray
    """Those that the rows were playing at the last renewal. Later ones get the newer copies."""
    by_seat: dict[tuple[bool, int], Agent] = field(default_factory=dict)
    """By whether it is a newer one, and by seat."""

    def are_newer(self, episodes: np.ndarray) -> np.ndarray:
        if (episodes != self.episodes).all():
            self.episodes = episodes
            self.by_seat = {(False, seat): it for (new, seat), it in self.by_seat.items() if new}
        return episodes != self.episodes


class PerSeatAgent(CompositeAgent):
    """A copy serves one seat in all the rows of one batch, so it meets a deal from one side only.

    Bare arrays name no seat, and go to the original.
    """

    can_be_copied = False

    def __init__(self, original: Agent) -> None:
        checked_copy(original.name, original)
        self.original, self._tables = original, ByTable()
        self.name, self.game, self.random = original.name, original.game, original.random
        self.trained_rules, self.needs_views = original.trained_rules, original.needs_views
        self.games_at_once = original.games_at_once

    def reseed(self, seed: int | None) -> None:
        self.original.reseed(seed)
        self.random = self.original.random

    def under(self, rules: Rules) -> Agent:
        self.original.under(rules)
        return self

    def fingerprint(self) -> str:
        return self.original.fingerprint()

    def policy(self, inputs: Inputs) -> np.ndarray:
        return self._gathered(_policy, inputs, np.zeros(inputs.action_mask.shape))

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        if first_written(self.original, ("act", "probabilities")):
            return self.policy(inputs)
        return super().soft_policy(inputs)

    def sample(self, inputs: Inputs) -> np.ndarray:
        return self._gathered(own_actions, inputs, np.zeros(len(inputs), np.int64))

    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        if (at := seats_of(inputs)) is None:
            return [(self.original, np.arange(len(inputs)))]
        copies: _Copies = self._tables.setdefault(at.table, _Copies(at.episodes))
        newer, shares = copies.are_newer(at.episodes)[at.rows], []
        for key in sorted({*zip(newer.tolist(), at.seats.tolist(), strict=True)}):
            places = np.flatnonzero((newer == key[0]) & (at.seats == key[1]))
            random = generator(inputs, places[0], self.random)
            if key not in copies.by_seat:
                copies.by_seat[key] = seat_copy(self.original, random)
            twin = copies.by_seat[key]
            twin.name, twin.random = self.name, random
            shares.append((twin, places))
        return shares

    def _gathered(
        self, ask: Callable[[Agent, Inputs], np.ndarray], inputs: Inputs, answers: np.ndarray
    ) -> np.ndarray:
        """With keys, a draw does not depend on which rows share a copy."""
        return super()._gathered(ask, with_keys(inputs, self.random), answers)

    def __getattr__(self, name: str) -> Any:
        """Such as a model's `network`, or what a subclass has added."""
        if name.startswith("_") or name == "original":
            raise AttributeError(name)
        return getattr(self.original, name)


def seat_copy(agent: Agent, random: np.random.Generator) -> Agent:
    twin = own_copy(agent, seed := fresh_key(random))
    twin.reseed(seed % 2**32)
    return twin


def _policy(agent: Agent, inputs: Inputs) -> np.ndarray:
    name = first_written(agent, ("probabilities", "weigh", "act"))
    return agent.policy(inputs) if name in (None, "weigh") else own_policy(agent, inputs, name)
