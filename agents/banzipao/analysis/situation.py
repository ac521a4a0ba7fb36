"""What a player works out from a Banzipao observation."""

from ....envs.banzipao.rules.patterns import (
    BELOW_TWO,
    HAND_SIZE,
    LENGTH,
    LOW,
    POWER,
    RANKS,
    SHORTEST_RUN,
    SIZE,
    WIDTH,
    ranks_with,
    run_starts,
)
from ....envs.banzipao.rules.state import SEATS
from ....envs.kernels.bits import count
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from .hand_split import TALLY


@kernel
def as_tally(counts: Row) -> int:
    packed = 0
    for rank in range(RANKS):
        packed |= int(counts[rank]) << (4 * rank)
    return packed


@kernel
def without(hand: int, pattern: int) -> int:
    """The hand after a play; unchanged if it does not hold the play."""
    held = ranks_with(hand, WIDTH[pattern]) * WIDTH[pattern]
    return hand - TALLY[pattern] if held & TALLY[pattern] == TALLY[pattern] else hand


@kernel
def is_threat(o: Row, offset: int) -> bool:
    """The seat still plays, and is not known to be on the own side."""
    return o.cards_left[offset] > 0 and o.in_play[offset] == 1 and o.ally[offset] == 0


@kernel
def threat_hands(o: Row) -> tuple[int, int]:
    """The fewest and the most cards that such a seat has."""
    fewest, most = HAND_SIZE, 0
    for offset in range(1, SEATS):
        if is_threat(o, offset):
            fewest, most = min(fewest, o.cards_left[offset]), max(most, o.cards_left[offset])
    return fewest, most


@kernel
def higher_of_shape(unseen: int, pattern: int, longest_hand: int) -> int:
    """How many higher plays of the same shape the unseen cards can make."""
    if SIZE[pattern] > longest_hand:
        return 0
    starts = ranks_with(unseen, WIDTH[pattern])
    if LENGTH[pattern] > 1:
        starts = run_starts(starts, LENGTH[pattern])
    elif WIDTH[pattern] > 2:
        starts &= BELOW_TWO
    return count(starts >> (4 * (LOW[pattern] + 1)))


@kernel
def higher_of_power(unseen: int, pattern: int, longest_hand: int) -> int:
    """How many bombs, 板子炮 and 豆 of a higher power the unseen cards can make."""
    total = 0
    if POWER[pattern] < 1 and longest_hand >= 3:
        total += count(ranks_with(unseen, 3) & BELOW_TWO)
    if POWER[pattern] < 2 and longest_hand >= 6:
        total += count(run_starts(ranks_with(unseen, 2), SHORTEST_RUN))
    if POWER[pattern] < 3 and longest_hand >= 4:
        total += count(ranks_with(unseen, 4) & BELOW_TWO)
    return total
