"""Rough chances from counting cards, taking the unseen ones to lie independently."""

from typing import NamedTuple

from ....envs.kernels.bits import count, has
from ....envs.kernels.compiling import inlined, kernel
from ....envs.shengji.rules.order import SLOTS_FROM, STEPS, TRUMPS, of_suit
from ....envs.shengji.rules.piles import BitPile, size, within
from ....envs.shengji.rules.runs import longest, run_tops, strength, total
from .situation import NEXT, PARTNER, PREVIOUS, Situation, Trick


class Threat(NamedTuple):
    """The chances that a seat beats a play, and that it does so with a ruff."""

    beats: float
    ruffs: float


@inlined
def suit_of_seat(me: Situation, seat: int, suit: int) -> BitPile:
    return of_suit(me.may_hold[seat - 1], me.order, suit)


@inlined
def cards_if_void(me: Situation, seat: int, suit: int) -> int:
    return me.cards_left[seat - 1] * (suit_of_seat(me, seat, suit).once == 0)


@inlined
def share(me: Situation, seat: int, suit: int) -> float:
    """The chance that one unseen card of the suit is with this seat."""
    if suit_of_seat(me, seat, suit).once == 0:
        return 0.0
    room = size(me.unseen) - cards_if_void(me, NEXT, suit) - cards_if_void(me, PARTNER, suit)
    room -= cards_if_void(me, PREVIOUS, suit)
    return min(me.cards_left[seat - 1] / max(room, 1), 1.0)


@kernel
def none_of(each: float, cards: int) -> float:
    """The chance that none of up to 63 events happens. It is `**`, without a loop to mispredict."""
    chance, factor = 1.0, 1 - each
    for bit in range(6):
        chance, factor = chance * (factor if has(cards, bit) else 1.0), factor * factor
    return chance


@kernel
def expected_length(me: Situation, seat: int, suit: int) -> float:
    return share(me, seat, suit) * size(suit_of_seat(me, seat, suit))


@kernel
def rival_trumps(me: Situation) -> float:
    """How many trumps the longer opponent is expected to have."""
    return max(expected_length(me, NEXT, TRUMPS), expected_length(me, PREVIOUS, TRUMPS))


@inlined
def chance_void(me: Situation, seat: int, suit: int) -> float:
    return none_of(share(me, seat, suit), size(suit_of_seat(me, seat, suit)))


@inlined
def chance_higher(me: Situation, seat: int, suit: int, shape: int, top: int) -> float:
    """That the seat holds the shape in this suit, ending above step `top`."""
    cards, each = suit_of_seat(me, seat, suit), share(me, seat, suit)
    if shape == 0:
        return 1 - none_of(each, size(within(cards, SLOTS_FROM[me.order, suit, top + 1])))
    runs = count(run_tops(cards.twice, me.order, longest(shape)) >> (top + 1))
    any_pair = 1 - (1 - each**2) ** count(cards.twice)
    longest_held = 1 - (1 - each ** (2 * longest(shape))) ** runs
    return longest_held * any_pair ** (total(shape) - longest(shape))


@inlined
def chance_ruffs(me: Situation, seat: int, trick: Trick, power: int) -> float:
    """That the seat is out of the led suit and has trumps to beat a play of this strength."""
    if trick.suit == TRUMPS or size(suit_of_seat(me, seat, TRUMPS)) < trick.size:
        return 0.0
    top = max(power - STEPS, -1)
    return chance_void(me, seat, trick.suit) * chance_higher(me, seat, TRUMPS, trick.shape, top)


@inlined
def threat_of(me: Situation, seat: int, trick: Trick, power: int) -> Threat:
    if seat > trick.still_to_play:
        return Threat(0.0, 0.0)
    ruffs = chance_ruffs(me, seat, trick, power)
    ruffed = power >= STEPS and trick.suit != TRUMPS
    if ruffed or is_several_parts(trick):  # nobody tops a throw that stood in its own suit
        return Threat(ruffs, ruffs)
    in_suit = chance_higher(me, seat, trick.suit, trick.shape, power % STEPS)
    return Threat(min(ruffs + in_suit, 1.0), ruffs)


@kernel
def is_several_parts(trick: Trick) -> bool:
    return trick.size != max(2 * longest(trick.shape), 1)


@kernel
def chance_tops_all(partner: Threat, after: Threat, before: Threat) -> float:
    overruffed, in_suit = max(after.ruffs, before.ruffs), partner.beats - partner.ruffs
    # It has the best of the higher plays about as often as any one of the seats still to play.
    contenders = in_suit + (after.beats - after.ruffs) + (before.beats - before.ruffs)
    return partner.ruffs * (1 - overruffed / 2) + (1 - overruffed) * in_suit / max(contenders, 1.0)


@kernel
def chances_after(me: Situation, trick: Trick, play: BitPile) -> tuple[float, float]:
    """That this play takes the trick, and that the observer's team does."""
    return chances_at(me, trick, strength(play, me.order, trick.suit, trick.shape))


@kernel
def chances_at(me: Situation, trick: Trick, power: int) -> tuple[float, float]:
    """The same, for any play of this strength."""
    on_top = power > trick.strength
    power = max(power, trick.strength)
    after, before = threat_of(me, NEXT, trick, power), threat_of(me, PREVIOUS, trick, power)
    holds = (1 - after.beats) * (1 - before.beats) if on_top or trick.winner == PARTNER else 0.0
    rescued = chance_tops_all(threat_of(me, PARTNER, trick, power), after, before)
    return holds if on_top else 0.0, holds + (1 - holds) * rescued
