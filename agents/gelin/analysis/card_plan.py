"""Which card should go where: the best way to share the whole hand among stabs and supports."""

import numpy as np

from ....envs.gelin.rules.lines import LINES
from ....envs.gelin.rules.moves import line_and_card
from ....envs.gelin.rules.state import KING, SUPPORT
from ....envs.kernels.arrays import scratch
from ....envs.kernels.bits import below, count
from ....envs.kernels.compiling import inlined, kernel

PLACES = 2 * LINES
"""A stab on each of the opponent's lines, and a support on each own one."""
HELD = LINES
"""The most cards that a hand has after the formation."""
SUBSETS = 1 << HELD
TABLE, SUMS = PLACES * HELD, (PLACES + 1) * SUBSETS


@kernel
def plan_losses(
    hand: int, actions: np.ndarray, gains: np.ndarray, reserves: np.ndarray, losses: np.ndarray
) -> None:
    """Fill in how much less the best plan gains if it must begin with each of a turn's actions.

    `reserves` [own line, held card] are the gains of supports that are not allowed yet.
    """
    table = scratch(TABLE, np.float32).reshape(PLACES, HELD)
    before = scratch(SUMS, np.float32).reshape(PLACES + 1, SUBSETS)
    after = scratch(SUMS, np.float32).reshape(PLACES + 1, SUBSETS)
    whole = below(count(hand))
    table[:], before[0], after[PLACES] = 0, 0, 0
    for line in range(LINES):
        for card in range(HELD):
            table[LINES + line, card] = reserves[line, card]
    for option in range(len(actions)):
        if actions[option] < KING:
            table[place_of(actions[option]), index_in(hand, actions[option])] = gains[option]
    for place in range(PLACES):
        last = PLACES - 1 - place
        add_place(table[place], before[place], before[place + 1], whole)
        add_place(table[last], after[last + 1], after[last], whole)
    for option in range(len(actions)):
        action = actions[option]
        left = whole & ~(1 << index_in(hand, action))
        if action < KING:
            rest = best_split(before[place_of(action)], after[place_of(action) + 1], left)
        else:
            rest = after[0, left]
        losses[option] = after[0, whole] - gains[option] - rest


@inlined
def place_of(action: int) -> int:
    return line_and_card(action)[0] + LINES * (action >= SUPPORT)


@inlined
def index_in(hand: int, action: int) -> int:
    """Of the action's card, among the hand's."""
    return held_index(hand, line_and_card(action)[1])


@inlined
def held_index(hand: int, card: int) -> int:
    return count(hand & below(card))


@kernel
def add_place(gains: np.ndarray, without: np.ndarray, best: np.ndarray, whole: int) -> None:
    """By subset of the hand, the most that it gains once it may also use this place."""
    for cards in range(whole + 1):
        best[cards] = without[cards]
    for card in range(HELD):
        if gains[card] > 0:
            for cards in range(whole + 1):
                if cards >> card & 1:
                    best[cards] = max(best[cards], gains[card] + without[cards ^ 1 << card])


@kernel
def best_split(first: np.ndarray, second: np.ndarray, cards: int) -> float:
    """The most that these cards gain, when shared between two groups of places."""
    best, part = first[0] + second[cards], cards
    while part:
        best, part = max(best, first[part] + second[cards ^ part]), (part - 1) & cards
    return best
