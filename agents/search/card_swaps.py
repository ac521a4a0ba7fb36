"""Swaps of two unseen cards. A walk of them draws a believed world, and training scores them."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...envs import Game, Worlds
from ...envs.kernels.chance import draw, fork
from ...envs.kernels.compiling import compile_loop, inlined, kernel
from ...envs.kernels.row import Row, Rows
from ..knowledge import knowledge_of

STEPS = 1500
"""How many swaps a walk proposes. Six times as many place the cards hardly better."""
FINE = 1 << 14
LOST, GAINED = range(2)
TERMS = 4
"""Two cards, of two groups each: a swap loses so many scores and gains so many."""


Pair = tuple[int, int]


class _Loops(NamedTuple):
    walk: Callable[..., None]
    list_swaps: Callable[..., None]


def walk_to_beliefs(worlds: Worlds, scores: np.ndarray, key: int) -> None:
    """Turn one view's even worlds into a sample from its [holders, size] scores, by Metropolis."""
    _loops(worlds.engine.game).walk(worlds.rows, scores.ravel(), key)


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


@inlined
def next_score(held: np.ndarray, group: int, room: int, change: int) -> int:
    """Where the score is that a holder gains with one more card of a group, or loses with -1."""
    return group + min(held[group] + min(change, 0), room - 1)


@functools.cache
def _loops(game: Game) -> _Loops:
    known = knowledge_of(game)
    assert known.clues is not None and known.swaps is not None
    groups, seats, refresh = known.clues.groups, game.seats, game.loops.refresh
    size, holder_count = known.clues.suits * known.clues.scores, known.clues.holders
    lay_out, try_swap, take_up = known.swaps

    @inlined
    def first_score(s: Row, holder: int) -> int:
        return size * counted_from(s.seat, holder, seats)

    @inlined
    def count_in(s: Row, card: int, holder: int, change: int, held: np.ndarray) -> None:
        for first, _ in groups(s, card):
            held[first_score(s, holder) + first] += change

    @inlined
    def count_all(s: Row, cards: np.ndarray, holders: np.ndarray, held: np.ndarray) -> None:
        for group in range(len(held)):
            held[group] = 0
        for index in range(len(cards)):
            count_in(s, cards[index], holders[index], 1, held)

    @inlined
    def write_terms(
        s: Row, cards: Pair, holders: Pair, held: np.ndarray, terms: np.ndarray
    ) -> None:
        """The scores that change if each card goes to the other's holder."""
        for index in range(2):
            giver, taker = first_score(s, holders[index]), first_score(s, holders[1 - index])
            own, others = groups(s, cards[index]), groups(s, cards[1 - index])
            for kind in range(2):
                (first, room), term = own[kind], 2 * index + kind
                changes = first != others[kind][0]
                terms[LOST, term] = changes * next_score(held, giver + first, room, -1)
                terms[GAINED, term] = changes * next_score(held, taker + first, room, 1)

    def walk(rows: Rows, scores: np.ndarray, key: int) -> None:
        held, terms = np.empty(len(scores), np.int64), np.empty((2, TERMS), np.int64)
        for i in range(len(rows)):
            s, own_key = rows[i], fork(key, i)
            state, cards, holders = lay_out(s, s.seat)
            count_all(s, cards, holders, held)
            for step in range(STEPS if len(cards) else 0):
                a, b = draw(own_key, 3 * step, len(cards)), draw(own_key, 3 * step + 1, len(cards))
                if holders[a] == holders[b]:
                    continue
                write_terms(s, (cards[a], cards[b]), (holders[a], holders[b]), held, terms)
                gain = 0.0
                for term in range(TERMS):
                    gain += scores[terms[GAINED, term]] - scores[terms[LOST, term]]
                is_wanted = gain >= 0 or draw(own_key, 3 * step + 2, FINE) < FINE * math.exp(gain)
                if is_wanted and try_swap(s, state, cards, holders, a, b):
                    for own, other in ((a, b), (b, a)):
                        count_in(s, cards[own], holders[own], 1, held)
                        count_in(s, cards[other], holders[own], -1, held)
            take_up(s, s.seat, state, fork(own_key, -1))
            refresh(s)

    def list_swaps(rows: Rows, key: int, terms: np.ndarray) -> None:
        held = np.empty(holder_count * size, np.int64)
        for i in range(len(rows)):
            s, own_key = rows[i], fork(key, i)
            state, cards, holders = lay_out(s, s.seat)
            count_all(s, cards, holders, held)
            for swap in range(terms.shape[1] if len(cards) else 0):
                a, b = draw(own_key, 2 * swap, len(cards)), draw(own_key, 2 * swap + 1, len(cards))
                if holders[a] != holders[b] and try_swap(s, state, cards, holders, a, b):
                    try_swap(s, state, cards, holders, a, b)
                    pair = holders[a], holders[b]
                    write_terms(s, (cards[a], cards[b]), pair, held, terms[i, swap])

    return _Loops(compile_loop(walk, game.name), compile_loop(list_swaps, game.name))
