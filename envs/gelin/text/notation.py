"""Green Poker's deals and moves as text."""

from typing import Any

from ...errors import IllegalMove, InputError, check_keys, shown, whole_number
from ...kernels.row import Row, allows
from ...messages import message
from ...text.cards import bare
from ..rules.lines import HIDDEN_COLOUR, LINE_NAMES, NO_CARD, colour_of
from ..rules.moves import TRIANGLE, line_and_card
from ..rules.state import (
    ACTIONS,
    BOOST,
    CHECK,
    DECLINE,
    DRAW_RANGE,
    HIDE,
    KING,
    MOST_TURNS,
    NO_LINE,
    RAISE,
    SEATS,
    STAB,
    SUPPORT,
)
from .names import CARD_NAMES, COLOUR_WORDS, LINE_WORDS, read_card, read_line, read_names
from .refusals import expected
from .words import read_words

_FIRST_ACTIONS = {
    "hide": HIDE,
    "stab": STAB,
    "support": SUPPORT,
    "king": KING,
    "boost": BOOST,
    "decline": DECLINE,
    "check": CHECK,
    "raise": RAISE,
}


def _written(verb: str, line: int, card: int) -> str:
    named = [LINE_NAMES[line]] * (line != NO_LINE) + [CARD_NAMES[card]] * (card != NO_CARD)
    return " ".join([verb, *named])


def _verb(action: int) -> str:
    return [verb for verb, first in _FIRST_ACTIONS.items() if first <= action][-1]


MOVES = [_written(_verb(action), *map(int, line_and_card(action))) for action in range(ACTIONS)]
_ACTION_OF = {move: action for action, move in enumerate(MOVES)}


def read_deal(s: Row, deal: Any) -> None:
    check_keys("deal", deal, ("open", "first", "draws"))
    corners, draws = deal["open"], deal["draws"]
    if not isinstance(corners, list | tuple) or len(corners) != SEATS:
        raise InputError(f"a deal's 'open' is a list of {SEATS} strings")
    s.open[:] = [_read_corners(s, seat, text) for seat, text in enumerate(corners)]
    if s.rules.mini and set(s.open[0]) != set(s.open[1]):
        raise InputError("in the mini game both seats have the same corners")
    s.first = whole_number("first", deal["first"], 0, SEATS - 1)
    if s.episode.deals and s.first != s.episode.first:
        raise InputError(f"'first' alternates in a match, so it is now seat {s.episode.first}")
    if not isinstance(draws, list | tuple) or len(draws) != MOST_TURNS:
        raise InputError(f"a deal's 'draws' is a list of {MOST_TURNS} numbers")
    s.draws[:] = [whole_number("a draw", each, 0, DRAW_RANGE - 1) for each in draws]


def _read_corners(s: Row, seat: int, text: Any) -> list[int]:
    each = TRIANGLE - int(s.rules.mini)
    cards = [read_card(s, name) for name in read_names(bare(text))] if isinstance(text, str) else []
    if [colour_of(card) for card in cards] != [0] * each + [1] * each:
        needs = f"{each} red corners, then {each} black ones"
        raise InputError(f"seat {seat} needs {needs}: {shown(text)}")
    for card in cards:
        if cards.count(card) > 1:
            raise InputError(f"bad deal: seat {seat} has {CARD_NAMES[card]} twice")
    apex = [NO_CARD] * (TRIANGLE - each)
    return apex + cards[:each] + apex + cards[each:]


def write_deal(s: Row) -> dict[str, Any]:
    corners = [" ".join(CARD_NAMES[card] for card in cards if card != NO_CARD) for cards in s.open]
    return {"open": corners, "first": int(s.first), "draws": s.draws.tolist()}


def read_move(s: Row, text: str) -> list[int]:
    if text in _ACTION_OF and allows(s, _ACTION_OF[text]):  # as in a record
        return [_ACTION_OF[text]]
    verb, line_name, card_name = read_words(text)
    if verb is None:
        raise IllegalMove(expected(s))
    line = NO_LINE if line_name is None else read_line(s, line_name)
    card = NO_CARD if card_name is None else read_card(s, card_name)
    if verb == "support" and colour_of(card) != HIDDEN_COLOUR[line]:
        raise IllegalMove(
            message(
                "a support has its hidden card's colour: {colour} on {line}",
                colour=COLOUR_WORDS[HIDDEN_COLOUR[line]],
                line=LINE_WORDS[line],
            )
        )
    return [_ACTION_OF[_written(verb, line, card)]]


def write_move(s: Row, action: int) -> str:
    return MOVES[action]
