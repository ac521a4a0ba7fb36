"""Green Poker's events. The log leaves face-down cards blank until their duel turns them up."""

import numpy as np

from ...kernels.bits import lowest, without_lowest
from ...kernels.compiling import inlined, kernel, lookup
from ...kernels.layout import Field
from ...kernels.row import Row, Rows
from ..rules.lines import CARDS, FACES, LINES, NO_CARD
from ..rules.moves import apply, line_and_card
from ..rules.showdown import line_at_stake
from ..rules.state import (
    ACTIONS,
    BETTING,
    BOOST,
    CHECK,
    DECLINE,
    HIDE,
    HIDING,
    KING,
    MAX_STEPS,
    MOST_TURNS,
    NO_LINE,
    RAISE,
    SEATS,
    STAB,
    SUPPORT,
)

VERBS = ("hide", "stab", "support", "king", "boost", "decline", "check", "raise")
HID, STABBED, SUPPORTED, KINGED, BOOSTED, DECLINED, _, _, DRAWN = range(1, len(VERBS) + 2)
TURNED_UP = DRAWN
"""Plus the kind of the move that laid the card."""
_FIRST_ACTIONS = (HIDE, STAB, SUPPORT, KING, BOOST, DECLINE, CHECK, RAISE)
KIND_OF_ACTION = lookup(np.searchsorted(_FIRST_ACTIONS, np.arange(ACTIONS), side="right"))

FIELDS = (
    Field(
        "kind",
        (),
        "from 1: hide, stab, support, king, boost, decline, check, raise; 9 for the card that a "
        "king drew; 10 to 12 for a hidden card, an assassin or a support that is turned up",
        TURNED_UP + SUPPORTED,
    ),
    Field("seat", (), "the move or the card is the opponent's"),
    Field("line", (), "1 + the line hidden on, stabbed, supported, boosted or bet on", LINES),
    Field("card", (), "1 + the card, if it was seen", CARDS),
)
# Each turn's card is turned up or draws another, and each hidden card is turned up.
LONGEST = MAX_STEPS + MOST_TURNS + SEATS * LINES


@inlined
def write(event: Row, kind: int, seat: int, line: int, card: int) -> None:
    event.kind, event.seat, event.line, event.card = kind, seat, line + 1, card + 1


@inlined
def laid_by(s: Row, seat: int, kind: int, line: int) -> int:
    """The card that the seat put face down with a move of this kind on this line."""
    if kind == HID:
        return s.hidden[seat, line]
    return s.assassin[1 - seat, line] if kind == STABBED else s.support[seat, line]


@kernel
def note(s: Row, action: int, log: Rows, count: int) -> int:
    mover, kind, settled = s.seat, KIND_OF_ACTION[action], s.settled[s.first]
    line, card = line_and_card(action)
    if s.phase == HIDING:
        line = s.line
    elif s.phase == BETTING:
        line = line_at_stake(s, mover)
    apply(s, action)
    write(log[count], kind, mover, line, card if kind == KINGED else NO_CARD)
    count += 1
    if kind == KINGED:
        write(log[count], DRAWN, 1 - mover, NO_LINE, s.turn_drawn[s.turns - 1])
        count += 1
    duels = s.settled[s.first] & ~settled
    while duels:
        count = note_turned_up(s, s.first, lowest(duels), log, count)
        count = note_turned_up(s, 1 - s.first, FACES[lowest(duels)], log, count)
        duels = without_lowest(duels)
    return count


@kernel
def note_turned_up(s: Row, owner: int, line: int, log: Rows, count: int) -> int:
    for kind in range(HID, SUPPORTED + 1):
        seat = 1 - owner if kind == STABBED else owner
        card = laid_by(s, seat, kind, line)
        if card != NO_CARD:
            write(log[count], TURNED_UP + kind, seat, line, card)
            count += 1
    return count


@kernel
def recall(s: Row, seat: int, log: Rows, count: int, events: Rows) -> int:
    for place in range(count):
        events[place] = log[place]
        event = events[place]
        event.seat ^= seat
        if event.seat == 0 and event.kind <= SUPPORTED:
            event.card = laid_by(s, seat, event.kind, event.line - 1) + 1
    return count
