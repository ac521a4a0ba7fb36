"""What whole moves are worth: each is made in the same worlds, and judged from there."""

import zlib
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import stdtrit

from ...envs import View, Worlds
from ..core.randomness import fresh_key, fresh_keys
from .candidates import Proposal

Luck = Callable[[], np.ndarray]
WORLDS = 64


class MoveValue(NamedTuple):
    """What `Agent.evaluate` says of one move. Intervals are of 95%, and cover the worlds' luck."""

    move: str
    """In notation."""
    value: float
    """The seat's expected return for the deal."""
    low: float
    """The lower end of its interval."""
    high: float
    """The upper end."""
    loss: float
    """How much less it is worth than the best of the moves."""
    loss_low: float
    """The lower end of that difference's interval, which is narrower: both meet the same cards."""
    loss_high: float
    """The upper end."""
    win: float
    """The chance that the seat's return is above zero."""


class Evaluator(Protocol):
    """What is asked of an `Agent` here."""

    def worlds(self, view: View, count: int, key: int) -> Worlds: ...

    def play_on(
        self, worlds: Worlds, luck: Luck | None = None, depth: int | None = None
    ) -> None: ...


def after_each(worlds: Worlds, moves: Sequence[Sequence[int]]) -> Worlds:
    """[moves × worlds] Copies of the worlds, with each move's actions made in each."""
    count = len(worlds)
    copies, lengths = (
        worlds.take(np.tile(np.arange(count), len(moves))),
        np.array([*map(len, moves)]),
    )
    for place in range(lengths.max()):
        actions = np.array([move[min(place, len(move) - 1)] for move in moves]).repeat(count)
        for is_last, chosen in ((False, lengths > place + 1), (True, lengths == place + 1)):
            if len(rows := np.flatnonzero(chosen.repeat(count))):
                copies.step(actions[rows], rows, skip_forced=is_last)
    return copies


def move_values(agent: Evaluator, view: View, moves: Sequence[Proposal]) -> list[MoveValue]:
    random = np.random.default_rng(zlib.crc32(view.observation.tobytes()))
    worlds = after_each(agent.worlds(view, WORLDS, fresh_key(random)), [it.actions for it in moves])
    agent.play_on(worlds, lambda: np.tile(fresh_keys(random, WORLDS), len(moves)))
    returns = worlds.returns[:, view.seat].reshape(len(moves), -1)
    means, scale = returns.mean(1), stdtrit(WORLDS - 1, 0.975) / np.sqrt(WORLDS)
    margins = scale * returns.std(1, ddof=1)
    losses, gaps = means.max() - means, scale * (returns[means.argmax()] - returns).std(1, ddof=1)
    figures = means, means - margins, means + margins, losses, losses - gaps, losses + gaps
    rows = np.transpose([*figures, (returns > 0).mean(1)]).tolist()
    return sorted(
        (MoveValue(it.move, *row) for it, row in zip(moves, rows, strict=True)),
        key=lambda it: it.loss,
    )
