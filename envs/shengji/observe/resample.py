"""Drawing again the cards that one seat has not seen.

The unseen cards are dealt at random. Then pairs of them are swapped, a Metropolis walk on the
number of ways in which the deal contradicts what has happened, until it contradicts nothing.
Last, `redeal` finds an order in which those cards may have been dealt.
"""

import numpy as np

from ...kernels.bits import count, highest, lowest
from ...kernels.chance import draw, fork, shuffled
from ...kernels.compiling import kernel, lookup
from ...kernels.row import Row
from ..rules.duties import plain_cards
from ..rules.order import POINT_SLOTS, SLOTS_FROM, STEP_OF, STEPS, of_suit, points, suit_of_pile
from ..rules.piles import EMPTY, BitPile, add, load, minus, one, plus, size, store, within
from ..rules.runs import best_fit, longest, shape_of
from ..rules.state import FOLLOWING, LEADING, SEATS, hand_of, others_of
from ..rules.throws import Others, beaten_part, is_throw
from .deal_order import redeal
from .observation import known_kitty, unseen_by

KITTY = SEATS
"""The kitty's place among the piles, after the four hands. It takes the undrawn cards too."""
UPHILL_ODDS = lookup([1, 50, 2500])
"""By the contradictions that it adds: a swap is kept one time in this many."""
MIXING_SWAPS = 4
"""For each card, after the first consistent deal: that one leans towards the repairs."""


@kernel
def resample(s: Row, seat: int, key: int) -> None:
    piles, cards, holders = deal_unseen(s, seat, fork(key, 0))
    tricks, played_since = revealing_tricks(s)
    faults = contradictions(s, piles, tricks, played_since)
    mixing, swap = MIXING_SWAPS * len(cards) if faults else 0, 0
    while faults or mixing:
        swap += 1
        chance = fork(key, swap)
        a, b = draw(chance, 0, len(cards)), draw(chance, 1, len(cards))
        mixing -= faults == 0
        if holders[a] != holders[b]:
            exchange(piles, cards, holders, a, b)
            after = contradictions(s, piles, tricks, played_since)
            odds = UPHILL_ODDS[min(max(after - faults, 0), 2)]
            if after <= faults or (faults and draw(chance, 2, odds) == 0):
                faults = after
            else:
                exchange(piles, cards, holders, a, b)
    take_up(s, seat, piles, key)


@kernel
def take_up(s: Row, seat: int, piles: np.ndarray, key: int) -> None:
    """Put the five piles into the row."""
    for other in range(SEATS):
        store(s.hands[other], load(piles[other]))
    store(s.kitty, load(piles[KITTY]))
    if s.phase >= LEADING:
        s.points_buried = points(load(s.kitty), s.level)
    if seat != s.seat:
        store(s.picked, EMPTY)
    redeal(s, seat, fork(key, -1))
    s.bid_chances = 0  # it would tell that another seat could have bid


