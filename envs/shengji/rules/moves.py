"""From actions to whole moves, each of which goes to its rule, the deductions and the counts."""

from ...kernels.compiling import kernel
from ...kernels.row import Row
from ..observe import statistics
from . import bidding, dealing, deductions, tricks
from .piles import EMPTY, Pile, load, one, plus, size, store
from .state import BID, BIDDING, BURYING, END_LEAD, LEADING, NO_BID, PASS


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
def picked_with(s: Row, action: int) -> Pile:
    return load(s.picked) if action == END_LEAD else plus(load(s.picked), one(action))


@kernel
def completes_move(s: Row, action: int) -> bool:
    if s.phase == LEADING:
        return action == END_LEAD
    return size(load(s.picked)) + 1 == s.move_size


@kernel
def bid_or_pass(s: Row, bid: int) -> None:
    statistics.count_bidding_turn(s)
    deductions.note_bid(s, bid)
    bidding.take_turn(s, bid)
    if s.phase == BURYING:
        deductions.note_trumps(s)


@kernel
def lead(s: Row, tried: Pile, led: Pile) -> None:
    statistics.count_lead(s, tried, led)
    deductions.note_lead(s, tried, led)
    tricks.lead(s, tried, led)


@kernel
def follow(s: Row, cards: Pile) -> None:
    deductions.note_follow(s, cards)
    tricks.play(s, cards)
