"""Cards, lines and duels: what a line totals, and what a duel pays.

`ten` is the total that makes a Green: 10, or 5 in the mini game.
"""

from typing import NamedTuple

from ...kernels.bits import has
from ...kernels.compiling import kernel, lookup

NUMBERS = 9
RED, BLACK = 0, 1
CARDS = 2 * NUMBERS
"""A card is 9 × its colour + its number - 1."""
OF_COLOUR = lookup([(1 << NUMBERS) - 1 << (NUMBERS * colour) for colour in (RED, BLACK)])
NO_CARD = -1

LINE_NAMES = ("red-front", "red-left", "red-right", "black-front", "black-left", "black-right")
LINES = len(LINE_NAMES)
FACES = lookup([3, 5, 4, 0, 2, 1])
"""The opponent's line that each line fights."""
HIDDEN_COLOUR = lookup([BLACK] * 3 + [RED] * 3)
CORNERS = lookup([(1, 2), (0, 1), (0, 2), (4, 5), (3, 4), (3, 5)])
"""Each line's two places among the open cards: red apex, left, right, then black."""

# By the option `mini`.
TEN = lookup([10, 5])
LINES_USED = lookup([0b111111, 0b001001])
DECK = lookup([(1 << numbers) - 1 | (1 << numbers) - 1 << NUMBERS for numbers in (NUMBERS, 4)])


class Line(NamedTuple):
    """The values on one line, with 0 for a card that is not there. A value of 1 is an ace."""

    corners: int
    corner_aces: int
    hidden: int
    support: int
    boost: int
    assassin: int
    """Negative if it has the other colour than the hidden card."""


@kernel
def colour_of(card: int) -> int:
    return BLACK if card >= NUMBERS else RED


@kernel
def number_of(card: int) -> int:
    return card - NUMBERS * colour_of(card) + 1


@kernel
def value_of(card: int, promoted: int, ten: int) -> int:
    """The card's number, plus `ten` if it is among `promoted`, its owner's promoted cards."""
    return 0 if card == NO_CARD else number_of(card) + ten * has(promoted, card)


@kernel
def as_assassin(card: int, promoted: int, ten: int, line: int) -> int:
    """Rule "Totals": the card's value on a line, negative if it subtracts."""
    value = value_of(card, promoted, ten)
    return value if colour_of(card) == HIDDEN_COLOUR[line] else -value


@kernel
def is_killed(line: Line) -> bool:
    """Rule "Totals": the assassin has the value of the pile."""
    return line.assassin != 0 and abs(line.assassin) == line.hidden + line.support + line.boost


@kernel
def sum_and_aces(line: Line, ten: int) -> tuple[int, int]:
    """The line's total with each of its own aces as 1, and the number of those aces."""
    total, aces = line.corners, line.corner_aces
    if not is_killed(line):
        total += line.hidden + line.support + line.boost
        total += -(ten + 1) if line.assassin == -1 else line.assassin
        aces += (line.hidden == 1) + (line.support == 1)
    return total, aces


@kernel
def total_of(line: Line, ten: int) -> int:
    """Rule "Totals": each own ace adds `ten` while the line is short of a Green."""
    total, aces = sum_and_aces(line, ten)
    while total < ten and aces:
        total, aces = total + ten, aces - 1
    return total


@kernel
def rank_of(line: Line, ten: int) -> int:
    """The total below `ten`; a Green is `ten` + its last digit, and a Green Rus 2 × `ten`."""
    total = total_of(line, ten)
    return total if total < ten else ten + 1 + (total - 1) % ten


@kernel
def duel_points(rank: int, other: int, ten: int) -> int:
    """Rule "Showdown": what the line of `rank` wins; negative if it loses."""
    high, low = max(rank, other), min(rank, other)
    points = 1 + (low < ten <= high) + (high == 2 * ten)
    return 0 if rank == other else points if rank > other else -points
