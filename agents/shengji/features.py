"""What each legal action would do, as a network is told it."""

import numpy as np

from ...envs.kernels.bits import any_set, below, count, first_set, has, highest, lowest
from ...envs.kernels.compiling import kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row
from ...envs.shengji.rules.masks import still_pickable
from ...envs.shengji.rules.order import (
    NO_TRUMP_SUIT,
    SLOTS,
    STEP_OF,
    STEPS,
    SUIT_OF,
    TRUMPS,
    of_suit,
    points,
    slots_above,
    steps_of,
    suit_slots,
)
from ...envs.shengji.rules.piles import EMPTY, BitPile, copies, minus, one, plus, size, within
from ...envs.shengji.rules.runs import CANNOT_WIN, run_tops, strength
from ...envs.shengji.rules.state import BID, BID_TRUMP, BIDDING, END_LEAD, FOLLOWING, LEADING
from ...envs.shengji.rules.throws import beaten_part, is_throw
from .analysis.bids import trumps_if
from .analysis.fills import describe_fills
from .analysis.odds import chances_after, chances_at, rival_trumps
from .analysis.situation import Situation, Trick, read_situation, read_trick, trick_led_by
from .analysis.suits import Suit, read_suit
from .analysis.values import Prices, card_value

VERSION = 1
PERCENT = 100

FEATURES = Layout(
    Field("stops", (), "the action passes, or ends a lead"),
    Field("trumps", (), "own trumps afterwards, or under this bid", 16),
    Field("trump_pairs", (), "pairs among them", 6),
    Field("bid_gain", (), "how many more trumps than under the standing bid", 6, -25),
    Field("no_trump_suit", (), "the bid is of jokers"),
    Field("is_trump", (), "the picked card is a trump"),
    Field("step", (), "its step in its suit", STEPS),
    Field("points", (), "its points, in fives", 2),
    Field("has_twin", (), "the hand has its second copy, unpicked"),
    Field("pairs_up", (), "its first copy is picked"),
    Field("in_tractor", (), "it is in one of the hand's tractors"),
    Field("higher", (), "unseen cards of its suit that beat it", 12),
    Field("highest", (), "there are none"),
    Field("higher_pairs", (), "unseen pairs of its suit that beat it", 8),
    Field("highest_pair", (), "it is paired, and there are none"),
    Field("own_lower", (), "own lower cards of its suit that stay in the hand", 6),
    Field("own_lowest", (), "there are none"),
    Field("own_higher", (), "own higher ones", 6),
    Field("own_highest", (), "there are none"),
    Field("suit_left", (), "own cards of its suit afterwards", 10),
    Field("suit_points", (), "points among them, in fives", 8),
    Field("can_void", (), "the move can still take the whole suit"),
    Field("skipped", (), "own cards that this pick goes past", 12),
    Field("spare", (), "side cards above it, less the picks still needed", 16, -25),
    Field("suit_unseen", (), "unseen cards of its suit", 20),
    Field("unseen_points", (), "points among them, in fives", 10),
    Field("void", (3,), "the chance that each other seat is out of its suit", PERCENT),
    Field("trump_lead", (), "own trumps less the longer opponent's likely number", 8, -36),
    Field("throws", (), "the lead so far has several parts"),
    Field("may_fail", (), "and one of them may be beaten"),
    Field("on_top", (), "the play would be winning the trick"),
    Field("takes", (), "the rough chance that it takes the trick", PERCENT),
    Field("team_takes", (), "that the own team does", PERCENT),
    Field(
        "point_gain",
        (),
        "the trick's points, times that chance less the other team's",
        20,
        -PERCENT,
    ),
    Field("pair_takes", (), "the chance that a lead with both copies takes it", PERCENT),
    Field("worth", (), "what the card is worth keeping, in points", 10),
    Field("higher_points", (), "points among the unseen cards that beat it, in fives", 6),
    Field("ties_lower", (), "no unseen card lies between it and the own next lower one"),
    Field("next_higher", (), "unseen cards that beat the suit's best own card afterwards", 6),
    Field("suit_winners", (), "own cards of its suit afterwards that nobody can top", 4),
    Field("suit_pairs", (), "own pairs of its suit afterwards", 3),
    Field("shorter_suits", (), "side suits in which the hand is shorter, but not void", 3),
    Field("ruffed", (), "the chance that an opponent is out of its suit and has trumps", PERCENT),
    Field("partner_ruffs", (), "the same for the partner", PERCENT),
    Field("unbeatable", (), "it is in a part of the hand that nobody can top in its suit"),
    Field("unbeatable_after", (), "such cards that the move can still pick after it", 4),
    Field("run_from", (), "pairs in the hand's tractor from this card up", 3),
    Field("move_cards", (), "cards in the move afterwards", 6),
    Field(
        "fill_cost", (), "the worth of the cheapest way to end the move, over the best pick's", 8
    ),
    Field("fill_best", (), "no pick allows a cheaper one"),
    Field("fill_points", (), "points in that ending, in fives", 4),
    Field("fill_voids", (), "side suits of which it leaves at most winners", 2),
    Field("fill_breaks", (), "pairs that it breaks", 2),
)


