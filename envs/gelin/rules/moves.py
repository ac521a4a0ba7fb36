"""Dealing, formation and assassination."""

from ...kernels.bits import count, has, nth
from ...kernels.chance import draw, draw_member, fork
from ...kernels.compiling import kernel, lookup
from ...kernels.row import Row, allow, allow_each
from .lines import (
    CARDS,
    CORNERS,
    DECK,
    HIDDEN_COLOUR,
    LINES,
    LINES_USED,
    NO_CARD,
    NUMBERS,
    OF_COLOUR,
    colour_of,
    number_of,
    value_of,
)
from .scoring import KING_PRIZE, OTHER_VALUE_FINE, SAME_COLOUR_FINE, pay
from .showdown import begin_showdown, bet, line_after
from .state import (
    ACTIONS,
    ASSASSINATING,
    BETTING,
    BOOST,
    BOOSTING,
    CHECK,
    DECLINE,
    DRAW_RANGE,
    HIDE,
    HIDING,
    KING,
    KINGED,
    MOST_TURNS,
    NO_LINE,
    RAISE,
    SEATS,
    STAB,
    STABBED,
    SUPPORT,
    SUPPORTED,
    place_assassin,
    place_support,
    ten_of,
)

TRIANGLE = 3


@kernel
def shuffle(s: Row, key: int) -> None:
    """Rule "Formation": the corners, the blind draws to come, and who is first."""
    for seat in range(SEATS):
        # In the mini game both seats get the same corners, and there is no apex.
        corners_key = fork(key, 0 if s.rules.mini else seat)
        left = DECK[s.rules.mini]
        for place in range(2 * TRIANGLE):
            if s.rules.mini and place % TRIANGLE == 0:
                s.open[seat, place] = NO_CARD
            else:
                card = draw_member(corners_key, place, left & OF_COLOUR[place // TRIANGLE])
                s.open[seat, place], left = card, left & ~(1 << card)
    for king in range(MOST_TURNS):
        s.draws[king] = draw(fork(key, SEATS), king, DRAW_RANGE)
    s.first = s.episode.first if s.episode.deals else draw(key, SEATS + 1, SEATS)


@kernel
def start(s: Row) -> None:
    s.phase, s.seat = HIDING, s.first
    for seat in range(SEATS):
        for line in range(LINES):
            s.hidden[seat, line] = s.support[seat, line] = s.assassin[seat, line] = NO_CARD
            if has(LINES_USED[s.rules.mini], line):
                for place in CORNERS[line]:
                    s.corners[seat, line] += number_of(s.open[seat, place])
                    s.corner_aces[seat, line] += number_of(s.open[seat, place]) == 1
                    s.shown[seat] |= 1 << s.open[seat, place]
        s.hands[seat] = DECK[s.rules.mini] & ~s.shown[seat]


@kernel
def list_legal(s: Row) -> None:
    hand = s.hands[s.seat]
    if s.phase == HIDING:
        allow_each(s, HIDE, hand & OF_COLOUR[HIDDEN_COLOUR[s.line]])
    elif s.phase == BETTING:
        allow(s, CHECK)
        allow(s, RAISE)
    elif s.phase == BOOSTING:
        allow_each(s, BOOST, LINES_USED[s.rules.mini])
        allow(s, DECLINE)
    else:
        list_turns(s, hand)


@kernel
def list_turns(s: Row, hand: int) -> None:
    """Rule "Assassination": the legal stabs, supports and kings.

    A condition multiplies the cards, since a branch on it could not be predicted.
    """
    own, other, used = s.seat, 1 - s.seat, LINES_USED[s.rules.mini]
    for line in range(LINES):
        can_stab = has(used, line) & (s.assassin[other, line] == NO_CARD)
        can_support = (s.assassin[own, line] != NO_CARD) & (s.support[own, line] == NO_CARD)
        numbers = (hand & OF_COLOUR[HIDDEN_COLOUR[line]]) >> (NUMBERS * HIDDEN_COLOUR[line])
        allow_each(s, STAB + CARDS * line, hand * can_stab)
        allow_each(s, SUPPORT + NUMBERS * line, numbers * can_support)
    if s.hands[other]:
        allow_each(s, KING, hand)


def _named_by(action: int) -> tuple[int, int]:
    if action < STAB:
        return NO_LINE, action - HIDE
    if action < SUPPORT:
        return divmod(action - STAB, CARDS)
    if action < KING:
        line, number = divmod(action - SUPPORT, NUMBERS)
        return line, NUMBERS * HIDDEN_COLOUR[line] + number
    if action < BOOST:
        return NO_LINE, action - KING
    return action - BOOST if action < DECLINE else NO_LINE, NO_CARD


_LINE_OF, _CARD_OF = lookup(list(zip(*map(_named_by, range(ACTIONS)), strict=True)))


@kernel
def line_and_card(action: int) -> tuple[int, int]:
    """What an action names; `NO_LINE` or `NO_CARD` for what it does not."""
    return _LINE_OF[action], _CARD_OF[action]


@kernel
def apply(s: Row, action: int) -> None:
    line, card = line_and_card(action)
    if card != NO_CARD:
        s.hands[s.seat] &= ~(1 << card)
    if s.phase == HIDING:
        hide(s, card)
    elif s.phase == BETTING:
        bet(s, action == RAISE)
    elif s.phase == BOOSTING:
        answer_king(s, line)
    elif action >= KING:
        king(s, card)
    elif action >= SUPPORT:
        place_support(s, s.seat, line, card)
        note_turn(s, SUPPORTED, line, NO_CARD, NO_CARD)
        give_turn(s, 1 - s.seat)
    else:
        place_assassin(s, s.seat, line, card)
        note_turn(s, STABBED, line, NO_CARD, NO_CARD)
        give_turn(s, 1 - s.seat)


@kernel
def hide(s: Row, card: int) -> None:
    """Rule "Formation": `first` hides a card on each of its lines, and then the other seat."""
    s.hidden[s.seat, s.line] = card
    s.line = line_after(s, s.line)
    if s.line == NO_LINE:
        s.line, s.seat = 0, 1 - s.seat
        if s.seat == s.first:
            s.phase = ASSASSINATING


@kernel
def note_turn(s: Row, kind: int, line: int, card: int, drawn: int) -> None:
    """Add a turn to the row's list of them, which observations and resampling read."""
    turn = s.turns
    s.turn_seat[turn], s.turn_kind[turn], s.turn_line[turn] = s.seat, kind, line
    s.turn_card[turn], s.turn_drawn[turn] = card, drawn
    s.turns += 1


@kernel
def give_turn(s: Row, seat: int) -> None:
    """Rule "Assassination": an empty hand is skipped, and two begin the showdown."""
    if s.hands[0] == 0 and s.hands[1] == 0:
        begin_showdown(s)
    else:
        s.phase, s.seat = ASSASSINATING, seat if s.hands[seat] else 1 - seat


@kernel
def discard(s: Row, seat: int, card: int) -> None:
    s.hands[seat] &= ~(1 << card)
    s.discarded[seat] |= 1 << card
    s.shown[seat] |= 1 << card


@kernel
def blind_draw(s: Row) -> int:
    """The card that a `king` would draw now. The deal has already settled it."""
    hand = s.hands[1 - s.seat]
    return nth(hand, s.draws[s.kings] % count(hand))


@kernel
def king(s: Row, card: int) -> None:
    """Rule "Assassination": the table of what a `king` draws."""
    attacker, defender = s.seat, 1 - s.seat
    drawn = blind_draw(s)
    s.kings += 1
    note_turn(s, KINGED, NO_LINE, card, drawn)
    discard(s, attacker, card)
    if colour_of(drawn) == colour_of(card):
        s.promoted[defender] |= 1 << drawn
        pay(s, defender, SAME_COLOUR_FINE)
        give_turn(s, defender)
        return
    discard(s, defender, drawn)
    ten = ten_of(s)
    gap = abs(
        value_of(card, s.promoted[attacker], ten) - value_of(drawn, s.promoted[defender], ten)
    )
    if gap:
        pay(s, defender, OTHER_VALUE_FINE)
        s.phase, s.seat, s.to_boost = BOOSTING, defender, gap
    else:
        pay(s, attacker, KING_PRIZE)
        give_turn(s, defender)


@kernel
def answer_king(s: Row, line: int) -> None:
    """Rule "Assassination": a boost of this line, or with `NO_LINE` none. It is not a turn."""
    if line != NO_LINE:
        s.boost[s.seat, line] += s.to_boost
    s.turn_line[s.turns - 1], s.to_boost = line, 0
    give_turn(s, s.seat)