@kernel
def deal_unseen(s: Row, seat: int, key: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The five piles, and each unseen card's slot and pile."""
    unseen = unseen_by(s, seat)
    piles = np.zeros((SEATS + 1, 2), np.int64)
    store(piles[seat], hand_of(s, seat))
    store(piles[KITTY], known_kitty(s, seat))
    cards, holders = np.empty(size(unseen), np.int64), np.empty(size(unseen), np.int64)
    holder = 0
    for place in shuffled(key, len(cards)):
        slot = lowest(unseen.once)
        cards[place], unseen = slot, minus(unseen, one(slot))
    for place in range(len(cards)):
        while holder < KITTY and size(load(piles[holder])) == size(hand_of(s, holder)):
            holder += 1
        holders[place] = holder
        add(piles[holder], one(cards[place]))
    return piles, cards, holders


@kernel
def exchange(piles: np.ndarray, cards: np.ndarray, holders: np.ndarray, a: int, b: int) -> None:
    for given, taken in ((a, b), (b, a)):
        pile = piles[holders[given]]
        store(pile, plus(minus(load(pile), one(cards[given])), one(cards[taken])))
    cards[a], cards[b] = cards[b], cards[a]


@kernel
def revealing_tricks(s: Row) -> tuple[np.ndarray, np.ndarray]:
    """The tricks that show more than bounds on hands can say, and all plays from each trick on."""
    begun = s.tricks + (s.phase == FOLLOWING)
    played_since = np.zeros((begun + 1, SEATS, 2), np.int64)
    tricks, found = np.empty(begun, np.int64), 0
    for trick in range(begun - 1, -1, -1):
        if count(load(s.tried[trick]).once) > 1:  # a tractor or a throw
            tricks[found], found = trick, found + 1
        for seat in range(SEATS):
            later = load(played_since[trick + 1, seat])
            store(played_since[trick, seat], plus(later, load(s.plays[trick, seat])))
    return tricks[:found], played_since


@kernel
def contradictions(s: Row, piles: np.ndarray, tricks: np.ndarray, played_since: np.ndarray) -> int:
    """In how many ways these hands and this kitty disagree with what has been seen."""
    faults, kitty = 0, load(piles[KITTY])
    buried = s.phase >= LEADING
    for seat in range(SEATS):
        hand = load(piles[seat])
        dealt = plus(hand, kitty) if buried and seat == s.banker else hand
        faults += size(minus(hand, load(s.most[seat]))) + size(minus(load(s.shown[seat]), dealt))
    if buried and not s.rules.bury_points:
        kept = plus(load(piles[s.banker]), load(played_since[0, s.banker]))
        point_cards = size(within(kitty, POINT_SLOTS[s.level]))
        faults += min(point_cards, size(plain_cards(kept, s.order, s.level)))
    if len(tricks):
        hands = np.empty((SEATS, 2), np.int64)
        for trick in tricks:
            for seat in range(SEATS):
                store(hands[seat], plus(load(piles[seat]), load(played_since[trick, seat])))
            faults += wrong_follows(s, trick, hands) + wrong_throw(s, trick, hands)
    return faults


@kernel
def wrong_follows(s: Row, trick: int, hands: np.ndarray) -> int:
    """How many of these hands would have had to fit the lead better than their play did."""
    led = load(s.plays[trick, s.leaders[trick]])
    suit, shape = suit_of_pile(led, s.order), shape_of(led.twice, s.order)
    faults = 0
    for seat in range(SEATS):
        play = load(s.plays[trick, seat])
        if longest(shape) > 1 and play.once:
            owed = best_fit(of_suit(load(hands[seat]), s.order, suit).twice, s.order, shape)
            faults += owed != best_fit(of_suit(play, s.order, suit).twice, s.order, shape)
    return faults


@kernel
def wrong_throw(s: Row, trick: int, hands: np.ndarray) -> int:
    """0 if a throw would have ended as it did with these hands; otherwise how far off they are."""
    leader = s.leaders[trick]
    tried, led = load(s.tried[trick]), load(s.plays[trick, leader])
    if not is_throw(tried, s.order):
        return 0
    others, faults = others_of(hands, leader), size(minus(tried, load(hands[leader])))
    if beaten_part(tried, s.order, others) == (EMPTY if led == tried else led):
        return faults
    failed_on_run = led != tried and led.twice != 0
    return faults + 1 + (cards_short_of_beating(led, s.order, others) if failed_on_run else 0)


@kernel
def cards_short_of_beating(run: BitPile, order: int, others: Others) -> int:
    """Guides the walk: chance alone would seldom put a long tractor into one hand."""
    suit, length = suit_of_pile(run, order), count(run.twice)
    fewest = 2 * length
    for hand in others:
        for top in range(STEP_OF[order, highest(run.once)] + 1, STEPS):
            short = 0
            for step in range(top - length + 1, top + 1):
                held = within(
                    hand, SLOTS_FROM[order, suit, step] & ~SLOTS_FROM[order, suit, step + 1]
                )
                short += (held.once == 0) + (held.twice == 0)
            fewest = min(fewest, short)
    return fewest
