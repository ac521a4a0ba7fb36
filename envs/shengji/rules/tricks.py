"""The rules of burying and of tricks, for whole moves that are known to be legal."""

from ...kernels.compiling import kernel
from ...kernels.row import NOBODY, Row
from .order import points, suit_of_pile
from .piles import BitPile, add, minus, size, store
from .runs import CANNOT_WIN, shape_of, strength
from .scoring import score_deal
from .state import FOLLOWING, LEADING, SEATS, hand_of, others_of, same_team
from .throws import beaten_part, is_throw


@kernel
def bury(s: Row, cards: BitPile) -> None:
    """Rule "Burying": the cards become the kitty, and the banker leads."""
    store(s.hands[s.seat], minus(hand_of(s, s.seat), cards))
    store(s.kitty, cards)
    s.points_buried = points(cards, s.level)
    begin_trick(s)


@kernel
def begin_trick(s: Row) -> None:
    """Rule "Leading": the seat to move is the leader."""
    s.phase, s.leaders[s.tricks] = LEADING, s.seat
    s.winner, s.winning_strength = NOBODY, CANNOT_WIN
    s.move_size = s.trick_points = 0


@kernel
def what_is_led(s: Row, tried: BitPile) -> BitPile:
    """Rule "Throws": all that was tried, unless it is a throw that fails."""
    if not is_throw(tried, s.order):
        return tried
    part = beaten_part(tried, s.order, others_of(s.hands, s.seat))
    return part if part.once else tried


@kernel
def lead(s: Row, tried: BitPile, led: BitPile) -> None:
    """Rule "Leading": the lead sets the trick's suit, runs and size."""
    if led != tried:
        pay_fine(s)
    store(s.tried[s.tricks], tried)
    s.phase, s.move_size = FOLLOWING, size(led)
    s.led_suit, s.led_shape = suit_of_pile(led, s.order), shape_of(led.twice, s.order)
    play(s, led)


@kernel
def pay_fine(s: Row) -> None:
    """Rule "Throws": a failure costs the thrower's team `throw_fine`, at once."""
    s.attacker_points += s.rules.throw_fine * (1 if same_team(s.seat, s.banker) else -1)


@kernel
def play(s: Row, cards: BitPile) -> None:
    """Rule "Winning": a play is on top if it is stronger than every earlier one."""
    store(s.hands[s.seat], minus(hand_of(s, s.seat), cards))
    store(s.plays[s.tricks, s.seat], cards)
    add(s.gone, cards)
    s.trick_points += points(cards, s.level)
    power = strength(cards, s.order, s.led_suit, s.led_shape)
    if power > s.winning_strength:
        s.winner, s.winning_strength = s.seat, power
    if (s.seat + 1) % SEATS == s.leaders[s.tricks]:
        end_trick(s)
    else:
        s.seat = (s.seat + 1) % SEATS


@kernel
def end_trick(s: Row) -> None:
    """Rule "Winning": the winner's team takes the points, and the winner leads."""
    if not same_team(s.winner, s.banker):
        s.attacker_points += s.trick_points
    if hand_of(s, s.seat).once == 0:
        score_deal(s)
    else:
        s.tricks, s.seat = s.tricks + 1, s.winner
        begin_trick(s)
