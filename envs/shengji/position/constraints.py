"""What the moves so far say of the unseen cards, as bounds and constraints for `solver.find`.

`observe/resample.py` checks the same things, but only counts how many a deal gets wrong.
"""

import functools
import itertools
from collections.abc import Iterator

from ...kernels.bits import count, highest, members
from ...kernels.row import Row
from ..observe.resample import KITTY
from ..rules.duties import plain_cards
from ..rules.order import (
    EVERY_SLOT,
    POINT_SLOTS,
    SLOTS_FROM,
    STEP_OF,
    STEPS,
    of_suit,
    slots_above,
    suit_of_pile,
)
from ..rules.piles import EMPTY, BitPile, copies, doubled, minus, one, plus
from ..rules.runs import best_fit, longest, shape_of
from ..rules.state import FOLLOWING, LEADING, SEATS
from ..rules.throws import beaten_part, is_throw, run_is_beaten
from ..text.card_names import suit_word, write_cards
from .solver import Bounds, Constraint, Piles, ways_to_rid


def pile_in(stored: Row) -> BitPile:
    """As `load`, in Python's own integers, which are quicker here than numpy's."""
    return BitPile(*stored.tolist())


def bounds_of(s: Row) -> Bounds:
    """The deductions as bounds. What a banker showed is left out, since it may be buried."""
    buried = s.banker if s.phase >= LEADING else None
    least = [EMPTY if seat == buried else pile_in(s.shown[seat]) for seat in range(SEATS)]
    return Bounds([*least, EMPTY], [*map(pile_in, s.most), doubled(EVERY_SLOT)])


def constraints_of(s: Row) -> Iterator[Constraint]:
    if s.phase < LEADING:
        return
    order, played_since = int(s.order), [EMPTY] * SEATS
    for trick in reversed(range(s.tricks + (s.phase == FOLLOWING))):
        plays, leader = [*map(pile_in, s.plays[trick])], int(s.leaders[trick])
        played_since = [*map(plus, played_since, plays)]
        tried, led = pile_in(s.tried[trick]), plays[leader]
        if is_throw(tried, order):
            yield from _of_throw(s, leader, tried, led, played_since)
        if longest(shape_of(led.twice, order)) > 1:
            followers = (seat for seat in range(SEATS) if plays[seat].once and seat != leader)
            yield from (_of_follow(s, seat, led, plays[seat], played_since) for seat in followers)
    yield from _of_burial(s, played_since[s.banker])


def _of_burial(s: Row, played: BitPile) -> Iterator[Constraint]:
    banker, shown = int(s.banker), pile_in(s.shown[s.banker])
    points = int(POINT_SLOTS[s.level])
    plain = int(plain_cards(doubled(EVERY_SLOT), s.order, s.level).once)

    def keep_shown(piles: Piles, bounds: Bounds) -> list[Bounds] | None:
        if not (lost := minus(shown, plus(piles[banker], piles[KITTY])).once):
            return None
        slot = highest(lost)
        splits = [(one(slot), EMPTY), (EMPTY, one(slot))]
        if copies(shown, slot) == 2:
            splits = [(plus(one(slot), kept), buried) for kept, buried in splits]
            splits.append((EMPTY, doubled(1 << slot)))
        return [bounds.holding(banker, kept).holding(KITTY, buried) for kept, buried in splits]

    def spare_points(piles: Piles, bounds: Bounds) -> list[Bounds] | None:
        if not piles[KITTY].once & points or not plus(piles[banker], played).once & plain:
            return None
        last_resort = [] if played.once & plain else [bounds.lacking(banker, plain)]
        return [*last_resort, bounds.lacking(KITTY, points)]

    yield Constraint(
        f"the banker could neither hold nor have buried {write_cards(s, shown)}", keep_shown
    )
    if not s.rules.bury_points:
        yield Constraint(
            "the banker would have buried points that it was not allowed to", spare_points
        )


def _of_follow(s: Row, seat: int, led: BitPile, play: BitPile, played_since: Piles) -> Constraint:
    order = int(s.order)
    suit, shape = suit_of_pile(led, order), shape_of(led.twice, order)
    given = best_fit(of_suit(play, order, suit).twice, order, shape)

    def fits_better(hand: BitPile) -> bool:
        return best_fit(of_suit(hand, order, suit).twice, order, shape) != given

    def repairs(piles: Piles, bounds: Bounds) -> list[Bounds] | None:
        held = of_suit(piles[seat], order, suit)
        if not fits_better(plus(held, played_since[seat])):
            return None
        return [*ways_to_rid(bounds, seat, held, played_since[seat], fits_better)]

    denial = f"seat {seat} would have had {suit_word(s, suit)} that fit {write_cards(s, led)}"
    return Constraint(f"{denial} better than {write_cards(s, play)} did", repairs)


def _of_throw(
    s: Row, leader: int, tried: BitPile, led: BitPile, played_since: Piles
) -> Iterator[Constraint]:
    order, others = int(s.order), [seat for seat in range(SEATS) if seat != leader]
    suit, throw = suit_of_pile(tried, order), f"seat {leader}'s throw of {write_cards(s, tried)}"
    unplayed = minus(tried, played_since[leader])

    def hands_then(piles: Piles) -> tuple[BitPile, BitPile, BitPile]:
        first, second, third = (plus(piles[seat], played_since[seat]) for seat in others)
        return first, second, third

    def keep_thrown(piles: Piles, bounds: Bounds) -> list[Bounds] | None:
        return [bounds.holding(leader, unplayed)] if minus(unplayed, piles[leader]).once else None

    def beat_led(piles: Piles, bounds: Bounds) -> list[Bounds] | None:
        if led == tried or any(_beats(hand, led, order) for hand in hands_then(piles)):
            return None
        return [
            bounds.holding(seat, minus(cards, played_since[seat]))
            for cards in _higher_than(led, order)
            for seat in others
        ]

    def spare_the_rest(piles: Piles, bounds: Bounds) -> list[Bounds] | None:
        hands = hands_then(piles)
        part = beaten_part(tried, order, hands)
        if part in (EMPTY, led) or beat_led(piles, bounds) is not None:
            return None
        offends = functools.partial(_beats, part=part, order=order)
        seat = next(seat for seat, hand in zip(others, hands, strict=True) if offends(hand))
        held = of_suit(piles[seat], order, suit)
        return [*ways_to_rid(bounds, seat, held, played_since[seat], offends)]

    outcome = "failed" if led == tried else f"failed on another part than {write_cards(s, led)}"
    yield Constraint(f"the cards of {throw} could not all be in its hand", keep_thrown)
    yield Constraint(f"nobody could have beaten {write_cards(s, led)} in {throw}", beat_led)
    yield Constraint(f"{throw} would have {outcome}", spare_the_rest)


def _beats(hand: BitPile, part: BitPile, order: int) -> bool:
    if part.twice:
        return run_is_beaten(part.twice, order, (hand, EMPTY, EMPTY))
    return hand.once & slots_above(order, highest(part.once)) != 0


def _higher_than(part: BitPile, order: int) -> Iterator[BitPile]:
    """Each single, or each run of the part's length, that beats it in its suit."""
    if not part.twice:
        yield from map(one, members(slots_above(order, highest(part.once))))
        return
    from_step = SLOTS_FROM[order, suit_of_pile(part, order)]
    on_step = [members(slots) for slots in from_step[:-1] & ~from_step[1:]]
    for top in range(STEP_OF[order, highest(part.once)] + 1, STEPS):
        for run in itertools.product(*on_step[top + 1 - count(part.twice) : top + 1]):
            yield doubled(sum(1 << slot for slot in run))
