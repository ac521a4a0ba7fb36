"""Which obligation a refused move breaks. The kernels have already decided that it breaks one."""

from collections import Counter
from collections.abc import Sequence

from ...kernels.row import Row
from ...messages import CardNames, join, message, plural
from ...text.cards import with_note
from ..rules.bidding import bids_open
from ..rules.duties import bankers_duties, followers_duty
from ..rules.order import RANK_NAMES, SLOTS, SUIT_OF, TRUMPS, of_suit
from ..rules.piles import BitPile, doubled, load, one, size
from ..rules.runs import after_longest, longest, next_fitting
from ..rules.state import BID, BID_CARDS, BID_STRENGTH, BIDDING, BURYING, END_LEAD, LEADING, hand_of
from .card_names import named, slots_in, so_many_cards, suit_word

MOST_EXAMPLES = 3


def expected(s: Row) -> str:
    if s.phase == BIDDING:
        return message(
            "bidding is on: say 'pass', or show a bid, as in 'bid {card}'",
            card=CardNames([RANK_NAMES[s.level] + "H"]),
        )
    if s.phase == BURYING:
        return message("the banker must bury {count} cards", count=s.move_size)
    if s.phase == LEADING:
        return message("the leader must play cards")
    return message("the lead must be followed with {cards}", cards=so_many_cards(s.move_size))


def what_bids_are(s: Row) -> str:
    jokers = message("any two jokers") if s.rules.mixed_jokers else message("two identical jokers")
    return message(
        "a bid is one {level}, two identical ones, or {jokers}",
        level=CardNames([RANK_NAMES[s.level]]),
        jokers=jokers,
    )


def short_of(s: Row, absent: BitPile) -> str:
    return message("the hand is short of {cards}", cards=named(s, absent))


def explain(s: Row, actions: Sequence[int]) -> str:
    if s.phase == BIDDING:
        return _explain_bid(s, actions[0] - BID) if actions[0] >= BID else expected(s)
    picks = [action for action in actions if action < SLOTS]
    if not picks or actions[-1] > END_LEAD or (actions[-1] == END_LEAD and s.phase != LEADING):
        return expected(s)
    hand = hand_of(s, s.seat)
    if absent := Counter(picks) - Counter(slots_in(hand)):
        return short_of(s, one(min(absent)))
    if picks != sorted(picks):
        return message("the cards of a move are picked in rising order of their actions")
    if s.phase == LEADING:
        if len({SUIT_OF[s.order, slot] for slot in picks}) > 1:
            return message("a lead is all of one suit, and the trumps are one suit")
        return with_note(
            message("in these rules a lead is a single, a pair or a tractor"),
            message("as it is without the option throws"),
        )
    return _explain_burial(s, picks) if s.phase == BURYING else _explain_follow(s, hand, picks)


def _explain_bid(s: Row, bid: int) -> str:
    cards = load(BID_CARDS[bid])
    if BID_STRENGTH[s.rules.mixed_jokers, bid] == 0:
        return what_bids_are(s)
    if Counter(slots_in(cards)) - Counter(slots_in(hand_of(s, s.seat))):
        return message("the hand does not hold {cards}", cards=named(s, cards))
    standing = named(s, load(BID_CARDS[s.bid]))
    if s.bidder == s.seat and bids_open(s):
        return message(
            "the seat whose bid stands may only reinforce it, with a second {card}", card=standing
        )
    if s.bidder == s.seat:
        return message("a seat may not overturn its own {cards}", cards=standing)
    return message("a bid must be stronger than the standing {cards}", cards=standing)


def _too_few_left(s: Row, pool: BitPile, picks: Sequence[int]) -> str | None:
    later = [slot for slot in slots_in(pool) if slot >= picks[-1]]
    if len(later) - picks.count(picks[-1]) >= s.move_size - len(picks):
        return None
    return message(
        "cards are picked in rising order, and too few are left above it to make {count}",
        count=s.move_size,
    )


def _explain_burial(s: Row, picks: Sequence[int]) -> str:
    usual, with_points = bankers_duties(s)
    pool = usual.pool if set(picks) <= set(slots_in(usual.pool)) else with_points.pool
    return _too_few_left(s, pool, picks) or message(
        "a 5, 10 or K may be buried only together with every card that is neither a trump nor "
        "a point card ({cards})",
        cards=named(s, with_points.core),
    )


def _explain_follow(s: Row, hand: BitPile, picks: Sequence[int]) -> str:
    followers, suit = of_suit(hand, s.order, s.led_suit), suit_word(s, s.led_suit)
    core, pool, fit = followers_duty(s)
    if size(followers) < s.move_size:
        duties = []
        if followers.once:
            duties.append(
                message(
                    "all the {suit} in the hand must be played ({cards})",
                    suit=suit,
                    cards=named(s, followers),
                )
            )
        if (core, pool) != (followers, hand):
            trumps = named(s, of_suit(hand, s.order, TRUMPS))
            duties.append(
                message(
                    "a seat that runs out of {suit} must play trumps first ({cards})",
                    suit=suit,
                    cards=trumps,
                )
            )
        return _too_few_left(s, hand, picks) or join(message(", and "), duties)
    if not set(picks) <= set(slots_in(followers)):
        return message(
            "{suit} were led, and must be followed ({cards})", suit=suit, cards=named(s, followers)
        )
    if too_few := _too_few_left(s, followers, picks):
        return too_few
    return message(
        "the play must include {runs} of {suit}: {examples}",
        runs=_describe_fit(fit),
        suit=suit,
        examples=join(message(", or "), _examples(s, followers.twice, fit)),
    )


def _describe_fit(fit: int) -> str:
    tractors, pairs = [], 0
    while fit:
        if longest(fit) == 1:
            pairs += 1
        else:
            tractors.append(message("a tractor of {count} pairs", count=longest(fit)))
        fit = after_longest(fit)
    lone = [] if pairs == 0 else [plural("a pair", "{count} pairs", pairs)]
    return join(message(" and "), tractors + lone)


def _examples(s: Row, pairs: int, fit: int) -> list[str]:
    found, runs = [], pairs + 1
    while runs := next_fitting(runs, pairs, s.order, fit):
        if len(found) == MOST_EXAMPLES:
            return [*found, message("others")]
        found.append(named(s, doubled(runs)))
    return found
