"""A Green Poker observation as lines and sets of cards, with beliefs about the unseen ones."""

from typing import NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import (
    CARDS,
    HIDDEN_COLOUR,
    LINES,
    LINES_USED,
    NUMBERS,
    TEN,
    Line,
    rank_of,
    sum_and_aces,
    value_of,
)
from ....envs.kernels.bits import count, has
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row, Rows

OWN, THEIRS = 0, 1
TOP_RANK = 20
RANKS = 2 * TOP_RANK + 1
"""Arrays by rank start at -`TOP_RANK`."""
SUMS, LEAST_SUM, MOST_ACES = 128, -32, 4
RANK_OF_SUM = np.array(
    [
        [
            [rank_of(Line(LEAST_SUM + step, aces, 0, 0, 0, 0), ten) for step in range(SUMS)]
            for aces in range(MOST_ACES + 1)
        ]
        for ten in TEN.tolist()
    ],
    np.int8,
)
"""By `mini`, a line's aces, and its sum from `LEAST_SUM` on."""
STAB_SHARE = 0.6
"""Of the cards in the opponent's hand, the share that will be assassins."""

_BELIEF_FIELDS = [
    ("given", "?"),  # otherwise the fixed guesses of `outlook.py` are used
    # By the opponent's line, its hidden number less 1, and its support's number or 0.
    ("piles", "f4", (LINES, NUMBERS, NUMBERS + 1)),
    # The same, once the opponent has had its turns to support a line that is stabbed now.
    ("answered", "f4", (LINES, NUMBERS, NUMBERS + 1)),
    ("foresees", "?"),  # otherwise a stab is taken to go unanswered
    ("assassins", "f4", (LINES, CARDS)),  # on each own line, if it has or gets one
    ("drawn", "f4", (CARDS,)),  # by a `king`
]
BELIEFS = np.dtype((np.record, np.dtype(_BELIEF_FIELDS, align=True)))
"""The chances of where the opponent's unseen cards are. Kernels pass it in an array of one, since
they cannot return a record."""
NO_BELIEFS = np.zeros(1, BELIEFS)


class KnownCards(NamedTuple):
    """What the observer knows or believes of the cards. Sets of cards are bits."""

    beliefs: Rows
    ten: int
    """10, or 5 under `mini`."""
    hand: int
    unseen: int
    promoted: int
    their_promoted: int
    stab_chance: float
    """That an own line without an assassin will get one."""


@kernel
def as_bits(flags: Row) -> int:
    bits = 0
    for card in range(CARDS):
        bits |= (flags[card] != 0) << card
    return bits


@kernel
def read_cards(o: Row, beliefs: Rows) -> KnownCards:
    lines = count(LINES_USED[o.mini])
    open_lines = max(lines - o.stabbed[OWN].sum(), 1)
    stab_chance = min(STAB_SHARE * min(o.cards_left[THEIRS], lines) / open_lines, 1.0)
    promoted = as_bits(o.promoted[OWN]), as_bits(o.promoted[THEIRS])
    return KnownCards(
        beliefs, TEN[o.mini], as_bits(o.hand), as_bits(o.unseen), *promoted, stab_chance
    )


@kernel
def seen_line(o: Row, side: int, line: int) -> Line:
    """With 0 for what is not there or not seen. Adding 0 widens a field to int64."""
    hidden = 0
    for number in range(NUMBERS):
        hidden += (number + 1) * o.hidden[side, line, number]
    corners, aces = o.corners[side, line] + 0, o.corner_ace[side, line] + 0
    support, boost = o.support[side, line] + 0, o.boost[side, line] + 0
    return Line(corners, aces, hidden, support, boost, o.assassin[side, line] + 0)


@kernel
def bare(line: Line, hidden: int) -> Line:
    """Its corners, with this hidden card and nothing else."""
    return Line(line.corners, line.corner_aces, hidden, 0, 0, 0)


@kernel
def with_pile(line: Line, hidden: int, support: int, boost: int) -> Line:
    return Line(line.corners, line.corner_aces, hidden, support, boost, line.assassin)


@kernel
def with_assassin(line: Line, assassin: int) -> Line:
    return Line(line.corners, line.corner_aces, line.hidden, line.support, line.boost, assassin)


@kernel
def quick_rank(line: Line, ten: int) -> int:
    """`rank_of`, looked up."""
    total, aces = sum_and_aces(line, ten)
    step = np.uint64((total - LEAST_SUM) & (SUMS - 1))
    return RANK_OF_SUM[np.uint64(ten != TEN[0]), np.uint64(min(aces, MOST_ACES)), step] + 0


@kernel
def rank_index(line: Line, ten: int) -> int:
    """The line's index in an array by rank."""
    return max(quick_rank(line, ten) + TOP_RANK, 0)


@kernel
def is_open(o: Row, line: int) -> bool:
    """The own line's duel is still to come."""
    return has(LINES_USED[o.mini], line) and not o.settled[OWN, line]


@kernel
def support_value(cards: KnownCards, line: int, number: int) -> int:
    """Of the opponent's support with this number; 0 for none."""
    card = NUMBERS * HIDDEN_COLOUR[line] + number - 1
    return value_of(card, cards.their_promoted, cards.ten) if number else 0


@kernel
def assassin_card(value: int, line: int, ten: int) -> int:
    """The card that has this value as the line's assassin."""
    return NUMBERS * (HIDDEN_COLOUR[line] ^ (value < 0)) + number_worth(abs(value), ten) - 1


@kernel
def number_worth(value: int, ten: int) -> int:
    """The number of a card of this value, promoted or not."""
    return value - ten * (value > ten)
