"""Green Poker's deals and moves as text."""

from typing import Any

from ...core.history import SeenMove
from ...errors import IllegalMove, InputError, check_keys, shown, whole_number
from ...kernels.row import Row, Rows, allows
from ...messages import message
from ...text.cards import bare
from ..observe.history import (
    BOOSTED,
    DRAWN,
    KIND_OF_ACTION,
    KINGED,
    STABBED,
    SUPPORTED,
    TURNED_UP,
    VERBS,
)
from ..rules.lines import HIDDEN_COLOUR, LINE_NAMES, NO_CARD, colour_of
from ..rules.moves import TRIANGLE, line_and_card
from ..rules.state import DRAW_RANGE, MOST_TURNS, NO_LINE, SEATS
from .card_names import CARD_NAMES, COLOUR_WORDS, LINE_WORDS, read_card, read_line, read_names
from .refusals import expected
from .typed_moves import read_words


def _written(verb: str, line: int, card: int) -> str:
    named = [LINE_NAMES[line]] * (line != NO_LINE) + [CARD_NAMES[card]] * (card != NO_CARD)
    return " ".join([verb, *named])


MOVES = [
    _written(VERBS[kind - 1], *map(int, line_and_card(action)))
    for action, kind in enumerate(KIND_OF_ACTION)
]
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


def write_history(s: Row, seat: int, events: Rows) -> list[SeenMove]:
    """A seat's events as moves, each with the seat that made it.

    After `->` come the card that a king drew, and the opponent's cards that were turned up.
    """
    seen: list[tuple[int, str, list[str]]] = []
    for kind, other, line, card in events.tolist():
        name = CARD_NAMES[card - 1] if card else "?"
        if kind < DRAWN:
            words = [VERBS[kind - 1]]
            words += [LINE_NAMES[line - 1]] if kind in (STABBED, SUPPORTED, BOOSTED) else []
            seen.append((seat ^ other, " ".join(words + [name] * (kind <= KINGED)), []))
        elif kind == DRAWN:
            seen[-1][2].append(name)
        elif other:
            seen[-1][2].append(f"{VERBS[kind - TURNED_UP - 1]} {LINE_NAMES[line - 1]} {name}")
    return [(mover, move + " -> " * bool(news) + ", ".join(news)) for mover, move, news in seen]
