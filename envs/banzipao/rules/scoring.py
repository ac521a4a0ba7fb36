"""Bonuses, and how a deal ends."""

from ...kernels.bits import count, has
from ...kernels.compiling import kernel
from ...kernels.row import Row
from .patterns import BOMB_RUN, KIND, QUAD, is_dragon
from .state import ONE_V_ONE, ONE_V_THREE, SEATS, TWO_V_TWO

DRAGON, ALL_DIFFERENT = 36, 18
QUAD_BONUS, BOMB_RUN_BONUS = 3, 9
SOLO_STAKE, COUNTER_STAKE = 9, 18
BOTH_OUT_STAKE, CAPTURES_STAKE = 2, 1
RETURNS = -(COUNTER_STAKE + BOMB_RUN_BONUS + QUAD_BONUS), DRAGON


@kernel
def collect(accounts: Row, winner: int, payers: int, amount: int) -> None:
    """The other seats among `payers` pay `amount` to the winner, in equal shares."""
    share = amount // (count(payers) - 1)
    for seat in range(SEATS):
        if has(payers, seat):
            accounts[seat] += amount if seat == winner else -share


@kernel
def pay_bonus(s: Row) -> None:
    """Rule "Tricks": a 豆 or a 滚筒 that takes its trick earns a bonus."""
    if KIND[s.standing] == QUAD:
        collect(s.bonus, s.owner, s.in_play, QUAD_BONUS)
    elif KIND[s.standing] == BOMB_RUN:
        collect(s.bonus, s.owner, s.in_play, BOMB_RUN_BONUS)


@kernel
def score_claim(s: Row) -> None:
    """Rule "Winning hands": the other seats pay the claimant."""
    s.over = True
    collect(s.returns, s.seat, s.in_play, DRAGON if is_dragon(s.hands[s.seat]) else ALL_DIFFERENT)


@kernel
def with_dealer(s: Row, seat: int) -> bool:
    return seat == s.dealer or seat == s.partner


@kernel
def both_out(s: Row) -> bool:
    """双飞: the seat that has just gone out is the second, and the first was its partner."""
    return s.seats_out == 2 and with_dealer(s, s.seat) == with_dealer(s, s.first_out)


@kernel
def deal_ends(s: Row) -> bool:
    """Rule "Result": whether the deal ends now that the seat to move has gone out."""
    return s.mode != TWO_V_TWO or both_out(s) or s.seats_out == SEATS - 1


@kernel
def first_out_team_lead(s: Row) -> int:
    """How many more cards the first seat out's team has captured, with those of the last seat."""
    lead = 0
    for seat in range(SEATS):
        counts_for = s.place[seat] == 0 or with_dealer(s, seat) == with_dealer(s, s.first_out)
        lead += s.captured[seat] if counts_for else -s.captured[seat]
    return lead


@kernel
def score_play(s: Row) -> None:
    """Rule "Result": the table, plus the bonuses."""
    s.over = True
    for seat in range(SEATS):
        s.returns[seat] = s.bonus[seat]
    if s.mode == ONE_V_THREE:
        collect(s.returns, s.soloist, s.in_play, SOLO_STAKE if s.seat == s.soloist else -SOLO_STAKE)
    elif s.mode == ONE_V_ONE:
        collect(s.returns, s.seat, s.in_play, COUNTER_STAKE)
    else:
        stake = CAPTURES_STAKE if first_out_team_lead(s) >= 0 else -CAPTURES_STAKE
        if both_out(s):
            stake = BOTH_OUT_STAKE
        for seat in range(SEATS):
            with_first = with_dealer(s, seat) == with_dealer(s, s.first_out)
            s.returns[seat] += stake if with_first else -stake
