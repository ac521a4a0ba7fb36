"""Playing a Green Poker deal again in one of a seat's worlds, with any face-down cards that fit."""

import numpy as np

from ...kernels import bits
from ...kernels.bits import below, has, lowest, without_lowest
from ...kernels.compiling import kernel
from ...kernels.row import Row, Rows
from ..rules.lines import CARDS, HIDDEN_COLOUR, LINES, NO_CARD, NUMBERS, OF_COLOUR
from ..rules.state import BOOST, DECLINE, HIDE, KING, MOST_TURNS, SEATS, STAB, SUPPORT
from .history import BOOSTED, DECLINED, HID, KINGED, STABBED, SUPPORTED, laid_by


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
            marks[action_that_lays(kind, line, lowest(cards))], cards = True, without_lowest(cards)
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
def action_that_lays(kind: int, line: int, card: int) -> int:
    """The hide, stab or support that puts the card on the line."""
    if kind == HID:
        return HIDE + card
    return (
        STAB + CARDS * line + card if kind == STABBED else SUPPORT + NUMBERS * line + card % NUMBERS
    )
