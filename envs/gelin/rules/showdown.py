"""The duels and their bets, in order."""

from ...kernels.bits import below, lowest
from ...kernels.compiling import kernel
from ...kernels.row import Row
from .lines import FACES, LINES_USED, NO_CARD, is_killed
from .scoring import pay, points_won, stake_on
from .state import BETTING, NO_LINE, SEATS, line_of


@kernel
def line_after(s: Row, line: int) -> int:
    """The next line that these rules use, or `NO_LINE` after the last."""
    later = LINES_USED[s.rules.mini] & ~below(line + 1)
    return lowest(later) if later else NO_LINE


@kernel
def line_at_stake(s: Row, seat: int) -> int:
    """The seat's own line in the present duel."""
    return s.line if seat == s.first else FACES[s.line]


@kernel
def begin_showdown(s: Row) -> None:
    """Rule "Showdown": without betting, every duel is settled at once."""
    s.phase, s.line = BETTING, 0
    if s.rules.betting:
        s.seat = s.first
        return
    while not s.over:
        settle_duel(s)


@kernel
def bet(s: Row, raises: bool) -> None:
    """Rule "Showdown": a raise or a check. The second seat's settles the duel."""
    if raises:
        s.raised[s.seat] |= 1 << line_at_stake(s, s.seat)
    if s.seat != s.first:
        settle_duel(s)
    if not s.over:
        s.seat = 1 - s.seat


@kernel
def settle_duel(s: Row) -> None:
    """Rule "Showdown": pay the duel and turn its cards up. The last one ends the deal."""
    pay(s, s.first, points_won(s, s.first, s.line) * stake_on(s, s.first, s.line))
    for seat in range(SEATS):
        turn_face_up(s, seat, line_at_stake(s, seat))
    if line_after(s, s.line) != NO_LINE:
        s.line = line_after(s, s.line)
        return
    s.over = True
    for seat in range(SEATS):
        s.returns[seat] = s.net[seat]


@kernel
def turn_face_up(s: Row, seat: int, line: int) -> None:
    s.settled[seat] |= 1 << line
    s.kills += is_killed(line_of(s, seat, line))
    s.shown[seat] |= 1 << s.hidden[seat, line]
    if s.support[seat, line] != NO_CARD:
        s.shown[seat] |= 1 << s.support[seat, line]
    if s.assassin[seat, line] != NO_CARD:
        s.shown[1 - seat] |= 1 << s.assassin[seat, line]
