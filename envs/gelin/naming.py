"""The names of cards and lines."""

from ..errors import IllegalMove, InputError, shown, unknown
from ..kernels.bits import members
from ..kernels.row import Row
from .lines import DECK, LINE_NAMES, LINES_USED, NUMBERS

CARD_NAMES = [f"{colour}{number}" for colour in "RB" for number in range(1, NUMBERS + 1)]
COLOUR_WORDS = ("red", "black")


def read_card(s: Row, word: str) -> int:
    name = word.replace("红", "R").replace("黑", "B")
    deck = [CARD_NAMES[card] for card in members(DECK[s.rules.mini])]
    if name not in deck:
        last = deck[-1][1]
        raise InputError(f"{shown(word)} is not a card; they are R1 to R{last} and B1 to B{last}")
    return CARD_NAMES.index(name)


def lines_used(s: Row) -> list[int]:
    return members(LINES_USED[s.rules.mini])


def read_line(s: Row, word: str) -> int:
    names = [LINE_NAMES[line] for line in lines_used(s)]
    if word.lower() not in names:
        raise IllegalMove(unknown("line", word.lower(), names))
    return LINE_NAMES.index(word.lower())
