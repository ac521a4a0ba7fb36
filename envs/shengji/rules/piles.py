"""A pile of cards from up to two decks, as two sets of bits."""

from typing import NamedTuple

from ...kernels.bits import count, nth
from ...kernels.compiling import kernel
from ...kernels.row import Row


class Pile(NamedTuple):
    once: int
    """The slots of which there is at least one card."""
    twice: int
    """The slots of which there are two: the pairs."""


EMPTY = Pile(0, 0)


@kernel
def load(stored: Row) -> Pile:
    return Pile(stored[0], stored[1])


@kernel
def store(stored: Row, pile: Pile) -> None:
    stored[0], stored[1] = pile.once, pile.twice


@kernel
def one(slot: int) -> Pile:
    return Pile(1 << slot, 0)


@kernel
def doubled(slots: int) -> Pile:
    return Pile(slots, slots)


@kernel
def size(pile: Pile) -> int:
    return count(pile.once) + count(pile.twice)


@kernel
def copies(pile: Pile, slot: int) -> int:
    return (pile.once >> slot & 1) + (pile.twice >> slot & 1)


@kernel
def nth_card(pile: Pile, index: int) -> int:
    """A slot for each card of the pile: first every first copy, and then the second ones."""
    firsts = count(pile.once)
    return nth(pile.once, index) if index < firsts else nth(pile.twice, index - firsts)


@kernel
def within(pile: Pile, slots: int) -> Pile:
    return Pile(pile.once & slots, pile.twice & slots)


@kernel
def plus(a: Pile, b: Pile) -> Pile:
    return Pile(a.once | b.once, a.twice | b.twice | (a.once & b.once))


@kernel
def add(stored: Row, pile: Pile) -> None:
    store(stored, plus(load(stored), pile))


@kernel
def minus(a: Pile, b: Pile) -> Pile:
    """What is left of `a` after taking away as much of `b` as it has."""
    return Pile((a.once & ~b.once) | (a.twice & ~b.twice), a.twice & ~b.once)


@kernel
def common(a: Pile, b: Pile) -> Pile:
    return Pile(a.once & b.once, a.twice & b.twice)


@kernel
def either(a: Pile, b: Pile) -> Pile:
    """The larger count of each card."""
    return Pile(a.once | b.once, a.twice | b.twice)


@kernel
def contains(whole: Pile, part: Pile) -> bool:
    return minus(part, whole).once == 0
