"""Which obligation a refused move breaks. The kernels have already decided that it breaks one."""

from collections import Counter
from collections.abc import Sequence

from ..kernels.row import Row
from .masks import plain_cards, when_short
from .naming import slots_in, suit_word, write_cards
from .order import POINT_SLOTS, RANK_NAMES, SLOTS, SUIT_OF, TRUMPS, of_suit
from .piles import Pile, doubled, load, one, size, within
from .runs import after_longest, best_fit, longest, next_fitting
from .state import (
    BID,
    BID_CARDS,
    BID_STRENGTH,
    BIDDING,
    BURYING,
    END_LEAD,
    LEADING,
    hand_of,
)

MOST_EXAMPLES = 3


def expected(s: Row) -> str:
    if s.phase == BIDDING:
        return f"bidding is on: say 'pass', or show a bid, as in 'bid {RANK_NAMES[s.level]}H'"
    if s.phase == BURYING:
        return f"the banker must 'bury' {s.move_size} cards"
    if s.phase == LEADING:
        return "the leader must play cards"
    return f"the lead must be followed with {_cards(s.move_size)}"


def what_bids_are(s: Row) -> str:
    jokers = "any two jokers" if s.rules.mixed_jokers else "two identical jokers"
    return f"a bid is one {RANK_NAMES[s.level]}, two identical ones, or {jokers}"


def explain(s: Row, actions: Sequence[int]) -> str:
    if s.phase == BIDDING:
        return _explain_bid(s, actions[0] - BID) if actions[0] >= BID else expected(s)
    picks = [action for action in actions if action < SLOTS]
    if not picks or actions[-1] > END_LEAD or (actions[-1] == END_LEAD and s.phase != LEADING):
        return expected(s)
    hand = hand_of(s, s.seat)
    if absent := Counter(picks) - Counter(slots_in(hand)):
        return f"the hand is short of {write_cards(s, one(min(absent)))}"
    if picks != sorted(picks):
        return "the cards of a move are picked in rising order of their actions"
    if s.phase == LEADING:
        if len({SUIT_OF[s.order, slot] for slot in picks}) > 1:
            return "a lead is all of one suit, and the trumps are one suit"
        return "without the option throws, a lead is a single, a pair or a tractor"
    return (
        _explain_burial(s, hand, picks) if s.phase == BURYING else _explain_follow(s, hand, picks)
    )


def _explain_bid(s: Row, bid: int) -> str:
    cards = load(BID_CARDS[bid])
    if BID_STRENGTH[s.rules.mixed_jokers, bid] == 0:
        return what_bids_are(s)
    if Counter(slots_in(cards)) - Counter(slots_in(hand_of(s, s.seat))):
        return f"the hand does not hold {write_cards(s, cards)}"
    return f"a bid must be stronger than the standing {write_cards(s, load(BID_CARDS[s.bid]))}"


def _too_few_left(s: Row, pool: Pile, picks: Sequence[int]) -> str | None:
    later = [slot for slot in slots_in(pool) if slot >= picks[-1]]
    if len(later) - picks.count(picks[-1]) >= s.move_size - len(picks):
        return None
    return f"cards are picked in rising order, and too few are left above it to make {s.move_size}"


def _explain_burial(s: Row, hand: Pile, picks: Sequence[int]) -> str:
    plain = plain_cards(hand, s.order, s.level)
    no_points = within(hand, ~POINT_SLOTS[s.level])
    pool = no_points if set(picks) <= set(slots_in(no_points)) and not s.rules.bury_points else hand
    return _too_few_left(s, pool, picks) or (
        "a 5, 10 or K may be buried only together with every card that is neither a trump nor "
        f"a point card ({write_cards(s, plain)})"
    )


def _explain_follow(s: Row, hand: Pile, picks: Sequence[int]) -> str:
    followers, suit = of_suit(hand, s.order, s.led_suit), suit_word(s, s.led_suit)
    if size(followers) < s.move_size:
        core, pool = when_short(hand, s.order, s.led_suit, s.move_size, s.rules.must_trump)
        duties = []
        if followers.once:
            duties.append(
                f"all the {suit} in the hand must be played ({write_cards(s, followers)})"
            )
        if (core, pool) != (followers, hand):
            trumps = write_cards(s, of_suit(hand, s.order, TRUMPS))
            duties.append(f"a seat that runs out of {suit} must play trumps first ({trumps})")
        return _too_few_left(s, hand, picks) or ", and ".join(duties)
    if not set(picks) <= set(slots_in(followers)):
        return f"{suit} were led, and must be followed ({write_cards(s, followers)})"
    fit = best_fit(followers.twice, s.order, s.led_shape)
    if too_few := _too_few_left(s, followers, picks):
        return too_few
    examples = _examples(s, followers.twice, fit)
    return f"the play must include {_describe_fit(fit)} of {suit}: {examples}"


def _describe_fit(fit: int) -> str:
    tractors, pairs = [], 0
    while fit:
        if longest(fit) == 1:
            pairs += 1
        else:
            tractors.append(f"a tractor of {longest(fit)} pairs")
        fit = after_longest(fit)
    lone = [] if pairs == 0 else ["a pair" if pairs == 1 else f"{pairs} pairs"]
    return " and ".join(tractors + lone)


def _examples(s: Row, pairs: int, fit: int) -> str:
    found, runs = [], pairs + 1
    while runs := next_fitting(runs, pairs, s.order, fit):
        if len(found) == MOST_EXAMPLES:
            return ", or ".join([*found, "others"])
        found.append(write_cards(s, doubled(runs)))
    return ", or ".join(found)


def _cards(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"
