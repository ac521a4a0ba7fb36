"""What each duel is worth, in expected points over the cards that a seat has not seen."""

from typing import Any, NamedTuple

import numpy as np

from ....envs.gelin.rules.lines import (
    CARDS,
    FACES,
    HIDDEN_COLOUR,
    LINES,
    LINES_USED,
    NUMBERS,
    OF_COLOUR,
    TEN,
    Line,
    as_assassin,
    duel_points,
    is_killed,
    number_of,
    rank_of,
    sum_and_aces,
    value_of,
)
from ....envs.kernels.bits import count, has, lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row, Rows

OWN, THEIRS = 0, 1
TOP_RANK = 20
RANKS = 2 * TOP_RANK + 1
"""Arrays by rank start at -`TOP_RANK`."""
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
GREEN_BIAS = 3.0
"""How much likelier than others the opponent is to have hidden a card that makes a Green Rus."""

_BELIEF_FIELDS = [
    ("given", "?"),  # otherwise the guesses above are used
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


class Cards(NamedTuple):
    beliefs: Rows
    ten: int
    hand: int
    unseen: int
    promoted: int
    their_promoted: int
    stab_chance: float
    """That an own line without an assassin will get one."""


class Outlook(NamedTuple):
    cards: Cards
    worth: np.ndarray
    """By side, that side's line and its rank: the observer's expected points in its duel."""
    standing: Any
    """By own line: the expected points as things stand."""


@kernel
def as_bits(flags: Row) -> int:
    bits = 0
    for card in range(CARDS):
        bits |= (flags[card] != 0) << card
    return bits


@kernel
def read_cards(o: Row, beliefs: Rows) -> Cards:
    lines = count(LINES_USED[o.mini])
    open_lines = max(lines - o.stabbed[OWN].sum(), 1)
    stab_chance = min(STAB_SHARE * min(o.cards_left[THEIRS], lines) / open_lines, 1.0)
    promoted = as_bits(o.promoted[OWN]), as_bits(o.promoted[THEIRS])
    return Cards(beliefs, TEN[o.mini], as_bits(o.hand), as_bits(o.unseen), *promoted, stab_chance)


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
def place_of(line: Line, ten: int) -> int:
    """The line's index in an array by rank."""
    return max(quick_rank(line, ten) + TOP_RANK, 0)


@kernel
def clear(chances: np.ndarray) -> None:
    for rank in range(RANKS):
        chances[rank] = 0


@kernel
def own_ranks(o: Row, cards: Cards, line: int, own: Line, chances: np.ndarray) -> float:
    """Fill in the chance of each rank for an own line; return the chance that it is killed."""
    stabbed = 1.0 if o.stabbed[OWN, line] else cards.stab_chance
    return ranks_under(cards, line, own, stabbed, chances)


@kernel
def ranks_under(cards: Cards, line: int, own: Line, stabbed: float, chances: np.ndarray) -> float:
    """As `own_ranks`, if the line has an assassin by this chance."""
    clear(chances)
    chances[place_of(own, cards.ten)] = 1 - stabbed
    each, assassins, killed = stabbed / max(count(cards.unseen), 1), cards.unseen, 0.0
    while assassins and stabbed:
        if cards.beliefs[0].given:
            each = stabbed * cards.beliefs[0].assassins[line, lowest(assassins)]
        value = as_assassin(lowest(assassins), cards.their_promoted, cards.ten, line)
        chances[place_of(with_assassin(own, value), cards.ten)] += each
        killed += each * is_killed(with_assassin(own, value))
        assassins = without_lowest(assassins)
    return killed


@kernel
def their_ranks(o: Row, cards: Cards, line: int, theirs: Line, chances: np.ndarray) -> float:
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
            chances[place_of(case, cards.ten)] += weight
            total, killed = total + weight, killed + weight * is_killed(case)
            supports = without_lowest(supports)
    for rank in range(RANKS):
        chances[rank] *= 1 / total
    return killed / total


@kernel
def believed_ranks(o: Row, cards: Cards, line: int, theirs: Line, chances: np.ndarray) -> float:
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
                chances[place_of(case, cards.ten)] += chance
                killed += chance * is_killed(case)
    return killed


@kernel
def support_value(cards: Cards, line: int, number: int) -> int:
    """Of the opponent's support with this number; 0 for none."""
    card = NUMBERS * HIDDEN_COLOUR[line] + number - 1
    return value_of(card, cards.their_promoted, cards.ten) if number else 0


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
        if has(LINES_USED[o.mini], line) and not o.settled[OWN, line]:
            facing = FACES[line]
            their_ranks(o, cards, facing, seen_line(o, THEIRS, facing), chances)
            add_worth(worth[OWN, line], chances, o.mini, -1.0)
            own_ranks(o, cards, line, seen_line(o, OWN, line), chances)
            add_worth(worth[THEIRS, facing], chances, o.mini, 1.0)
            standing[line] = mean_under(chances, worth[OWN, line])
    return Outlook(cards, worth, standing)
