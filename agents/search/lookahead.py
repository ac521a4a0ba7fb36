"""How a search judges a world: a policy plays on, and a critic may take over before the end."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...envs import Worlds

Luck = Callable[[], np.ndarray]
_SCRAMBLER = 6364136223846793005
"""A good multiplier for a linear congruential generator of 64 bits."""


class PlaysOn(Protocol):
    """What is asked of an `Agent` here."""

    def play_on(
        self, worlds: Worlds, luck: Luck | None = None, depth: int | None = None
    ) -> None: ...


class Lookahead(NamedTuple):
    player: PlaysOn
    reads_history: bool = True
    critic: Callable[[Worlds], np.ndarray] | None = None
    """Gives [worlds, seats] values. With it, the player stops after `depth` decisions."""
    depth: int | None = None
    temperature: float = 0
    """How much more a move is expected to be worth if the policy finds it e times as likely."""
    floor: float = 0.01
    """Where moves are many, one with less than this share of the likeliest's chance is left out."""

    def after_each(self, worlds: Worlds, moves: Sequence[Sequence[int]]) -> Worlds:
        return after_each(
            worlds if self.reads_history else Worlds(worlds.engine, worlds.rows), moves
        )

    def values(self, worlds: Worlds, keys: np.ndarray) -> np.ndarray:
        """[worlds, seats] They are played on in place. Those with equal keys have equal luck."""
        state = keys.copy()
        self.player.play_on(worlds, lambda: np.multiply(state, _SCRAMBLER, out=state), self.depth)
        values = worlds.returns
        if self.critic is not None and len(going := worlds.unfinished()):
            values[going] = self.critic(worlds.take(going))
        return values


def after_each(worlds: Worlds, moves: Sequence[Sequence[int]]) -> Worlds:
    """[moves × worlds] Copies of the worlds, with each move's actions made in each."""
    count, lengths = len(worlds), np.array([*map(len, moves)])
    copies = worlds.take(np.tile(np.arange(count), len(moves)))
    for place in range(lengths.max()):
        actions = np.repeat([move[min(place, len(move) - 1)] for move in moves], count)
        for is_last, chosen in ((False, lengths > place + 1), (True, lengths == place + 1)):
            if len(rows := np.flatnonzero(chosen.repeat(count))):
                copies.step(actions[rows], rows, skip_forced=is_last)
    return copies
