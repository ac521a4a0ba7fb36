"""A pile of cards from up to two decks, as two sets of bits."""

from typing import NamedTuple

from ...kernels.bits import count, nth
from ...kernels.compiling import kernel
from ...kernels.row import Row


class BitPile(NamedTuple):
    once: int
    """The slots of which there is at least one card."""
    twice: int
    """The slots of which there are two: the pairs."""


EMPTY = BitPile(0, 0)


@kernel
def load(stored: Row) -> BitPile:
    return BitPile(stored[0], stored[1])


@kernel
def store(stored: Row, pile: BitPile) -> None:
    stored[0], stored[1] = pile.once, pile.twice


@kernel
def one(slot: int) -> BitPile:
    return BitPile(1 << slot, 0)


@kernel
def doubled(slots: int) -> BitPile:
    return BitPile(slots, slots)


@kernel
def size(pile: BitPile) -> int:
    return count(pile.once) + count(pile.twice)


@kernel
def copies(pile: BitPile, slot: int) -> int:
    return (pile.once >> slot & 1) + (pile.twice >> slot & 1)


@kernel
def nth_card(pile: BitPile, index: int) -> int:
    """A slot for each card of the pile: first every first copy, and then the second ones."""
    firsts = count(pile.once)
    return nth(pile.once, index) if index < firsts else nth(pile.twice, index - firsts)


@kernel
def within(pile: BitPile, slots: int) -> BitPile:
    return BitPile(pile.once & slots, pile.twice & slots)


@kernel
def plus(a: BitPile, b: BitPile) -> BitPile:
    return BitPile(a.once | b.once, a.twice | b.twice | (a.once & b.once))


@kernel
def add(stored: Row, pile: BitPile) -> None:
    store(stored, plus(load(stored), pile))


@kernel
def minus(a: BitPile, b: BitPile) -> BitPile:
    """What is left of `a` after taking away as much of `b` as it has."""
    return BitPile((a.once & ~b.once) | (a.twice & ~b.twice), a.twice & ~b.once)


@kernel
def common(a: BitPile, b: BitPile) -> BitPile:
    return BitPile(a.once & b.once, a.twice & b.twice)


@kernel
def either(a: BitPile, b: BitPile) -> BitPile:
    """The larger count of each card."""
    return BitPile(a.once | b.once, a.twice | b.twice)


@kernel
def contains(whole: BitPile, part: BitPile) -> bool:
    return minus(part, whole).once == 0
