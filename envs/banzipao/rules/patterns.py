"""Cards as bits, and the patterns that they make.

A set of cards is an int with bit 4 × rank + suit for each card. A set of ranks uses the same
spacing, with the lowest bit of each rank's four.
"""

import numpy as np

from ...kernels.bits import count
from ...kernels.compiling import kernel, lookup

RANK_NAMES = "3456789TJQKA2"
RANKS = len(RANK_NAMES)
TWO = RANKS - 1
CARDS = 4 * RANKS
DECK = (1 << CARDS) - 1
EVERY_RANK = DECK // 0xF
BELOW_TWO = EVERY_RANK >> 4
HAND_SIZE = 13
SHORTEST_RUN = 3

SINGLE, PAIR, STRAIGHT, BOMB, PAIR_RUN, QUAD, BOMB_RUN = range(7)
KIND_NAMES = ("single", "pair", "straight", "bomb", "板子炮", "豆", "滚筒")
# For each kind: cards of each rank, whether it is a run of ranks, and its power.
_SHAPES = (
    (1, False, 0),
    (2, False, 0),
    (1, True, 0),
    (3, False, 1),
    (2, True, 2),
    (4, False, 3),
    (3, True, 4),
)
_ALL = [
    (kind, width, length, low, power)
    for kind, (width, is_run, power) in enumerate(_SHAPES)
    for length in (range(SHORTEST_RUN, HAND_SIZE // width + 1) if is_run else (1,))
    for low in range((TWO if is_run else RANKS) - length + 1)
]
# Patterns are numbered by kind, then length, then rank. `222` and `2222` are among them.
PATTERNS = len(_ALL)
KIND, WIDTH, LENGTH, LOW, POWER = lookup(np.transpose(_ALL))
TOP = LOW + LENGTH - 1
SIZE = WIDTH * LENGTH
RANK_SET = lookup([EVERY_RANK % 16**length << 4 * low for _, _, length, low, _ in _ALL])
NO_PATTERN = -1
LOWEST_PATTERN = lookup(np.full((5, RANKS + 1), NO_PATTERN))
"""By width and length: the pattern that starts at the 3s. Each higher start adds one."""
for _pattern in np.flatnonzero(LOW == 0):
    LOWEST_PATTERN[WIDTH[_pattern], LENGTH[_pattern]] = _pattern


@kernel
def rank_of(card: int) -> int:
    return card >> 2


@kernel
def of_rank(cards: int, rank: int) -> int:
    """The suits held of one rank, as four bits."""
    return (cards >> (4 * rank)) & 0xF


@kernel
def tally(cards: int) -> int:
    """The number of cards of each rank, in that rank's four bits."""
    halves = cards - ((cards >> 1) & (EVERY_RANK * 0b0101))
    return (halves & (EVERY_RANK * 0b0011)) + ((halves >> 2) & (EVERY_RANK * 0b0011))


@kernel
def ranks_with(counts: int, width: int) -> int:
    """The ranks of which a `tally` has at least `width` cards."""
    return ((counts + EVERY_RANK * (8 - width)) >> 3) & EVERY_RANK


@kernel
def run_starts(ranks: int, length: int) -> int:
    """The ranks at which `length` consecutive ones start. A 2 is never in a run."""
    starts = ranks & BELOW_TWO
    for _ in range(length - 1):
        starts &= starts >> 4
    return starts


@kernel
def beats(pattern: int, standing: int) -> bool:
    """Rule "Patterns": a higher power wins. At power 0 the kind and length must match."""
    if POWER[pattern] != POWER[standing]:
        return POWER[pattern] > POWER[standing]
    if POWER[pattern] == 0 and SIZE[pattern] != SIZE[standing]:
        return False
    return pattern > standing


@kernel
def is_two_bomb(pattern: int) -> bool:
    return LOW[pattern] == TWO and WIDTH[pattern] >= 3


@kernel
def is_dragon(hand: int) -> bool:
    """滚龙: three quads of consecutive ranks."""
    return run_starts(ranks_with(tally(hand), 4), 3) != 0


@kernel
def is_all_different(hand: int) -> bool:
    """十三烂: one card of every rank."""
    return count(ranks_with(tally(hand), 1)) == RANKS
