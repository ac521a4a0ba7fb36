"""Drawing again the cards that one seat has not seen, and the blind draws to come."""

from ...kernels.bits import has
from ...kernels.chance import draw, draw_member, fork
from ...kernels.compiling import kernel
from ...kernels.row import Row
from ..rules.lines import DECK, HIDDEN_COLOUR, LINES, NO_CARD, OF_COLOUR
from ..rules.state import DRAW_RANGE, KINGED, MOST_TURNS, STABBED, place_assassin, place_support


@kernel
def resample(s: Row, seat: int, key: int) -> None:
    for king in range(MOST_TURNS):
        s.draws[king] = draw(key, king, DRAW_RANGE)
    other = 1 - seat
    left = DECK[s.rules.mini] & ~s.shown[other]
    for line in range(LINES):
        if s.hidden[other, line] != NO_CARD and not has(s.settled[other], line):
            # A promoted card was in the hand after the formation.
            choices = left & OF_COLOUR[HIDDEN_COLOUR[line]] & ~s.promoted[other]
            s.hidden[other, line] = draw_member(key, MOST_TURNS + line, choices)
            left &= ~(1 << s.hidden[other, line])
    attempt = MOST_TURNS + LINES
    while not replay_turns(s, other, left, fork(key, attempt)):
        attempt += 1


@kernel
def replay_turns(s: Row, other: int, left: int, key: int) -> bool:
    """Give each of a seat's face-down turns any card, and say whether they all could have been.

    Refusing a bad draw, and never steering one, keeps all possible deals equally likely.
    """
    placed = 0
    for turn in range(s.turns):
        line = s.turn_line[turn]
        if s.turn_kind[turn] == KINGED:
            if s.turn_seat[turn] != other and has(placed, s.turn_drawn[turn]):
                return False
            continue
        stab = s.turn_kind[turn] == STABBED
        if s.turn_seat[turn] != other or has(s.settled[1 - other if stab else other], line):
            continue
        card = draw_member(key, turn, left & ~placed)
        placed |= 1 << card
        if stab:
            place_assassin(s, other, line, card)
        elif has(OF_COLOUR[HIDDEN_COLOUR[line]], card):
            place_support(s, other, line, card)
        else:
            return False
    s.hands[other] = left & ~placed
    return True
