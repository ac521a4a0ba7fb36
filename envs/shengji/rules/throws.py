"""Throws (甩牌): whether one stands, and what is led when it fails."""

from ...kernels.bits import count, highest, lowest
from ...kernels.compiling import kernel
from .order import STEP_OF, of_suit, slots_above, suit_of_pile
from .piles import EMPTY, BitPile, doubled, one
from .runs import longest_run, run_tops

Others = tuple[BitPile, BitPile, BitPile]


@kernel
def is_throw(lead: BitPile, order: int) -> bool:
    """Rule "Throws": whether the lead has more than one part."""
    if lead.twice == 0:
        return count(lead.once) > 1
    return lead.once != longest_run(lead.twice, order)


@kernel
def run_is_beaten(run: int, order: int, others: Others) -> bool:
    suit, top = suit_of_pile(doubled(run), order), STEP_OF[order, highest(run)]
    for hand in others:
        if run_tops(of_suit(hand, order, suit).twice, order, count(run)) >> (top + 1):
            return True
    return False


@kernel
def beaten_part(throw: BitPile, order: int, others: Others) -> BitPile:
    """Rule "Throws": the smallest and lowest part that can be beaten, if any. It is led instead."""
    singles = throw.once & ~throw.twice
    held = others[0].once | others[1].once | others[2].once
    if singles and held & slots_above(order, lowest(singles)):
        return one(lowest(singles))
    part, pairs = EMPTY, throw.twice
    while pairs:
        # Runs come longest and highest first, so a later one is never larger.
        run = longest_run(pairs, order)
        if run_is_beaten(run, order, others) and not is_level_with(run, part.once, order):
            part = doubled(run)
        pairs &= ~run
    return part


@kernel
def is_level_with(run: int, other: int, order: int) -> bool:
    """Two pairs of equal level cards, of which the earlier suit is the one to lead."""
    return (
        count(run) == count(other)
        and STEP_OF[order, highest(run)] == STEP_OF[order, highest(other)]
    )