@kernel
def describe(o: Row, actions: np.ndarray, features: np.ndarray) -> None:
    me = read_situation(o)
    for choice in range(len(actions)):
        features[choice].stops = SLOTS <= actions[choice] < BID
    if o.phase[BIDDING]:
        for choice in range(len(actions)):
            describe_bid(o, me, actions[choice], features[choice])
        return
    trick = read_trick(o, me.order) if o.phase[FOLLOWING] else trick_led_by(one(0), me.order)
    theirs = rival_trumps(me)
    suit = read_suit(me, SUIT_OF[me.order, min(actions[0], SLOTS - 1)])
    losing = chances_at(me, trick, CANNOT_WIN) if o.phase[FOLLOWING] else (0.0, 0.0)
    for choice in range(len(actions)):
        action, f = actions[choice], features[choice]
        play = me.picked if action == END_LEAD else plus(me.picked, one(action))
        trumps = of_suit(minus(me.hand, play), me.order, TRUMPS)
        f.trumps, f.trump_pairs = size(trumps), count(trumps.twice)
        f.trump_lead, f.move_cards = size(trumps) - theirs, size(play)
        if action != END_LEAD:
            if SUIT_OF[me.order, action] != suit.number:
                suit = read_suit(me, SUIT_OF[me.order, action])
            describe_card(me, action, f)
            describe_suit(o, me, suit, action, play, f)
            describe_rest_of_suit(me, suit, action, play, f)
        if o.phase[LEADING] and play.once:
            describe_lead(me, play, f)
        elif o.phase[FOLLOWING]:
            # Half a pair that must be whole is judged as the pair.
            whole = plus(play, one(action)) if f.has_twin and o.to_pick > 1 else play
            power = strength(whole, me.order, trick.suit, trick.shape)
            chances = chances_at(me, trick, power) if power > trick.strength else losing
            describe_play(me, trick, whole, power > trick.strength, chances, f)
    if not o.phase[LEADING]:
        describe_fills(o, me, trick, actions, features)


@kernel
def describe_bid(o: Row, me: Situation, action: int, f: Row) -> None:
    standing = first_set(o.trump) if any_set(o.trump) else NO_TRUMP_SUIT
    trump = BID_TRUMP[action - BID] if action >= BID else standing
    trumps = trumps_if(me.hand, trump)
    f.trumps, f.trump_pairs = size(trumps), count(trumps.twice)
    f.bid_gain = size(trumps) - size(trumps_if(me.hand, standing))
    f.no_trump_suit = action >= BID and trump == NO_TRUMP_SUIT


