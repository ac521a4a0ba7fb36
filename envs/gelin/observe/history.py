"""Green Poker's events. The log leaves face-down cards blank until their duel turns them up."""

import numpy as np

from ...core.history import History, Retracing, SeenMove
from ...kernels import bits
from ...kernels.bits import below, has, lowest, without_lowest
from ...kernels.compiling import inlined, kernel, lookup
from ...kernels.layout import Field
from ...kernels.row import Row, Rows
from ..rules.lines import (
    CARDS,
    FACES,
    HIDDEN_COLOUR,
    LINE_NAMES,
    LINES,
    NO_CARD,
    NUMBERS,
    OF_COLOUR,
)
from ..rules.moves import apply, line_and_card
from ..rules.showdown import line_at_stake
from ..rules.state import (
    BETTING,
    BOOST,
    DECLINE,
    HIDE,
    HIDING,
    KING,
    MAX_STEPS,
    MOST_TURNS,
    NO_LINE,
    SEATS,
    STAB,
    SUPPORT,
)
from ..text.names import CARD_NAMES
from ..text.notation import MOVES

VERBS = ("hide", "stab", "support", "king", "boost", "decline", "check", "raise")
HID, STABBED, SUPPORTED, KINGED, BOOSTED, DECLINED, _, _, DRAWN = range(1, len(VERBS) + 2)
TURNED_UP = DRAWN
"""Plus the kind of the move that laid the card."""
KIND_OF_ACTION = lookup([1 + VERBS.index(move.split()[0]) for move in MOVES])
UNSEEN, OUTCOME = "?", " -> "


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


@kernel
def deal_again(world: Row, s: Row) -> None:
    s.first = world.first
    for king in range(MOST_TURNS):
        s.draws[king] = world.draws[king]
    for seat in range(SEATS):
        for place in range(LINES):
            s.open[seat, place] = world.open[seat, place]


@kernel
def mark_next(world: Row, s: Row, viewer: int, events: Rows, marks: np.ndarray) -> None:
    kind, line = events[0].kind, events[0].line - 1
    if kind <= SUPPORTED:
        cards = may_have_laid(world, s, viewer, kind, line)
        while cards:
            marks[laying(kind, line, lowest(cards))], cards = True, without_lowest(cards)
    elif kind == KINGED:
        hand, drawn = s.hands[1 - s.seat], events[1].card - 1
        s.draws[s.kings] = bits.count(hand & below(drawn))
        marks[KING + events[0].card - 1] = has(hand, drawn)
    else:
        marks[BOOST + line if kind == BOOSTED else DECLINE + kind - DECLINED] = True


@kernel
def may_have_laid(world: Row, s: Row, viewer: int, kind: int, line: int) -> int:
    """The cards that the seat to move may have put face down, as far as the viewer knows."""
    if s.seat == viewer or has(world.settled[1 - s.seat if kind == STABBED else s.seat], line):
        return 1 << laid_by(world, s.seat, kind, line)
    cards = s.hands[s.seat] & ~world.shown[s.seat]
    for turn in range(s.turns, world.turns):  # what a later king drew was still in the hand
        if world.turn_seat[turn] == viewer and world.turn_drawn[turn] != NO_CARD:
            cards &= ~(1 << world.turn_drawn[turn])
    return cards if kind == STABBED else cards & OF_COLOUR[HIDDEN_COLOUR[line]]


@kernel
def laying(kind: int, line: int, card: int) -> int:
    """The action that puts the card there."""
    if kind == HID:
        return HIDE + card
    return (
        STAB + CARDS * line + card if kind == STABBED else SUPPORT + NUMBERS * line + card % NUMBERS
    )


def moves(s: Row, seat: int, events: Rows) -> list[SeenMove]:
    """After `->` come the card that a king drew, and the opponent's cards that were turned up."""
    seen: list[tuple[int, str, list[str]]] = []
    for kind, other, line, card in events.tolist():
        name = CARD_NAMES[card - 1] if card else UNSEEN
        if kind < DRAWN:
            words = [VERBS[kind - 1]]
            words += [LINE_NAMES[line - 1]] if kind in (STABBED, SUPPORTED, BOOSTED) else []
            seen.append((seat ^ other, " ".join(words + [name] * (kind <= KINGED)), []))
        elif kind == DRAWN:
            seen[-1][2].append(name)
        elif other:
            seen[-1][2].append(f"{VERBS[kind - TURNED_UP - 1]} {LINE_NAMES[line - 1]} {name}")
    return [(mover, move + OUTCOME * bool(news) + ", ".join(news)) for mover, move, news in seen]


HISTORY = History(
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
    version=0,
    # Each turn's card is turned up or draws another, and each hidden card is turned up.
    longest=MAX_STEPS + MOST_TURNS + SEATS * LINES,
    note=note,
    recall=recall,
    moves=moves,
    retracing=Retracing(deal_again, mark_next),
)
