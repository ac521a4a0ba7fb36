"""The order of cards, as 54 slots that mean the same at every level and in every trump suit.

Slots 0 to 47 are four suits of twelve ranks, rising, without the level rank. 48 to 51 are the
same suits' level cards, 52 is the small joker and 53 the big one. The suits come in the order
S H C D, except that a trump suit moves to the end.
"""

from typing import Any

import numpy as np

from ...kernels.bits import below, highest
from ...kernels.compiling import kernel, lookup
from .piles import BitPile, size, within

RANK_NAMES = "23456789TJQKA"
ACE = len(RANK_NAMES) - 1
SUIT_LENGTH = 12
FIRST_LEVEL_CARD = 4 * SUIT_LENGTH
SMALL_JOKER, BIG_JOKER = 52, 53
SLOTS = 54
EVERY_SLOT = (1 << SLOTS) - 1
LEVEL_STEP = SUIT_LENGTH
STEPS = LEVEL_STEP + 4

NO_TRUMP_SUIT = 4
"""In place of an index into S H C D."""

# The two orders that the tables below are indexed by.
SUITED, UNSUITED = 0, 1

# Suits as they are followed: 0 to 2, 3 only where no suit is trumps, and the trumps.
TRUMPS = 4
SUITS = 5

_PLAIN = [(suit, step) for suit in range(4) for step in range(SUIT_LENGTH)]
_PLACES = (
    [(TRUMPS if suit == 3 else suit, step) for suit, step in _PLAIN]
    + [(TRUMPS, LEVEL_STEP + above) for above in (0, 0, 0, 1, 2, 3)],
    _PLAIN + [(TRUMPS, LEVEL_STEP + above) for above in (0, 0, 0, 0, 1, 2)],
)
SUIT_OF, STEP_OF = lookup(np.transpose(_PLACES, (2, 0, 1)))

SLOTS_FROM = lookup(np.zeros((2, SUITS, STEPS + 1)))
"""By order, suit and step: the slots of that suit on that step or a higher one."""
for _order, _places in enumerate(_PLACES):
    for _slot, (_suit, _step) in enumerate(_places):
        SLOTS_FROM[_order, _suit, : _step + 1] |= 1 << _slot

_HIGH_STEPS = lookup(np.zeros((2, 1 << SLOTS - FIRST_LEVEL_CARD)))
"""By order, and level cards and jokers as bits: the steps on which they stand."""
for _slot in range(FIRST_LEVEL_CARD, SLOTS):
    _held = np.arange(_HIGH_STEPS.shape[1]) >> (_slot - FIRST_LEVEL_CARD) & 1
    _HIGH_STEPS |= _held << STEP_OF[:, _slot, None]


def slot_of(rank: int, suit: int, level: int, trump: int) -> int:
    """The slot of a card other than a joker; `suit` and `trump` index S H C D."""
    position = 3 if suit == trump else suit - (suit > trump)
    if rank == level:
        return FIRST_LEVEL_CARD + position
    return SUIT_LENGTH * position + rank - (rank > level)


_DECK = [(rank, suit) for suit in range(4) for rank in range(len(RANK_NAMES))]
SLOT_OF_CARD = lookup(
    [
        [
            [*(slot_of(*card, level, trump) for card in _DECK), SMALL_JOKER, BIG_JOKER]
            for trump in range(NO_TRUMP_SUIT + 1)
        ]
        for level in range(len(RANK_NAMES))
    ]
)
"""By level, trump suit and card. Cards count from 2S to AS, then H, C, D and the jokers."""
CARD_IN = lookup(np.argsort(SLOT_OF_CARD))
"""By level, trump suit and slot: the card."""
SLOT_UNDER = lookup(SLOT_OF_CARD[0][:, CARD_IN[0, NO_TRUMP_SUIT]])
"""By trump suit and a card's slot while there is none: its slot under that suit."""
SLOT_AS_DEALT = lookup(np.argsort(SLOT_UNDER))
"""By trump suit and a card's slot under it: its slot while there was none."""


def _slots_of_ranks(names: str) -> Any:
    ranks = [RANK_NAMES.index(name) for name in names]
    return lookup(
        [
            sum(
                1 << slot_of(rank, suit, level, NO_TRUMP_SUIT)
                for rank in ranks
                for suit in range(4)
            )
            for level in range(len(RANK_NAMES))
        ]
    )


FIVE_POINTS, TEN_POINTS = _slots_of_ranks("5"), _slots_of_ranks("TK")
POINT_SLOTS = FIVE_POINTS | TEN_POINTS
"""By level."""


@kernel
def points(pile: BitPile, level: int) -> int:
    return 5 * size(within(pile, FIVE_POINTS[level])) + 10 * size(within(pile, TEN_POINTS[level]))


@kernel
def suit_slots(order: int, suit: int) -> int:
    return SLOTS_FROM[order, suit, 0]


@kernel
def of_suit(pile: BitPile, order: int, suit: int) -> BitPile:
    return within(pile, suit_slots(order, suit))


@kernel
def slots_above(order: int, slot: int) -> int:
    """The cards of the same suit that beat this one."""
    return SLOTS_FROM[order, SUIT_OF[order, slot], STEP_OF[order, slot] + 1]


@kernel
def suit_of_pile(pile: BitPile, order: int) -> int:
    """The suit of the highest slot, which is the pile's suit if it has only one."""
    return SUIT_OF[order, highest(pile.once)]


@kernel
def steps_of(slots: int, order: int) -> int:
    """The steps on which the slots of one suit stand, as bits."""
    plain = slots & below(FIRST_LEVEL_CARD)
    plain |= plain >> 2 * SUIT_LENGTH
    plain |= plain >> SUIT_LENGTH
    return plain & below(SUIT_LENGTH) | _HIGH_STEPS[order, slots >> FIRST_LEVEL_CARD]


@kernel
def move_to_end(bits: int, first: int, width: int, index: int) -> int:
    """Of four groups of `width` bits from bit `first` on, move one behind the others."""
    start, end = first + width * index, first + 4 * width
    group, later = (bits >> start) & below(width), (bits & below(end)) >> (start + width)
    untouched = bits & (below(start) | ~below(end))
    return untouched | later << start | group << (end - width)


@kernel
def with_trump_last(pile: BitPile, trump: int) -> BitPile:
    """The same cards, from slots without a trump suit to slots with one."""
    once = move_to_end(move_to_end(pile.once, 0, SUIT_LENGTH, trump), FIRST_LEVEL_CARD, 1, trump)
    twice = move_to_end(move_to_end(pile.twice, 0, SUIT_LENGTH, trump), FIRST_LEVEL_CARD, 1, trump)
    return BitPile(once, twice)
