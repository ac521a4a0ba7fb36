"""The heuristic's leads and follows: the play with the best expected gain, in tenths of a point."""

from typing import NamedTuple

from ....envs.kernels.bits import lowest, without_lowest
from ....envs.kernels.compiling import kernel
from ....envs.kernels.row import Row
from ....envs.shengji.rules.order import SUITS, TRUMPS, of_suit, points, slots_above
from ....envs.shengji.rules.piles import EMPTY, BitPile, doubled, one, plus, size
from ....envs.shengji.rules.runs import (
    after_longest,
    holds,
    longest,
    longest_run,
    run_ending,
    run_tops,
)
from ....envs.shengji.rules.throws import beaten_part, is_throw, run_is_beaten
from .odds import chances_after, rival_trumps
from .situation import SELF, Situation, Trick, read_duty, trick_led_by
from .values import Prices, cheapest_runs, filled, pile_value

POINT = 10
THE_LEAD = 20  # for winning a trick as a follower
LEAD_PER_WINNER = 10  # and for each side winner that could then be cashed
KEEP_THE_LEAD = 40
PARTNER_LEADS = 20
LEAD_STAKE = 45  # what the others are likely to add for each card led
# Tenths of their value that cards lose by being led. Side winners would only fade if kept.
SIDE_SPENT = 2
TRUMPS_SPENT = 11
DRAWING = 10  # for each trump more than the longer opponent has
THROWING = 20
SHORTENING = 11  # against a side lead, for each card of the suit that stays
LIKELY_KITTY = 3  # points, for a seat that has not seen it
KITTY_GUARD = 10
ENDGAME = 8  # cards


class Candidate(NamedTuple):
    play: BitPile
    gain: float


NO_CANDIDATE = Candidate(EMPTY, -1e9)


@kernel
def better(best: Candidate, play: BitPile, gain: float) -> Candidate:
    return Candidate(play, gain) if gain > best.gain else best


@kernel
def last_trick_stake(o: Row, me: Situation) -> int:
    """What the best trump is worth keeping for, near the end, when the kitty may be rich."""
    buried = 5 * o.kitty_points if o.banker[SELF] else LIKELY_KITTY * o.bury_points
    return KITTY_GUARD * buried if size(me.hand) <= ENDGAME else 0


@kernel
def unbeatable_parts(me: Situation, suit: int) -> BitPile:
    """The cards of a suit that no other seat can top in it."""
    cards = of_suit(me.hand, me.order, suit)
    held = me.may_hold[0].once | me.may_hold[1].once | me.may_hold[2].once
    parts, pairs, singles = EMPTY, cards.twice, cards.once & ~cards.twice
    while pairs:
        run = longest_run(pairs, me.order)
        if not run_is_beaten(run, me.order, me.may_hold):
            parts = plus(parts, doubled(run))
        pairs &= ~run
    while singles:
        if held & slots_above(me.order, lowest(singles)) == 0:
            parts = plus(parts, one(lowest(singles)))
        singles = without_lowest(singles)
    return parts


@kernel
def lead_gain(me: Situation, lead: BitPile, prices: Prices) -> float:
    trick = trick_led_by(lead, me.order)
    mine, ours = chances_after(me, trick, lead)
    stake = POINT * points(lead, me.level) + LEAD_STAKE * trick.size
    gain = (2 * ours - 1) * stake + KEEP_THE_LEAD * mine + PARTNER_LEADS * (ours - mine)
    length = size(of_suit(me.hand, me.order, trick.suit))
    if trick.suit != TRUMPS:
        return (
            gain
            - SIDE_SPENT * pile_value(me, lead, prices) / 10
            - SHORTENING * (length - trick.size)
        )
    theirs = rival_trumps(me)
    drawing = DRAWING * trick.size * (length - theirs) if theirs else 0.0
    return gain + drawing - TRUMPS_SPENT * pile_value(me, lead, prices) / 10


@kernel
def plan_lead(o: Row, me: Situation) -> BitPile:
    prices, best = Prices(0, last_trick_stake(o, me)), NO_CANDIDATE
    singles = me.hand.once
    while singles:
        best = better(best, one(lowest(singles)), lead_gain(me, one(lowest(singles)), prices))
        singles = without_lowest(singles)
    for suit in range(SUITS):
        pairs = of_suit(me.hand, me.order, suit).twice
        while pairs:
            run = longest_run(pairs, me.order)
            best = better(best, doubled(run), lead_gain(me, doubled(run), prices))
            pairs &= ~run
        throw = unbeatable_parts(me, suit) if o.throws else EMPTY
        if (
            throw.once
            and is_throw(throw, me.order)
            and not beaten_part(throw, me.order, me.may_hold).once
        ):
            best = better(best, throw, lead_gain(me, throw, prices) + THROWING)
    return best.play


@kernel
def follow_gain(
    me: Situation, trick: Trick, play: BitPile, prices: Prices, lead_worth: int
) -> float:
    mine, ours = chances_after(me, trick, play)
    to_come = (
        trick.still_to_play * trick.size * points(me.unseen, me.level) / max(size(me.unseen), 1)
    )
    stake = POINT * (trick.points + points(play, me.level) + to_come)
    leads = lead_worth * mine + PARTNER_LEADS * (ours - mine)
    return (2 * ours - 1) * stake + leads - pile_value(me, play, prices)


@kernel
def cheapest_follow(o: Row, me: Situation, trick: Trick, prices: Prices) -> BitPile:
    core, pool, fit = read_duty(o, me, trick)
    if fit:
        core = cheapest_runs(me, pool.twice, fit, prices)
    return filled(me, core, pool, trick.size, prices)


@kernel
def best_attempt(
    me: Situation, trick: Trick, cards: BitPile, prices: Prices, lead_worth: int
) -> Candidate:
    """The best of the plays from these cards, all of one suit, that have the lead's shape."""
    best, length, rest = NO_CANDIDATE, longest(trick.shape), after_longest(trick.shape)
    tops = run_tops(cards.twice, me.order, length) if length else cards.once
    while tops:
        top, tops = lowest(tops), without_lowest(tops)
        core = one(top)
        if length:
            run = run_ending(cards.twice, me.order, top, length)
            if not holds(cards.twice & ~run, me.order, rest):
                continue
            core = plus(doubled(run), cheapest_runs(me, cards.twice & ~run, rest, prices))
        play = filled(me, core, cards, trick.size, prices)
        best = better(best, play, follow_gain(me, trick, play, prices, lead_worth))
    return best


@kernel
def plan_follow(o: Row, me: Situation, trick: Trick) -> BitPile:
    """Duck, feed points, or try for the trick in suit or with a ruff."""
    guard, lead_worth = last_trick_stake(o, me), THE_LEAD
    for suit in range(TRUMPS):
        lead_worth += LEAD_PER_WINNER * size(unbeatable_parts(me, suit))
    prices, best = Prices(0, guard), NO_CANDIDATE
    for per_point in (POINT, -POINT):
        play = cheapest_follow(o, me, trick, Prices(per_point, guard))
        best = better(best, play, follow_gain(me, trick, play, prices, lead_worth))
    followers = of_suit(me.hand, me.order, trick.suit)
    cards = followers if followers.once else of_suit(me.hand, me.order, TRUMPS)
    if size(cards) >= trick.size:
        attempt = best_attempt(me, trick, cards, prices, lead_worth)
        best = better(best, attempt.play, attempt.gain)
    return best.play
