"""Green Poker's rules in brief, for a reader who has to move."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...messages import message
from ..rules.lines import NUMBERS, TEN
from ..rules.scoring import KING_PRIZE, OTHER_VALUE_FINE, SAME_COLOUR_FINE
from ..rules.state import LIVES

PRESETS = {
    "house": message("The whole game: six lines a seat, with bets."),
    "mini": message("A small game to learn on: cards 1 to 4, two lines a seat, and no bets."),
}
BETS = message(
    "Before each duel, each seat raises or checks. "
    "The points are multiplied by 1 plus the number of raises."
)


def king(ten: int) -> str:
    return message(
        "A try for the king discards a card, and draws one blind from the opponent's hand. Same "
        "colour: that card stays, promoted by {ten}, and the try costs {same}. Other colour: it "
        "goes too, and the try wins {prize} if the values are equal; if not, it costs {other}, and "
        "the opponent may boost a line by their difference.",
        ten=ten,
        same=SAME_COLOUR_FINE,
        prize=KING_PRIZE,
        other=OTHER_VALUE_FINE,
    )


def options_in_words(rules: Mapping[str, Any]) -> dict[str, str]:
    return {
        "mini": message("There are only the front lines. Red fights the opponent's black.")
        if rules["mini"]
        else message(
            "A red line fights one of the opponent's black lines: front against front, "
            "and left against right."
        ),
        "betting": BETS if rules["betting"] else message("There are no bets."),
    }


def rules_in_brief(rules: Mapping[str, Any], match: bool) -> Iterator[str]:
    ten, options = TEN[int(rules["mini"])], options_in_words(rules)
    yield message(
        "Each of two seats owns the red cards 1 to {last} and the black cards 1 to {last}. "
        "Some lie face up, as the two corners of each of its lines.",
        last=4 if rules["mini"] else NUMBERS,
    )
    yield options["mini"]
    yield message(
        "First each seat hides a card on each of its lines: black on red lines, and red on black. "
        "Then the seats take turns, one card each, until the hands are empty. Nobody passes."
    )
    yield message(
        "A stab lays an assassin face down on an opponent's line that has none. A support lays a "
        "card of the hidden card's colour face down on an own line that has an assassin and no "
        "support."
    )
    yield king(ten)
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
    yield options["betting"]
    if match:
        yield message(
            "In this match each seat begins with {lives} lives. A deal's net moves lives to its "
            "winner, and a seat with none has lost.",
            lives=LIVES,
        )


def how_to_write() -> Iterator[str]:
    yield message("A card is its colour, R for red or B for black, and its number.")
    yield message(
        "The table shows each line as its corners, then [hidden card, support, !assassin]. "
        "?? is face down, and * marks a promoted card. A line goes by its owner's name for it."
    )
    yield message(
        "Answer with one move, such as 'hide B2', 'stab red-front R3', 'support black-front R2', "
        "'king B4', 'boost red-front', 'decline', 'raise' or 'check'."
    )
