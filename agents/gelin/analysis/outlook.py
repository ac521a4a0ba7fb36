"""What each duel is worth, in expected points over the cards that a seat has not seen."""

from typing import Any, NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import (
    FACES,
    HIDDEN_COLOUR,
    LINES,
    NUMBERS,
    OF_COLOUR,
    TEN,
    Line,
    as_assassin,
    duel_points,
    is_killed,
    number_of,
    value_of,
)
from ....envs.kernels.bits import count, lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row, Rows
from .situation import (
    OWN,
    RANKS,
    THEIRS,
    TOP_RANK,
    KnownCards,
    bare,
    is_open,
    quick_rank,
    rank_index,
    read_cards,
    seen_line,
    support_value,
    with_assassin,
    with_pile,
)

POINTS = np.array(
    [
        [
            [duel_points(rank, other, ten) for other in range(-TOP_RANK, TOP_RANK + 1)]
            for rank in range(-TOP_RANK, TOP_RANK + 1)
        ]
        for ten in TEN.tolist()
    ],
    np.float32,
)
"""By `mini`, a line's rank and the other line's."""
GREEN_BIAS = 3.0
"""How much likelier than others the opponent is to have hidden a card that makes a Green Rus."""


class Outlook(NamedTuple):
    cards: KnownCards
    worth: np.ndarray
    """By side, that side's line and its rank: the observer's expected points in its duel."""
    standing: Any
    """By own line: the expected points as things stand."""


@kernel
def clear(chances: np.ndarray) -> None:
    for rank in range(RANKS):
        chances[rank] = 0


@kernel
def own_ranks(o: Row, cards: KnownCards, line: int, own: Line, chances: np.ndarray) -> float:
    """Fill in the chance of each rank for an own line; return the chance that it is killed."""
    stabbed = 1.0 if o.stabbed[OWN, line] else cards.stab_chance
    return ranks_under(cards, line, own, stabbed, chances)


@kernel
def ranks_under(
    cards: KnownCards, line: int, own: Line, stabbed: float, chances: np.ndarray
) -> float:
    """As `own_ranks`, if the line has an assassin by this chance."""
    clear(chances)
    chances[rank_index(own, cards.ten)] = 1 - stabbed
    each, assassins, killed = stabbed / max(count(cards.unseen), 1), cards.unseen, 0.0
    while assassins and stabbed:
        if cards.beliefs[0].given:
            each = stabbed * cards.beliefs[0].assassins[line, lowest(assassins)]
        value = as_assassin(lowest(assassins), cards.their_promoted, cards.ten, line)
        chances[rank_index(with_assassin(own, value), cards.ten)] += each
        killed += each * is_killed(with_assassin(own, value))
        assassins = without_lowest(assassins)
    return killed


@kernel
def their_ranks(o: Row, cards: KnownCards, line: int, theirs: Line, chances: np.ndarray) -> float:
    """As `own_ranks`, for a line of the opponent's. Cards that suit a line are thought likelier."""
    clear(chances)
    if cards.beliefs[0].given:
        return believed_ranks(o, cards, line, theirs, chances)
    of_colour = cards.unseen & OF_COLOUR[HIDDEN_COLOUR[line]]
    hiddens, total, killed = of_colour & ~cards.their_promoted, 1e-9, 0.0
    while hiddens:
        hidden, hiddens = lowest(hiddens), without_lowest(hiddens)
        alone = bare(theirs, number_of(hidden))
        weight = (
            1 + GREEN_BIAS * (max(quick_rank(alone, cards.ten) - cards.ten, 0) / cards.ten) ** 2
        )
        # Without a support there is one case to count, and the hidden card's bit stands for it.
        supports = of_colour & ~(1 << hidden) if o.supported[THEIRS, line] else 1 << hidden
        while supports:
            support = value_of(lowest(supports), cards.their_promoted, cards.ten)
            case = with_pile(
                theirs, alone.hidden, support * o.supported[THEIRS, line], theirs.boost
            )
            chances[rank_index(case, cards.ten)] += weight
            total, killed = total + weight, killed + weight * is_killed(case)
            supports = without_lowest(supports)
    for rank in range(RANKS):
        chances[rank] *= 1 / total
    return killed / total


@kernel
def believed_ranks(
    o: Row, cards: KnownCards, line: int, theirs: Line, chances: np.ndarray
) -> float:
    killed, beliefs = 0.0, cards.beliefs[0]
    is_new_stab = theirs.assassin != 0 and not o.stabbed[THEIRS, line]
    may_answer = is_new_stab and beliefs.foresees
    piles = beliefs.answered if may_answer else beliefs.piles
    for hidden in range(NUMBERS):
        for support in range(1 + NUMBERS * (may_answer or o.supported[THEIRS, line] > 0)):
            chance = piles[line, hidden, support]
            if chance:
                value = support_value(cards, line, support)
                case = with_pile(theirs, hidden + 1, value, theirs.boost)
                chances[rank_index(case, cards.ten)] += chance
                killed += chance * is_killed(case)
    return killed


@kernel
def mean_under(chances: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for rank in range(RANKS):
        total += chances[rank] * values[rank]
    return total


@kernel
def add_worth(worth: np.ndarray, chances: np.ndarray, mini: int, sign: float) -> None:
    for rank in range(RANKS):
        if chances[rank]:
            weight = np.float32(sign * chances[rank])
            for other in range(RANKS):
                worth[other] += weight * POINTS[mini, rank, other]


@kernel
def read_outlook(o: Row, beliefs: Rows, chances: np.ndarray) -> Outlook:
    """`chances` is scratch space by rank, here and below."""
    cards = read_cards(o, beliefs)
    worth, standing = np.zeros((2, LINES, RANKS), np.float32), np.zeros(LINES)
    for line in range(LINES):
        if is_open(o, line):
            facing = FACES[line]
            their_ranks(o, cards, facing, seen_line(o, THEIRS, facing), chances)
            add_worth(worth[OWN, line], chances, o.mini, -1.0)
            own_ranks(o, cards, line, seen_line(o, OWN, line), chances)
            add_worth(worth[THEIRS, facing], chances, o.mini, 1.0)
            standing[line] = mean_under(chances, worth[OWN, line])
    return Outlook(cards, worth, standing)
