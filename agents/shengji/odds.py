"""Rough chances from counting cards, taking the unseen ones to lie independently."""

from ...envs.kernels.bits import count
from ...envs.kernels.compiling import kernel
from ...envs.shengji.order import SLOTS_FROM, STEPS, TRUMPS, of_suit
from ...envs.shengji.piles import Pile, size, within
from ...envs.shengji.runs import longest, run_tops, strength, total
from .reading import PARTNER, Trick, View


@kernel
def suit_of_seat(v: View, seat: int, suit: int) -> Pile:
    return of_suit(v.may_hold[seat - 1], v.order, suit)


@kernel
def share(v: View, seat: int, suit: int) -> float:
    """The chance that one unseen card of the suit is with this seat."""
    if suit_of_seat(v, seat, suit).once == 0:
        return 0.0
    places = size(v.unseen)
    for other in range(1, 4):
        if suit_of_seat(v, other, suit).once == 0:
            places -= v.cards_left[other - 1]
    return min(v.cards_left[seat - 1] / max(places, 1), 1.0)


@kernel
def expected_length(v: View, seat: int, suit: int) -> float:
    return share(v, seat, suit) * size(suit_of_seat(v, seat, suit))


@kernel
def chance_void(v: View, seat: int, suit: int) -> float:
    return (1 - share(v, seat, suit)) ** size(suit_of_seat(v, seat, suit))


@kernel
def chance_higher(v: View, seat: int, suit: int, shape: int, top: int) -> float:
    """That the seat holds the shape in this suit, ending above step `top`."""
    cards, each = suit_of_seat(v, seat, suit), share(v, seat, suit)
    if shape == 0:
        return 1 - (1 - each) ** size(within(cards, SLOTS_FROM[v.order, suit, top + 1]))
    runs = count(run_tops(cards.twice, v.order, longest(shape)) >> (top + 1))
    any_pair = 1 - (1 - each**2) ** count(cards.twice)
    longest_held = 1 - (1 - each ** (2 * longest(shape))) ** runs
    return longest_held * any_pair ** (total(shape) - longest(shape))


@kernel
def chance_ruffs(v: View, seat: int, trick: Trick, power: int) -> float:
    """That the seat is out of the led suit and has trumps to beat a play of this strength."""
    if trick.suit == TRUMPS or size(suit_of_seat(v, seat, TRUMPS)) < trick.size:
        return 0.0
    top = max(power - STEPS, -1)
    return chance_void(v, seat, trick.suit) * chance_higher(v, seat, TRUMPS, trick.shape, top)


@kernel
def chance_beats(v: View, seat: int, trick: Trick, power: int) -> float:
    ruffs = chance_ruffs(v, seat, trick, power)
    ruffed = power >= STEPS and trick.suit != TRUMPS
    if ruffed or is_several_parts(trick):  # nobody tops a throw that stood in its own suit
        return ruffs
    return min(ruffs + chance_higher(v, seat, trick.suit, trick.shape, power % STEPS), 1.0)


@kernel
def is_several_parts(trick: Trick) -> bool:
    return trick.size != max(2 * longest(trick.shape), 1)


@kernel
def chance_partner_tops_all(v: View, trick: Trick, power: int) -> float:
    overruffed = 0.0
    for seat in range(1, trick.still_to_play + 1, 2):
        overruffed = max(overruffed, chance_ruffs(v, seat, trick, power))
    ruffs = chance_ruffs(v, PARTNER, trick, power)
    in_suit = chance_beats(v, PARTNER, trick, power) - ruffs
    # It has the best of the higher plays about as often as any one of the seats still to play.
    contenders = in_suit
    for seat in range(1, trick.still_to_play + 1, 2):
        contenders += chance_beats(v, seat, trick, power) - chance_ruffs(v, seat, trick, power)
    return ruffs * (1 - overruffed / 2) + (1 - overruffed) * in_suit / max(contenders, 1.0)


@kernel
def chances_after(v: View, trick: Trick, play: Pile) -> tuple[float, float]:
    """That this play takes the trick, and that the observer's team does."""
    power = strength(play, v.order, trick.suit, trick.shape)
    on_top = power > trick.strength
    power = max(power, trick.strength)
    holds = 1.0 if on_top or trick.winner == PARTNER else 0.0
    for seat in range(1, trick.still_to_play + 1, 2):
        holds *= 1 - chance_beats(v, seat, trick, power)
    rescued = chance_partner_tops_all(v, trick, power) if trick.still_to_play >= PARTNER else 0.0
    return holds if on_top else 0.0, holds + (1 - holds) * rescued
