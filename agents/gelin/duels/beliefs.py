"""Beliefs about the opponent's face-down cards, from a network's weights for each duel.

The weights say which cards the opponent likes to put where. A card can lie in only one spot, so
they are then balanced, by Sinkhorn's method, until each unseen card is used once in all.
"""

import numpy as np

from ....envs.gelin.rules.lines import (
    CARDS,
    FACES,
    HIDDEN_COLOUR,
    LINES,
    LINES_USED,
    NUMBERS,
    OF_COLOUR,
    Line,
)
from ....envs.kernels.arrays import scratch
from ....envs.kernels.bits import has, lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row, Rows
from ..analysis.situation import (
    NO_BELIEFS,
    OWN,
    THEIRS,
    TOP_RANK,
    KnownCards,
    is_open,
    quick_rank,
    read_cards,
    support_value,
)

ROUNDS = 5

REPLY = np.dtype(
    [
        ("none", "f4", (NUMBERS,)),  # by the hidden number
        ("support", "f4", (NUMBERS,)),
        ("rank", "f4", (TOP_RANK + 1,)),
    ]
)
"""What the opponent does, sooner or later, about a stab on its line."""
HABITS = np.dtype(
    [
        ("hidden", "f4", (NUMBERS,)),  # on the opponent's line
        ("support", "f4", (NUMBERS,)),
        ("rank", "f4", (TOP_RANK + 1,)),  # that its pile makes, as it ties those two together
        ("assassin", "f4", (CARDS,)),  # on the own line; first those that add, then the others
        ("reply", REPLY),
    ]
)
"""Of one duel: a weight, or a chance, for each thing that the opponent may have done in it."""


@kernel
def believe(o: Row, habits: Rows, beliefs: Rows) -> None:
    """Fill in the beliefs. `habits` are by own line."""
    beliefs[0] = NO_BELIEFS[0]
    beliefs[0].given, cards = True, read_cards(o, beliefs)
    supply, used = scratch(CARDS, np.float32), scratch(CARDS, np.float32)
    for card in range(CARDS):
        supply[card] = has(cards.unseen, card)
    for _ in range(ROUNDS):
        held, in_hand = cards_in_hand(o), supply.sum() + 1e-30
        for card in range(CARDS):
            beliefs[0].drawn[card] = supply[card] / in_hand
            used[card] = held * beliefs[0].drawn[card]
        for line in range(LINES):
            if is_open(o, line):
                believe_pile(o, cards, FACES[line], habits[line], supply, used)
                if o.stabbed[OWN, line]:
                    believe_assassin(cards, line, habits[line], supply)
                    for card in range(CARDS):
                        used[card] += beliefs[0].assassins[line, card]
        for card in range(CARDS):
            supply[card] /= max(used[card], 1e-3)
    for line in range(LINES):
        if is_open(o, line) and not o.stabbed[OWN, line]:
            believe_assassin(cards, line, habits[line], beliefs[0].drawn)


@kernel
def cards_in_hand(o: Row) -> int:
    """The opponent's, once it has hidden all that it must."""
    held = o.cards_left[THEIRS] + 0
    for line in range(LINES):
        held -= has(LINES_USED[o.mini], line) and not o.formed[THEIRS, line]
    return held


@kernel
def believe_pile(
    o: Row, cards: KnownCards, line: int, habit: Row, supply: np.ndarray, used: np.ndarray
) -> None:
    """Weigh each pile that the opponent's line may have, and add its cards to those `used`."""
    piles, first, total = cards.beliefs[0].piles, NUMBERS * HIDDEN_COLOUR[line], 1e-30
    is_supported = o.supported[THEIRS, line] + 0
    hiddens = cards.unseen & OF_COLOUR[HIDDEN_COLOUR[line]] & ~cards.their_promoted
    rest = hiddens
    while rest:
        hidden, rest = lowest(rest) - first, without_lowest(rest)
        for support in range(is_supported, 1 + NUMBERS * is_supported):
            weight = habit.hidden[hidden] * supply[first + hidden]
            if support:
                is_other = support - 1 != hidden
                weight *= habit.support[support - 1] * supply[first + support - 1] * is_other
            if weight:
                weight *= habit.rank[pile_rank(o, cards, line, hidden + 1, support)]
            piles[line, hidden, support], total = weight, total + weight
    while hiddens:
        hidden, hiddens = lowest(hiddens) - first, without_lowest(hiddens)
        for support in range(is_supported, 1 + NUMBERS * is_supported):
            piles[line, hidden, support] *= 1 / total
            used[first + hidden] += piles[line, hidden, support]
            if support:
                used[first + support - 1] += piles[line, hidden, support]


@kernel
def pile_rank(o: Row, cards: KnownCards, line: int, hidden: int, support: int) -> int:
    """That of the opponent's line with these numbers, as it sees it: without the assassin."""
    corners, aces = o.corners[THEIRS, line] + 0, o.corner_ace[THEIRS, line] + 0
    value, boost = support_value(cards, line, support), o.boost[THEIRS, line] + 0
    return quick_rank(Line(corners, aces, hidden, value, boost, 0), cards.ten)


@kernel
def believe_assassin(cards: KnownCards, line: int, habit: Row, supply: np.ndarray) -> None:
    chances, total = cards.beliefs[0].assassins, 1e-30
    for card in range(CARDS):
        chances[line, card] = habit.assassin[adding_first(card, line)] * supply[card]
        total += chances[line, card]
    for card in range(CARDS):
        chances[line, card] *= 1 / total


@kernel
def adding_first(card: int, line: int) -> int:
    """A card's index if the line's hidden colour comes first. Both triangles then look alike."""
    index = card + NUMBERS * HIDDEN_COLOUR[line]
    return index - CARDS * (index >= CARDS)


@kernel
def write_chances(o: Row, beliefs: Rows, chances: Rows) -> None:
    """Fill in blank `HABITS` with the beliefs' chances, for the cards that now lie face down."""
    cards = read_cards(o, beliefs)
    for line in range(LINES):
        facing, own = FACES[line], chances[line]
        if not is_open(o, line) or not o.formed[THEIRS, facing]:
            continue
        is_supported = o.supported[THEIRS, facing] + 0
        for hidden in range(NUMBERS):
            for support in range(is_supported, 1 + NUMBERS * is_supported):
                chance = beliefs[0].piles[facing, hidden, support]
                if chance:
                    own.hidden[hidden] += chance
                    own.rank[pile_rank(o, cards, facing, hidden + 1, support)] += chance
                    if support:
                        own.support[support - 1] += chance
        if o.stabbed[OWN, line]:
            for card in range(CARDS):
                own.assassin[adding_first(card, line)] = beliefs[0].assassins[line, card]
