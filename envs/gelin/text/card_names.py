"""The names of cards and lines."""

import re

from ...errors import IllegalMove, InputError, shown, unknown
from ...kernels.bits import members
from ...kernels.row import Row
from ...messages import CardNames, message
from ..rules.lines import DECK, LINE_NAMES, LINES_USED, NUMBERS

CARD_NAMES = [f"{colour}{number}" for colour in "RB" for number in range(1, NUMBERS + 1)]
COLOUR_WORDS = (message("red"), message("black"))
LINE_WORDS = (
    message("red-front"),
    message("red-left"),
    message("red-right"),
    message("black-front"),
    message("black-left"),
    message("black-right"),
)
"""In English they are `LINE_NAMES`."""

_RED, _BLACK = "RED|红|紅", "BLACK|黑"
_SIDE = "(?P<front>FRONT|前[锋鋒线線]?)|(?P<left>LEFT|左翼?)|(?P<right>RIGHT|右翼?)"
_LINE = re.compile(f"(?:(?P<red>{_RED})|{_BLACK}) ?(?:{_SIDE})")
_CARD = re.compile(f"(?:(?P<red>{_RED}|R)|{_BLACK}|B)[卡牌]? ?(?P<number>[0-9]+|A(?![A-Z]))")
_WORD = re.compile(r"\S+(?: [A-Z]{3,})?")
"""With a second word, since a misspelled line has lost its hyphen."""


def read_names(typed: str) -> list[str]:
    """The lines and cards in a text that `bare` has tidied. Other words are left as they are."""
    names = []
    while typed := typed.lstrip():
        if found := _LINE.match(typed):
            names.append(f"{'red' if found['red'] else 'black'}-{found.lastgroup}")
        elif found := _CARD.match(typed):
            names.append(("R" if found["red"] else "B") + found["number"].replace("A", "1"))
        else:
            found = _WORD.match(typed)
            assert found is not None
            names.append(found[0].replace(" ", "-"))
        typed = typed[found.end() :]
    return names


def card_word(card: int) -> CardNames:
    return CardNames([CARD_NAMES[card]])


def read_card(s: Row, name: str) -> int:
    deck = [CARD_NAMES[card] for card in members(DECK[s.rules.mini])]
    if name not in deck:
        raise InputError(
            message(
                "{word} is not a card; they are R1 to R{last} and B1 to B{last}",
                word=shown(name),
                last=deck[-1][1],
            )
        )
    return CARD_NAMES.index(name)


def lines_used(s: Row) -> list[int]:
    return members(LINES_USED[s.rules.mini])


def read_line(s: Row, name: str) -> int:
    names = [LINE_WORDS[line] for line in lines_used(s)]
    if name not in names:
        raise IllegalMove(unknown(message("line"), name.lower(), names))
    return LINE_NAMES.index(name)
