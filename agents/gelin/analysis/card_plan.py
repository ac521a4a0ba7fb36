"""Which card should go where: the best way to share the whole hand among stabs and supports."""

import numpy as np

from ....envs.gelin.rules.lines import LINES
from ....envs.gelin.rules.moves import line_and_card
from ....envs.gelin.rules.state import KING, SUPPORT
from ....envs.kernels.arrays import scratch
from ....envs.kernels.bits import below, count
from ....envs.kernels.compiling import inlined, kernel

TARGETS = 2 * LINES
"""Where a card may go: a stab on each of the opponent's lines, and a support on each own one."""
HELD = LINES
"""The most cards that a hand has after the formation."""
SUBSETS = 1 << HELD
TABLE, SUMS = TARGETS * HELD, (TARGETS + 1) * SUBSETS


@kernel
def plan_losses(
    hand: int, actions: np.ndarray, gains: np.ndarray, reserves: np.ndarray, losses: np.ndarray
) -> None:
    """Fill in how much less the best plan gains if it must begin with each of a turn's actions.

    `reserves` [own line, held card] are the gains of supports that are not allowed yet.
    """
    table = scratch(TABLE, np.float32).reshape(TARGETS, HELD)
    before = scratch(SUMS, np.float32).reshape(TARGETS + 1, SUBSETS)
    after = scratch(SUMS, np.float32).reshape(TARGETS + 1, SUBSETS)
    whole = below(count(hand))
    table[:], before[0], after[TARGETS] = 0, 0, 0
    for line in range(LINES):
        for card in range(HELD):
            table[LINES + line, card] = reserves[line, card]
    for choice in range(len(actions)):
        if actions[choice] < KING:
            table[target_of(actions[choice]), index_in(hand, actions[choice])] = gains[choice]
    for target in range(TARGETS):
        last = TARGETS - 1 - target
        add_target(table[target], before[target], before[target + 1], whole)
        add_target(table[last], after[last + 1], after[last], whole)
    for choice in range(len(actions)):
        action = actions[choice]
        left = whole & ~(1 << index_in(hand, action))
        if action < KING:
            rest = best_split(before[target_of(action)], after[target_of(action) + 1], left)
        else:
            rest = after[0, left]
        losses[choice] = after[0, whole] - gains[choice] - rest


@inlined
def target_of(action: int) -> int:
    return line_and_card(action)[0] + LINES * (action >= SUPPORT)


@inlined
def index_in(hand: int, action: int) -> int:
    """Of the action's card, among the hand's."""
    return held_index(hand, line_and_card(action)[1])


@inlined
def held_index(hand: int, card: int) -> int:
    return count(hand & below(card))


@kernel
def add_target(gains: np.ndarray, without: np.ndarray, best: np.ndarray, whole: int) -> None:
    """By subset of the hand, the most that it gains once it may also use this target."""
    for cards in range(whole + 1):
        best[cards] = without[cards]
    for card in range(HELD):
        if gains[card] > 0:
            for cards in range(whole + 1):
                if cards >> card & 1:
                    best[cards] = max(best[cards], gains[card] + without[cards ^ 1 << card])


@kernel
def best_split(first: np.ndarray, second: np.ndarray, cards: int) -> float:
    """The most that these cards gain, when shared between two groups of targets."""
    best, part = first[0] + second[cards], cards
    while part:
        best, part = max(best, first[part] + second[cards ^ part]), (part - 1) & cards
    return best
