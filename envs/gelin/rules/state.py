"""Green Poker's row, phases and actions."""

from ...kernels.compiling import kernel
from ...kernels.row import Row, row_dtype
from .lines import CARDS, LINES, NUMBERS, TEN, Line, as_assassin, value_of
from .options import RULEBOOK

SEATS = 2
MOST_TURNS = 2 * LINES
DRAW_RANGE = 60
"""Every hand size divides this, so a draw takes each card equally often."""
LIVES = 9
NO_LINE = -1

PHASES = ("hide", "assassinate", "boost", "bet")
HIDING, ASSASSINATING, BOOSTING, BETTING = range(len(PHASES))

HIDE = 0  # plus a card
STAB = HIDE + CARDS  # plus 18 × the opponent's line, plus a card
SUPPORT = STAB + LINES * CARDS  # plus 9 × an own line, plus a number less 1
KING = SUPPORT + LINES * NUMBERS  # plus a card
BOOST = KING + CARDS  # plus an own line
DECLINE = BOOST + LINES
CHECK, RAISE = DECLINE + 1, DECLINE + 2
ACTIONS = RAISE + 1

STABBED, SUPPORTED, KINGED = 1, 2, 3
"""What a turn was used for."""

# Hiding, the turns with an answer to each, and the bets.
MAX_STEPS = SEATS * LINES + 2 * MOST_TURNS + SEATS * LINES


_BY_LINE = (SEATS, LINES)
ROW = row_dtype(
    seats=SEATS,
    actions=ACTIONS,
    options=RULEBOOK.options,
    fields=[
        ("first", "i8"),
        ("hands", "i8", (SEATS,)),
        ("promoted", "i8", (SEATS,)),
        ("discarded", "i8", (SEATS,)),
        ("shown", "i8", (SEATS,)),  # the cards whose place both seats know
        ("line", "i8"),  # the next to be hidden on; at the showdown, `first`'s next to fight
        ("settled", "i8", (SEATS,)),  # the lines that are face up
        ("raised", "i8", (SEATS,)),  # the own lines on which each seat has raised
        ("to_boost", "i8"),
        ("net", "i8", (SEATS,)),
        ("turns", "i8"),
        ("kings", "i8"),
        ("kills", "i8"),
        # Short numbers keep a large batch in the cache.
        ("draws", "i2", (MOST_TURNS,)),
        ("open", "i2", _BY_LINE),  # see `CORNERS`
        ("corners", "i2", _BY_LINE),  # their sum
        ("corner_aces", "i2", _BY_LINE),
        ("hidden", "i2", _BY_LINE),
        ("support", "i2", _BY_LINE),
        ("assassin", "i2", _BY_LINE),  # the opponent's card on this seat's line
        ("support_value", "i2", _BY_LINE),
        ("assassin_value", "i2", _BY_LINE),  # negative if it subtracts
        ("boost", "i2", _BY_LINE),
        ("turn_seat", "i2", (MOST_TURNS,)),
        ("turn_kind", "i2", (MOST_TURNS,)),
        ("turn_line", "i2", (MOST_TURNS,)),  # stabbed, supported, or boosted in answer
        ("turn_card", "i2", (MOST_TURNS,)),  # of a `king`; other turns' cards are on their lines
        ("turn_drawn", "i2", (MOST_TURNS,)),
    ],
    match_fields=[("first", "i8"), ("lives_won", "i8", (SEATS,))],
)


@kernel
def ten_of(s: Row) -> int:
    return TEN[s.rules.mini]


@kernel
def line_of(s: Row, seat: int, line: int) -> Line:
    return Line(
        int(s.corners[seat, line]),
        int(s.corner_aces[seat, line]),
        value_of(s.hidden[seat, line], 0, ten_of(s)),
        int(s.support_value[seat, line]),
        int(s.boost[seat, line]),
        int(s.assassin_value[seat, line]),
    )


@kernel
def place_support(s: Row, seat: int, line: int, card: int) -> None:
    """Lay a support. Only cards in hand are promoted, so its value is now final."""
    s.support[seat, line] = card
    s.support_value[seat, line] = value_of(card, s.promoted[seat], ten_of(s))


@kernel
def place_assassin(s: Row, seat: int, line: int, card: int) -> None:
    """The seat's card goes on its opponent's line."""
    s.assassin[1 - seat, line] = card
    s.assassin_value[1 - seat, line] = as_assassin(card, s.promoted[seat], ten_of(s), line)
