"""What a seat knows, with perfect recall, as named fields."""

from ...kernels.bits import count, has, spread
from ...kernels.compiling import inlined, kernel
from ...kernels.layout import Field, Layout
from ...kernels.row import Row
from ..rules.lines import CARDS, DECK, LINES, NO_CARD, NUMBERS, number_of
from ..rules.showdown import line_at_stake
from ..rules.state import BETTING, HIDING, KINGED, LIVES, MOST_TURNS, PHASES, SEATS

HIGHEST_VALUE = 19
_BY_LINE, _BY_CARD, _BY_TURN = (SEATS, LINES), (SEATS, CARDS), (MOST_TURNS,)

OBSERVATION = Layout(
    Field("phase", (len(PHASES),), "hide, assassinate, boost or bet"),
    Field("mini", (), "the option is on"),
    Field("betting", (), "the option is on"),
    Field("first", (), "the own seat goes first"),
    Field("to_move", (), "it is to move"),
    Field("line", (LINES,), "the own line to be hidden on next, or in the present duel"),
    Field("to_boost", (), "the boost on offer", HIGHEST_VALUE - 1),
    Field("net", (), "the own net of all payments so far", 90, -90),
    Field("cards_left", (SEATS,), "cards in each hand", 2 * LINES),
    Field("hand", (CARDS,), "own cards"),
    Field("unseen", (CARDS,), "the opponent's cards that are in its hand or face down"),
    Field("promoted", _BY_CARD, "promoted cards"),
    Field("discarded", _BY_CARD, "cards lost to a `king`"),
    Field("corners", _BY_LINE, "the sum of each line's corners", 2 * NUMBERS - 1),
    Field("corner_ace", _BY_LINE, "one of them is an ace"),
    Field("formed", _BY_LINE, "the line has a hidden card"),
    Field("stabbed", _BY_LINE, "it has an assassin"),
    Field("supported", _BY_LINE, "it has a support"),
    Field("hidden", (*_BY_LINE, NUMBERS), "the hidden card's number, if seen"),
    Field("support", _BY_LINE, "the support's value, if seen", HIGHEST_VALUE),
    Field(
        "assassin",
        _BY_LINE,
        "the value of the assassin on the line, if seen; negative if it subtracts",
        HIGHEST_VALUE,
        -HIGHEST_VALUE,
    ),
    Field("boost", _BY_LINE, "the sum of its boosts", LINES * (HIGHEST_VALUE - 1)),
    Field("raised", _BY_LINE, "its owner raised on it"),
    Field("settled", _BY_LINE, "its duel is over"),
    Field(
        "turn_by", _BY_TURN, "each turn in order: 1 for an own one, -1 for the opponent's", 1, -1
    ),
    Field("turn_kind", _BY_TURN, "1 for stab, 2 for support, 3 for king", KINGED),
    Field("turn_line", _BY_TURN, "1 + the line stabbed, supported or boosted in answer", LINES),
    Field("turn_card", _BY_TURN, "1 + the card of a `king`", CARDS),
    Field("turn_drawn", _BY_TURN, "1 + the card that it drew", CARDS),
    Field("lives", (SEATS,), "in a match, each seat's lives", 2 * LIVES, match_only=True),
)


@kernel
def observe(s: Row, seat: int, o: Row) -> None:
    o.phase[s.phase] = 1
    o.mini, o.betting = s.rules.mini, s.rules.betting
    o.first, o.to_move = seat == s.first, seat == s.seat
    if s.phase == BETTING:
        o.line[line_at_stake(s, seat)] = 1
    elif s.phase == HIDING and seat == s.seat:
        o.line[s.line] = 1
    o.to_boost, o.net = s.to_boost, s.net[seat]
    spread(o.hand, s.hands[seat])
    spread(o.unseen, DECK[s.rules.mini] & ~s.shown[1 - seat])
    observe_side(s, seat, o, 0)
    observe_side(s, 1 - seat, o, 1)
    if s.turns:
        observe_turns(s, seat, o)


@inlined
def observe_turns(s: Row, seat: int, o: Row) -> None:
    """All of them, made or not, since the end of a shorter loop could not be predicted."""
    turns = s.turns
    for turn in range(MOST_TURNS):
        made = turn < turns
        o.turn_by[turn] = made * (1 - 2 * (s.turn_seat[turn] ^ seat))
        o.turn_kind[turn], o.turn_line[turn] = s.turn_kind[turn], s.turn_line[turn] + made
        o.turn_card[turn], o.turn_drawn[turn] = s.turn_card[turn] + made, s.turn_drawn[turn] + made


@inlined
def observe_side(s: Row, owner: int, o: Row, side: int) -> None:
    """One seat's cards and lines; `side` is 0 for the observer's own."""
    o.cards_left[side] = count(s.hands[owner])
    o.lives[side] = LIVES + s.episode.lives_won[owner] if s.episode.max_deals else 0
    if s.kings:
        spread(o.promoted[side], s.promoted[owner])
        spread(o.discarded[side], s.discarded[owner])
    raised, settled = s.raised[owner], s.settled[owner]
    for line in range(LINES):
        o.corners[side, line] = s.corners[owner, line]
        o.corner_ace[side, line] = s.corner_aces[owner, line]
        o.formed[side, line] = s.hidden[owner, line] != NO_CARD
        o.stabbed[side, line] = s.assassin[owner, line] != NO_CARD
        o.supported[side, line] = s.support[owner, line] != NO_CARD
        o.boost[side, line] = s.boost[owner, line]
        o.raised[side, line], o.settled[side, line] = has(raised, line), has(settled, line)
        # What is not seen is written as 0, which is quicker than a branch that is hard to predict.
        sees_pile, sees_assassin = (
            (side == 0) | has(settled, line),
            (side == 1) | has(settled, line),
        )
        place = (number_of(max(s.hidden[owner, line], 0)) - 1) * sees_pile
        o.hidden[side, line, place] = sees_pile & (s.hidden[owner, line] != NO_CARD)
        o.support[side, line] = s.support_value[owner, line] * sees_pile
        o.assassin[side, line] = s.assassin_value[owner, line] * sees_assassin
