"""Actions gather into a whole move, which is then counted, noted in the deductions, and made."""

from ...kernels.compiling import kernel
from ...kernels.row import Row, count_legal
from . import bidding, dealing, deductions, tricks
from .piles import EMPTY, BitPile, load, one, plus, size, store
from .state import BID, BIDDING, BURYING, END_LEAD, LEADING, NO_BID, PASS
from .throws import is_throw


@kernel
def start(s: Row) -> None:
    dealing.hand_out(s)
    deductions.know_nothing(s)


@kernel
def apply(s: Row, action: int) -> None:
    if s.phase == BIDDING:
        bid_or_pass(s, NO_BID if action == PASS else action - BID)
        return
    picked = picked_with(s, action)
    if not completes_move(s, action):
        store(s.picked, picked)
        return
    store(s.picked, EMPTY)
    if s.phase == BURYING:
        tricks.bury(s, picked)
    elif s.phase == LEADING:
        lead(s, picked, tricks.what_is_led(s, picked))
    else:
        follow(s, picked)


@kernel
def picked_with(s: Row, action: int) -> BitPile:
    """The cards picked for the move, once this action is taken."""
    return load(s.picked) if action == END_LEAD else plus(load(s.picked), one(action))


@kernel
def completes_move(s: Row, action: int) -> bool:
    if s.phase == LEADING:
        return action == END_LEAD
    return size(load(s.picked)) + 1 == s.move_size


@kernel
def bid_or_pass(s: Row, bid: int) -> None:
    s.bid_chances += count_legal(s) > 1
    deductions.note_bid(s, bid)
    bidding.take_turn(s, bid)
    if s.phase == BURYING:
        deductions.note_trumps(s)


@kernel
def lead(s: Row, tried: BitPile, led: BitPile) -> None:
    s.throws += is_throw(tried, s.order)
    s.failed_throws += led != tried
    deductions.note_lead(s, tried, led)
    tricks.lead(s, tried, led)


@kernel
def follow(s: Row, cards: BitPile) -> None:
    deductions.note_follow(s, cards)
    tricks.play(s, cards)
