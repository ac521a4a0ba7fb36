"""A deal's result, and how it moves a match on."""

from ..kernels.compiling import kernel
from ..kernels.row import Row
from .order import ACE
from .runs import longest
from .state import NO_BID, SEATS, same_team

BAND_PER_DECK = 20
# 80 points buried, and a last trick of twelve pairs in one tractor.
LARGEST_RETURN = (120 + 80 * 2**13) // (2 * BAND_PER_DECK) - 1


@kernel
def bankers_return(attacker_points: int, decks: int) -> int:
    bands = attacker_points // (BAND_PER_DECK * decks)
    if attacker_points == 0:
        return 3
    return 2 - bands if bands < 2 else 1 - bands


@kernel
def score_deal(s: Row) -> None:
    """Call this once the last trick's own points are counted."""
    if not same_team(s.winner, s.banker):
        s.attacker_points += s.points_buried << (1 + longest(s.led_shape))
    s.over = True
    result = bankers_return(s.attacker_points, s.rules.decks)
    for seat in range(SEATS):
        s.returns[seat] = result if same_team(seat, s.banker) else -result


@kernel
def settle_match(s: Row) -> None:
    if s.bid == NO_BID:
        return
    match, result = s.episode, s.returns[s.banker]
    if result > 0 and s.level == ACE:
        match.over = True
        for seat in range(SEATS):
            match.returns[seat] = 1 if same_team(seat, s.banker) else -1
        return
    match.has_banker = True
    match.banker = (s.banker + (2 if result > 0 else 1)) % SEATS
    team, rise = match.banker % 2, result if result > 0 else -result - 1
    match.levels[team] = min(match.levels[team] + rise, ACE)