@kernel
def describe_card(me: Situation, slot: int, f: Row) -> None:
    suit, step = SUIT_OF[me.order, slot], STEP_OF[me.order, slot]
    f.is_trump, f.step, f.points = suit == TRUMPS, step, points(one(slot), me.level) // 5
    f.has_twin, f.pairs_up = copies(minus(me.hand, me.picked), slot) == 2, has(me.picked.once, slot)
    paired = has(me.hand.twice, slot)
    tractor_tops = run_tops(of_suit(me.hand, me.order, suit).twice, me.order, 2)
    f.in_tractor = paired and has(tractor_tops | tractor_tops >> 1, step)
    higher = within(me.unseen, slots_above(me.order, slot))
    f.higher, f.highest = size(higher), higher.once == 0
    f.higher_pairs, f.highest_pair = count(higher.twice), paired and higher.twice == 0
    f.worth = card_value(me, slot, Prices(0, 0)) // 10
    f.higher_points = points(higher, me.level) // 5
    if paired:
        f.run_from = lowest(~(steps_of(of_suit(me.hand, me.order, suit).twice, me.order) >> step))


@kernel
def describe_suit(o: Row, me: Situation, suit: Suit, slot: int, play: BitPile, f: Row) -> None:
    left, unseen = minus(suit.own, play), suit.unseen
    f.own_lower = size(within(left, below(slot)))
    f.own_higher = size(within(left, slots_above(me.order, slot)))
    f.own_lowest, f.own_highest = f.own_lower == 0, f.own_higher == 0
    f.suit_left, f.suit_points = size(left), points(left, me.level) // 5
    f.can_void = f.own_lowest and size(left) < max(o.to_pick, 1)
    f.suit_unseen, f.unseen_points = size(unseen), points(unseen, me.level) // 5
    for other in range(3):
        f.void[other] = PERCENT * suit.void[other]
    if o.to_pick > 1 or me.picked.once:
        f.skipped = size(within(still_pickable(me.hand, me.picked), below(slot)))
        side_above = within(still_pickable(me.hand, play), ~suit_slots(me.order, TRUMPS))
        f.spare = size(side_above) - o.to_pick


@kernel
def describe_rest_of_suit(me: Situation, suit: Suit, slot: int, play: BitPile, f: Row) -> None:
    left = minus(suit.own, play)
    if left.once & below(slot):
        between = slots_above(me.order, highest(left.once & below(slot))) & below(slot)
        f.ties_lower = suit.unseen.once & between == 0
    if left.once:
        f.next_higher = size(within(suit.unseen, slots_above(me.order, highest(left.once))))
    f.suit_winners, f.suit_pairs = size(minus(suit.winners, play)), count(left.twice)
    f.unbeatable = has(suit.winners.once, slot)
    f.unbeatable_after = size(still_pickable(suit.winners, play))
    f.shorter_suits = suit.shorter
    f.ruffed, f.partner_ruffs = PERCENT * suit.ruffed, PERCENT * suit.partner_ruffs


@kernel
def describe_lead(me: Situation, lead: BitPile, f: Row) -> None:
    # The first card of a second pair is on its way to a tractor, not to a throw.
    paired = plus(lead, one(highest(lead.once))) if f.has_twin else lead
    meant = paired if size(lead) > 1 else lead
    f.throws = is_throw(meant, me.order)
    beaten = beaten_part(meant, me.order, me.may_hold) if f.throws else EMPTY
    f.may_fail = beaten.once != 0
    led = beaten if f.may_fail else meant
    trick = trick_led_by(led, me.order)
    power = strength(led, me.order, trick.suit, trick.shape)
    describe_play(me, trick, led, power > trick.strength, chances_at(me, trick, power), f)
    if f.has_twin:
        f.pair_takes = PERCENT * chances_after(me, trick_led_by(paired, me.order), paired)[0]


@kernel
def describe_play(
    me: Situation, trick: Trick, play: BitPile, on_top: bool, chances: tuple[float, float], f: Row
) -> None:
    f.on_top, (mine, ours) = on_top, chances
    f.takes, f.team_takes = PERCENT * mine, PERCENT * ours
    f.point_gain = (2 * ours - 1) * min(trick.points + points(play, me.level), PERCENT)
