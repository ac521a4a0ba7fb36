"""The rules of a deal's result, and of how it moves a match on."""

from ...kernels.bits import below, has, lowest
from ...kernels.compiling import kernel
from ...kernels.row import Row
from .bidding import is_void
from .options import BY_CARDS
from .order import ACE, RANK_NAMES
from .runs import longest
from .state import SEATS, same_team

BAND_PER_DECK = 20
# 80 points buried, and a last trick of twelve pairs in one tractor.
LARGEST_RETURN = (120 + 80 * 2**13) // (2 * BAND_PER_DECK) - 1
MUST_PLAY = sum(1 << RANK_NAMES.index(rank) for rank in "5TK")
"""Levels, as bits."""


@kernel
def bankers_return(attacker_points: int, decks: int) -> int:
    """Rule "Result": the table. Points below zero score as none."""
    bands = attacker_points // (BAND_PER_DECK * decks)
    if attacker_points <= 0:
        return 3
    return 2 - bands if bands < 2 else 1 - bands


@kernel
def kitty_multiplier(s: Row) -> int:
    """Rule "The kitty's points": by the longest run of the last lead."""
    pairs = longest(s.led_shape)
    return 2 * max(2 * pairs, 1) if s.rules.kitty_factor == BY_CARDS else 2 << pairs


@kernel
def score_deal(s: Row) -> None:
    """Rules "The kitty's points" and "Result", once the last trick's own points are counted."""
    if not same_team(s.winner, s.banker):
        s.attacker_points += s.points_buried * kitty_multiplier(s)
    s.over = True
    result = bankers_return(s.attacker_points, s.rules.decks)
    for seat in range(SEATS):
        s.returns[seat] = result if same_team(seat, s.banker) else -result


@kernel
def level_after(level: int, rise: int, held_bank: bool, must_play: bool) -> int:
    """Rules "Matches" and "Levels that must be played": where a team's rise ends."""
    stops = 1 << ACE | (MUST_PLAY if must_play else 0)
    if level == ACE or (has(stops, level) and not held_bank):
        return level
    return min(level + rise, lowest(stops & ~below(level + 1)))


@kernel
def settle_match(s: Row) -> None:
    """Rule "Matches": who has won, or else who banks next and at which level."""
    if is_void(s):
        return
    match, result = s.episode, s.returns[s.banker]
    held = result > 0
    if held and s.level == ACE:
        match.over = True
        for seat in range(SEATS):
            match.returns[seat] = 1 if same_team(seat, s.banker) else -1
        return
    match.has_banker = True
    match.banker = (s.banker + (2 if held else 1)) % SEATS
    team, rise = match.banker % 2, result if held else -result - 1
    match.levels[team] = level_after(match.levels[team], rise, held, s.rules.must_play != 0)
