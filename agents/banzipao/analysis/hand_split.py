"""Splitting a hand into the plays that are easiest to get rid of.

Hands here are tallies: the count of each rank, in that rank's four bits.
"""

from typing import NamedTuple

from ....envs.banzipao.rules.patterns import (
    BOMB,
    BOMB_RUN,
    HAND_SIZE,
    KIND,
    LENGTH,
    LOWEST_PATTERN,
    NO_PATTERN,
    PAIR,
    PAIR_RUN,
    PATTERNS,
    RANK_SET,
    RANKS,
    SHORTEST_RUN,
    SINGLE,
    STRAIGHT,
    TOP,
    TWO,
    WIDTH,
    of_rank,
    rank_of,
    ranks_with,
    run_starts,
)
from ....envs.kernels.bits import lowest
from ....envs.kernels.compiling import kernel, lookup

_SINGLE_BURDEN = (100, 98, 96, 93, 90, 86, 81, 75, 67, 57, 42, 15, -55)
_PAIR_BURDEN = (85, 82, 78, 73, 67, 60, 52, 42, 30, 15, -5, -30, -100)
LIKELY_WINNER = 20
"""A play with a burden under this usually takes its trick."""
MOST_RUNS = HAND_SIZE // SHORTEST_RUN


def _burden(kind: int, length: int, top: int) -> int:
    """Hundredths of a lead that it costs to shed a play; negative for one that wins leads."""
    if kind == SINGLE:
        return _SINGLE_BURDEN[top]
    if kind == PAIR:
        return _PAIR_BURDEN[top]
    if kind == STRAIGHT:
        return max(95 - 7 * top - 10 * (length - SHORTEST_RUN) - 20 * (top == TWO - 1), -20)
    if kind == BOMB:
        return -70 - 4 * top
    if kind == PAIR_RUN:
        return -100 - 2 * top - 5 * length
    return -500 if kind == BOMB_RUN else -220 - 2 * top


BURDEN = lookup([_burden(KIND[each], LENGTH[each], TOP[each]) for each in range(PATTERNS)])
TALLY = RANK_SET * WIDTH


class Split(NamedTuple):
    burden: int
    plays: int
    losers: int
    """The plays that will probably be beaten."""


@kernel
def with_play(split: Split, pattern: int, times: int) -> Split:
    losers = split.losers + times * (BURDEN[pattern] >= LIKELY_WINNER)
    return Split(split.burden + times * BURDEN[pattern], split.plays + times, losers)


@kernel
def with_sets(split: Split, hand: int) -> Split:
    """Add the hand as singles, pairs, bombs and 豆."""
    ranks = ranks_with(hand, 1) & ~(1 << 4 * TWO)
    while ranks:
        rank = rank_of(lowest(ranks))
        split = with_play(split, LOWEST_PATTERN[of_rank(hand, rank), 1] + rank, 1)
        ranks &= ranks - 1
    # 2s do more as singles, each winning a lead, than together.
    twos = of_rank(hand, TWO)
    return with_play(split, LOWEST_PATTERN[1, 1] + TWO, twos)


@kernel
def next_run(hand: int, first: int) -> int:
    """The first run that the hand holds, counting from pattern number `first`."""
    for width in range(1, 4):
        length, starts = SHORTEST_RUN, run_starts(ranks_with(hand, width), SHORTEST_RUN)
        while starts and length * width <= HAND_SIZE:
            skipped = min(max(first - LOWEST_PATTERN[width, length], 0), RANKS)
            later = starts >> (4 * skipped)
            if later:
                return LOWEST_PATTERN[width, length] + skipped + rank_of(lowest(later))
            length, starts = length + 1, starts & (starts >> 4)
    return NO_PATTERN


@kernel
def best_split(hand: int) -> Split:
    """Try every choice of runs, depth first, leaving the other cards as sets."""
    runs = Split(0, 0, 0)
    best = with_sets(runs, hand)
    taken, first = 0, 0  # `taken` is a stack of patterns, a byte each
    while True:
        run = next_run(hand, first) if runs.plays < MOST_RUNS else NO_PATTERN
        if run != NO_PATTERN:
            hand, runs = hand - TALLY[run], with_play(runs, run, 1)
            taken, first = taken << 8 | run, run
            split = with_sets(runs, hand)
            if split.burden < best.burden:
                best = split
        elif runs.plays:
            run = taken & 0xFF
            hand, runs = hand + TALLY[run], with_play(runs, run, -1)
            taken, first = taken >> 8, run + 1
        else:
            return best
