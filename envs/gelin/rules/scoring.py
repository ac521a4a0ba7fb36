"""What a king and a duel pay, and how a deal moves a match on."""

from ...kernels.bits import has
from ...kernels.compiling import kernel
from ...kernels.row import Row
from .lines import FACES, LINES, duel_points, rank_of
from .state import LIVES, MOST_TURNS, SEATS, line_of, ten_of

SAME_COLOUR_FINE, OTHER_VALUE_FINE, KING_PRIZE = 2, 1, 3
# Every duel won with a Green Rus at triple stakes, and every turn a king's prize.
LARGEST_RETURN = LINES * 3 * 3 + MOST_TURNS * KING_PRIZE


@kernel
def pay(s: Row, winner: int, amount: int) -> None:
    s.net[winner] += amount
    s.net[1 - winner] -= amount


@kernel
def points_won(s: Row, seat: int, line: int) -> int:
    """Rule "Showdown": what one of the seat's lines wins as the cards lie, before the stake."""
    ten = ten_of(s)
    own, facing = line_of(s, seat, line), line_of(s, 1 - seat, FACES[line])
    return duel_points(rank_of(own, ten), rank_of(facing, ten), ten)


@kernel
def stake_on(s: Row, seat: int, line: int) -> int:
    """Rule "Showdown": 1 plus the raises on the duel of one of the seat's lines."""
    return 1 + has(s.raised[seat], line) + has(s.raised[1 - seat], FACES[line])


@kernel
def settle_match(s: Row) -> None:
    """Rule "Matches": the deal's net moves lives, and the other seat goes first next."""
    match = s.episode
    match.first = 1 - s.first
    for seat in range(SEATS):
        match.lives_won[seat] = min(max(match.lives_won[seat] + s.returns[seat], -LIVES), LIVES)
        if abs(match.lives_won[seat]) == LIVES:
            match.over, match.returns[seat] = True, match.lives_won[seat] // LIVES
