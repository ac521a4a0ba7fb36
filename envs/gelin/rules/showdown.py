"""The duels, their bets, and how a deal moves a match on."""

from ...kernels.bits import below, has, lowest
from ...kernels.compiling import kernel
from ...kernels.row import Row
from .lines import FACES, LINES_USED, NO_CARD, duel_points, is_killed, rank_of
from .state import BETTING, LIVES, NO_LINE, SEATS, line_of, ten_of


@kernel
def pay(s: Row, winner: int, amount: int) -> None:
    s.net[winner] += amount
    s.net[1 - winner] -= amount


@kernel
def line_after(s: Row, line: int) -> int:
    later = LINES_USED[s.rules.mini] & ~below(line + 1)
    return lowest(later) if later else NO_LINE


@kernel
def line_at_stake(s: Row, seat: int) -> int:
    """The seat's own line in the present duel."""
    return s.line if seat == s.first else FACES[s.line]


@kernel
def points_won(s: Row, seat: int, line: int) -> int:
    """What one of the seat's lines wins as the cards lie, before the stake."""
    ten = ten_of(s)
    own, facing = line_of(s, seat, line), line_of(s, 1 - seat, FACES[line])
    return duel_points(rank_of(own, ten), rank_of(facing, ten), ten)


@kernel
def stake_on(s: Row, seat: int, line: int) -> int:
    return 1 + has(s.raised[seat], line) + has(s.raised[1 - seat], FACES[line])


@kernel
def begin_showdown(s: Row) -> None:
    s.phase, s.line = BETTING, 0
    if s.rules.betting:
        s.seat = s.first
        return
    while not s.over:
        settle_duel(s)


@kernel
def bet(s: Row, raises: bool) -> None:
    if raises:
        s.raised[s.seat] |= 1 << line_at_stake(s, s.seat)
    if s.seat != s.first:
        settle_duel(s)
    if not s.over:
        s.seat = 1 - s.seat


@kernel
def settle_duel(s: Row) -> None:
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


@kernel
def settle_match(s: Row) -> None:
    match = s.episode
    match.first = 1 - s.first
    for seat in range(SEATS):
        match.lives_won[seat] = min(max(match.lives_won[seat] + s.returns[seat], -LIVES), LIVES)
        if abs(match.lives_won[seat]) == LIVES:
            match.over, match.returns[seat] = True, match.lives_won[seat] // LIVES
