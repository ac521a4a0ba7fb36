"""Swaps of two unseen cards. A walk of them draws a believed world, and training scores them."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...envs import Game, Worlds
from ...envs.kernels.arrays import borrowed
from ...envs.kernels.chance import draw, fork
from ...envs.kernels.compiling import compile_loop, inlined, kernel
from ...envs.kernels.row import Row, Rows
from ..knowledge import knowledge_of

SWAPS_A_CARD = 16
"""How many a walk proposes. With half as many, the worlds still lean towards their even start."""
FINE = 1 << 14
TERMS = 4
"""Two cards, of two groups each: a swap loses so many scores and gains so many."""


class _Loops(NamedTuple):
    walk: Callable[..., None]
    list_swaps: Callable[..., None]


def walk_to_beliefs(worlds: Worlds, scores: np.ndarray, key: int) -> None:
    """Turn one view's even worlds into a sample from its [holders, size] scores, by Metropolis."""
    _loops(worlds.engine.game).walk(worlds.rows, scores, key)


def swaps_of(game: Game, rows: Rows, count: int, key: int) -> np.ndarray:
    """[rows, count, 2, TERMS] Which flattened scores each of some random swaps loses, and gains.

    A swap that the mover can rule out has only zeros, and so changes nothing.
    """
    terms = np.zeros((len(rows), count, 2, TERMS), np.int16)
    _loops(game).list_swaps(rows, key, terms)
    return terms


@kernel
def counted_from(seat: int, holder: int, seats: int) -> int:
    """The next seat is holder 0, and the piles come after the other seats."""
    return (holder if holder >= seats else (holder - seat) % seats) - 1


@functools.cache
def _loops(game: Game) -> _Loops:
    known = knowledge_of(game)
    assert known.clues is not None and known.swaps is not None
    groups, seats, refresh = known.clues.groups, game.seats, game.loops.refresh
    size, holder_count = known.clues.suits * known.clues.scores, known.clues.holders
    lay_out, try_swap, take_up = known.swaps

    @inlined
    def move(
        s: Row, card: int, holder: int, change: int, held: np.ndarray, terms: np.ndarray, at: int
    ) -> None:
        """Count a card in or out of its groups, and note the two scores that this adds or drops."""
        for index, (first, room) in enumerate(groups(s, card)):
            group = size * counted_from(s.seat, holder, seats) + first
            terms[int(change > 0), at + index] = group + min(held[group] - (change < 0), room - 1)
            held[group] += change

    @inlined
    def count_swap(
        s: Row, cards: tuple[int, int], of: tuple[int, int], held: np.ndarray, terms: np.ndarray
    ) -> None:
        """Each card goes from its holder to the other's."""
        move(s, cards[0], of[0], -1, held, terms, 0)
        move(s, cards[1], of[1], -1, held, terms, 2)
        move(s, cards[0], of[1], 1, held, terms, 0)
        move(s, cards[1], of[0], 1, held, terms, 2)

    @inlined
    def count_all(
        s: Row, cards: np.ndarray, holders: np.ndarray, held: np.ndarray, terms: np.ndarray
    ) -> None:
        for group in range(len(held)):
            held[group] = 0
        for index in range(len(cards)):
            move(s, cards[index], holders[index], 1, held, terms, 0)

    def walk(rows: Rows, by_holder: np.ndarray, key: int) -> None:
        held, terms = np.empty(holder_count * size, np.int64), np.empty((2, TERMS), np.int64)
        scores = borrowed(by_holder.ravel())
        for i in range(len(rows)):
            s, own_key = rows[i], fork(key, i)
            state, cards, holders = lay_out(s, s.seat)
            count_all(s, cards, holders, held, terms)
            for step in range(SWAPS_A_CARD * len(cards)):
                chance = fork(own_key, step)
                a, b = draw(chance, 0, len(cards)), draw(chance, 1, len(cards))
                if holders[a] == holders[b]:
                    continue
                pair, gain = (cards[a], cards[b]), 0.0
                count_swap(s, pair, (holders[a], holders[b]), held, terms)
                for term in range(TERMS):
                    gain += scores[terms[1, term]] - scores[terms[0, term]]
                is_wanted = gain >= 0 or draw(chance, 2, FINE) < FINE * math.exp(gain)
                if not (is_wanted and try_swap(s, state, cards, holders, a, b)):
                    count_swap(s, pair, (holders[b], holders[a]), held, terms)
            take_up(s, s.seat, state, fork(own_key, -1))
            refresh(s)

    def list_swaps(rows: Rows, key: int, terms: np.ndarray) -> None:
        held, spare = np.empty(holder_count * size, np.int64), np.empty((2, TERMS), np.int16)
        for i in range(len(rows)):
            s = rows[i]
            state, cards, holders = lay_out(s, s.seat)
            count_all(s, cards, holders, held, spare)
            for swap in range(terms.shape[1] if len(cards) else 0):
                chance = fork(fork(key, i), swap)
                a, b = draw(chance, 0, len(cards)), draw(chance, 1, len(cards))
                pair = cards[a], cards[b]
                if holders[a] != holders[b] and try_swap(s, state, cards, holders, a, b):
                    try_swap(s, state, cards, holders, a, b)
                    count_swap(s, pair, (holders[a], holders[b]), held, terms[i, swap])
                    count_swap(s, pair, (holders[b], holders[a]), held, spare)

    return _Loops(compile_loop(walk, game.name), compile_loop(list_swaps, game.name))
