"""Pairs and tractors: splitting a lead, fitting a hand to it, and ranking the plays to it.

`pairs` are the slots of one suit that are held twice. A *shape* is a list of run lengths, longest
first, packed four bits each from the low end.
"""

from ...kernels.bits import below, count, has, highest, lowest, without_lowest
from ...kernels.compiling import kernel
from .order import LEVEL_STEP, STEP_OF, STEPS, TRUMPS, steps_of, suit_of_pile, suit_slots
from .piles import BitPile

CANNOT_WIN = -1


@kernel
def entry(shape: int, index: int) -> int:
    return (shape >> (4 * index)) & 0xF


@kernel
def longest(shape: int) -> int:
    return entry(shape, 0)


@kernel
def after_longest(shape: int) -> int:
    return shape >> 4


@kernel
def appended(shape: int, length: int) -> int:
    return shape | length << (4 * ((highest(shape) + 4) >> 2))


@kernel
def total(shape: int) -> int:
    pairs = 0
    while shape > 0:
        pairs, shape = pairs + longest(shape), after_longest(shape)
    return pairs


@kernel
def run_tops(pairs: int, order: int, length: int) -> int:
    """The steps on which a run of this length ends."""
    tops = steps_of(pairs, order)
    for _ in range(length - 1):
        tops &= tops << 1
    return tops


@kernel
def run_ending(pairs: int, order: int, top: int, length: int) -> int:
    """The slots of that run. Of equal level cards it takes the earliest suit."""
    run, step = 0, top - length + 1
    while pairs and step <= top:
        if STEP_OF[order, lowest(pairs)] == step:
            run, step = run | 1 << lowest(pairs), step + 1
        pairs = without_lowest(pairs)
    return run


@kernel
def longest_run(pairs: int, order: int) -> int:
    """The slots of the longest run; the higher on a tie."""
    tops, length = steps_of(pairs, order), 1
    while tops & (tops << 1):
        tops, length = tops & (tops << 1), length + 1
    return run_ending(pairs, order, highest(tops), length)


@kernel
def shape_of(pairs: int, order: int) -> int:
    """Rule "Throws": the runs that a lead splits into."""
    shape = 0
    while pairs:
        run = longest_run(pairs, order)
        shape, pairs = appended(shape, count(run)), pairs & ~run
    return shape


@kernel
def packs(shape: int, spaces: int) -> bool:
    """Whether the shape's tractors go into spaces of these lengths, several to a space.

    First fit can fail where another way succeeds, so this backtracks. Lone pairs fit wherever
    room is left, and callers count them.
    """
    placed, space, used = 0, 0, 0  # `used` is a stack of the placed tractors' spaces
    while entry(shape, placed) > 1:
        if spaces >> (4 * space) == 0:
            if placed == 0:
                return False
            placed, space, used = placed - 1, used & 0xF, used >> 4
            spaces += entry(shape, placed) << (4 * space)
            space += 1
        elif entry(spaces, space) >= entry(shape, placed):
            spaces -= entry(shape, placed) << (4 * space)
            placed, space, used = placed + 1, 0, used << 4 | space
        else:
            space += 1
    return True


@kernel
def with_stretches(spaces: int, steps: int) -> int:
    """Add the length of each stretch of two or more consecutive steps."""
    while steps:
        steps >>= lowest(steps)
        length = lowest(~steps)
        if length > 1:
            spaces = appended(spaces, min(length, 0xF))
        steps >>= length
    return spaces


@kernel
def holds(pairs: int, order: int, shape: int) -> bool:
    """Whether the pairs include disjoint runs of the shape's lengths."""
    if total(shape) > count(pairs):
        return False
    if longest(shape) <= 1:
        return True
    steps = steps_of(pairs, order)
    if packs(shape, with_stretches(0, steps)):
        return True
    # With two pairs of equal level cards, one tractor can end on that step and another start.
    up_to_level = with_stretches(0, steps & below(LEVEL_STEP + 1))
    return count(pairs) > count(steps) and packs(
        shape, with_stretches(up_to_level, steps >> LEVEL_STEP)
    )


@kernel
def best_fit(pairs: int, order: int, led: int) -> int:
    """Rule "Following": the greatest shape that the pairs hold and the led one has room for."""
    fit, length, room = 0, longest(led), min(count(pairs), total(led))
    while room > 0:
        length = min(length, room)
        trial = appended(fit, length)
        if length == 1 or (packs(trial, led) and holds(pairs, order, trial)):
            fit, room = trial, room - length
        else:
            length -= 1
    return fit


@kernel
def next_fitting(subset: int, pairs: int, order: int, fit: int) -> int:
    """The next lower subset of the pairs that is exactly the fit's runs, or 0 after the last.

    Start from `pairs + 1`.
    """
    wanted = total(fit)
    while subset:
        subset = (subset - 1) & pairs
        if count(subset) == wanted and holds(subset, order, fit):
            break
    return subset


@kernel
def leading_top(pairs: int, order: int, shape: int) -> int:
    """The highest step on which the longest run ends, over all splits into the shape."""
    tops = run_tops(pairs, order, longest(shape))
    while tops:
        top = highest(tops)
        rest = pairs & ~run_ending(pairs, order, top, longest(shape))
        if holds(rest, order, after_longest(shape)):
            return top
        tops ^= 1 << top
    return CANNOT_WIN


@kernel
def strength(play: BitPile, order: int, led_suit: int, led_shape: int) -> int:
    """Rule "Winning": a play wins if this is above that of every earlier play."""
    suit = suit_of_pile(play, order)
    if play.once & ~suit_slots(order, suit) or not has(1 << led_suit | 1 << TRUMPS, suit):
        return CANNOT_WIN
    if led_shape == 0:
        top = STEP_OF[order, highest(play.once)]
    else:
        top = leading_top(play.twice, order, led_shape)
    return top + STEPS if suit == TRUMPS and top != CANNOT_WIN else top
