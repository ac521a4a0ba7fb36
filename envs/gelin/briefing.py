"""Green Poker's rules in brief, for a reader who has to move."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..messages import message
from .lines import NUMBERS, TEN
from .state import LIVES


def rules_in_brief(rules: Mapping[str, Any], match: bool) -> Iterator[str]:
    ten = TEN[int(rules["mini"])]
    yield message(
        "Each of two seats owns the red cards R1 to R{last} and the black cards B1 to B{last}. "
        "Some lie face up, as the two corners of each of its lines.",
        last=4 if rules["mini"] else NUMBERS,
    )
    if rules["mini"]:
        yield message("There are only the front lines. Red fights the opponent's black.")
    else:
        yield message(
            "A red line fights one of the opponent's black lines: front against front, "
            "and left against right."
        )
    yield message(
        "First each seat hides a card on each of its lines: black on red lines, and red on black. "
        "Then the seats take turns, one card each, until the hands are empty. Nobody passes."
    )
    yield message(
        "A stab lays an assassin face down on an opponent's line that has none. A support lays a "
        "card of the hidden card's colour face down on an own line that has an assassin and no "
        "support."
    )
    yield message(
        "A try for the king discards a card, and draws one blind from the opponent's hand. If that "
        "has the same colour, it is kept and promoted to {ten} more, and the attacker pays 2. "
        "Otherwise it is discarded. If the values are equal, the defender pays 3. If not, the "
        "attacker pays 1, and the defender may boost one of its lines by their difference.",
        ten=ten,
    )
    yield message(
        "A line's pile is its hidden card, support and boosts. An assassin of the pile's value "
        "kills it, to 0. Any other adds to it if it has the hidden card's colour, and subtracts if "
        "not. The total is the corners plus the pile. A 1 is an ace: it counts {ace} where that "
        "lifts its line from below {ten}, or as an assassin that subtracts; in a kill it is 1.",
        ace=ten + 1,
        ten=ten,
    )
    yield message(
        "A total of {ten} or more is a Green, ranked by its remainder on dividing by {ten}; with "
        "none it is a Rus, the best. In each duel, if neither line is a Green, the higher wins 1. "
        "A Green wins 2 from a line that is not, and 1 from a lower Green. A Rus wins 1 more.",
        ten=ten,
    )
    if rules["betting"]:
        yield message(
            "Before each duel, each seat raises or checks. "
            "The points are multiplied by 1 plus the number of raises."
        )
    if match:
        yield message(
            "In this match each seat begins with {lives} lives. A deal's net moves lives to its "
            "winner, and a seat with none has lost.",
            lives=LIVES,
        )


def how_to_write() -> Iterator[str]:
    yield message(
        "The table shows each line as its corners, then [hidden card, support, !assassin]. "
        "?? is face down, and * marks a promoted card. A line goes by its owner's name for it."
    )
    yield message(
        "Answer with one move, such as 'hide B2', 'stab red-front R3', 'support black-front R2', "
        "'king B4', 'boost red-front', 'decline', 'raise' or 'check'."
    )
