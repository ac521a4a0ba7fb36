"""The kernels that work out the facts. They count and compare cards, and judge nothing.

A set of cards is an int with a bit for each. A count is given as its square root, since the step
from none to one matters most.
"""

from typing import NamedTuple

import numpy as np

from ....envs.kernels.bits import below, count, has, highest
from ....envs.kernels.compiling import compile_loop, inlined, kernel
from ....envs.kernels.row import Row, Rows
from ...knowledge.cards import NOWHERE

MOST_COPIES = 4
DIGITS = 10
ROOTS = np.sqrt(np.arange(1024, dtype=np.float32)) / 2

ACTION = [("kind", "i8"), ("low", "i8"), ("top", "i8"), ("copies", "i8"), ("size", "i8")]
"""What an action uses: so many copies of each card from `low` to `top`, and `size` in all."""


class Sizes(NamedTuple):
    cards: int
    piles: int
    suits: int
    ranks: int
    actions: int
    kinds: int
    places: int
    flags: int
    totals: int
    left: int
    """The cards, if some action uses several, and else 0: one card's neighbours say enough."""


def spread_dtype(n: Sizes) -> np.dtype:
    """One observation, laid out as its game declares it."""
    by_card = [(name, "i1", (n.cards,)) for name in ("suits", "ranks", "values")]
    by_place = [("flags", "i1", (n.flags, n.places)), ("totals", "i1", (n.totals, n.places))]
    piles, places = ("piles", "i1", (n.piles, n.cards)), ("places", "i1", (n.actions,))
    return np.dtype([piles, *by_card, *by_place, places])


def plan_dtype(n: Sizes) -> np.dtype:
    """What is the same in every observation."""
    return np.dtype(
        [
            ("place_suits", "i8", (n.places,)),
            ("total_piles", "i8", (n.totals,)),
            ("signs", "i8", (n.actions, n.totals)),
            ("in_runs", "i8"),  # the cards that some action uses in a run
            ("shortest_run", "i8"),
        ]
    )


def sets_dtype(n: Sizes) -> np.dtype:
    """One observation's cards as sets."""
    return np.dtype(
        [
            ("more_than", "i8", (MOST_COPIES, n.piles)),  # the cards held over so many times
            ("of_suit", "i8", (n.suits,)),
            ("from_rank", "i8", (n.ranks + 1,)),  # of that rank or a higher one, in any suit
            ("with_value", "i8"),
        ]
    )


def place_dtype(n: Sizes) -> np.dtype:
    """The facts about a place, of which most are about each pile's cards of its suit."""
    by_pile = "length", "has_any", "pairs", "value", "top", "hand_above"
    by_total = [("total", (n.totals, DIGITS + 2)), ("reachable", (n.totals, DIGITS))]
    return _floats([*((name, (n.piles,)) for name in by_pile), ("flags", (n.flags,)), *by_total])


def action_dtype(n: Sizes) -> np.dtype:
    """The facts about an action, of which most are about each pile's cards around its own."""
    by_pile = "held", "paired", "next_down", "next_up", "below", "above", "unbeaten"
    by_pile += "sets_above", "unbeaten_as_set"
    own = [("kind", (n.kinds,)), ("rank", (n.ranks,)), ("height", ()), ("size_used", ())]
    own += [("value", ()), ("total", (n.totals, DIGITS + 2))]
    left = [("left", (MOST_COPIES, n.left)), ("lone", (n.left,)), ("few_left", (4 * bool(n.left),))]
    return _floats([*((name, (n.piles,)) for name in by_pile), *own, *left])


def _floats(fields: list[tuple[str, tuple[int, ...]]]) -> np.dtype:
    return np.dtype([(name, "f4", shape) for name, shape in fields])


@kernel
def gather_sets(spread: Row, sets: Row) -> None:
    for pile in range(len(spread.piles)):
        once = twice = thrice = four_times = 0
        for card in range(len(spread.suits)):
            copies, bit = spread.piles[pile, card], 1 << card
            once, twice = once | bit * (copies > 0), twice | bit * (copies > 1)
            thrice, four_times = thrice | bit * (copies > 2), four_times | bit * (copies > 3)
        sets.more_than[0, pile], sets.more_than[1, pile] = once, twice
        sets.more_than[2, pile], sets.more_than[3, pile] = thrice, four_times
    sets.of_suit[:], sets.from_rank[:], sets.with_value = 0, 0, 0
    for card in range(len(spread.suits)):
        sets.of_suit[spread.suits[card]] |= 1 << card
        sets.from_rank[spread.ranks[card]] |= 1 << card
        sets.with_value |= (spread.values[card] != 0) << card
    for rank in range(len(sets.from_rank) - 2, -1, -1):
        sets.from_rank[rank] |= sets.from_rank[rank + 1]


@inlined
def copies_among(sets: Row, pile: int, cards: int) -> int:
    total = 0
    for copies in range(MOST_COPIES):
        total += count(sets.more_than[copies, pile] & cards)
    return total


@inlined
def run_starts(cards: int, length: int) -> int:
    for _ in range(length - 1):
        cards &= cards >> 1
    return cards


@inlined
def write_total(facts: Row, index: int, total: int) -> None:
    """Its last digit, and its size."""
    facts.total[index, total % DIGITS] = 1
    facts.total[index, DIGITS] = total >= DIGITS
    facts.total[index, DIGITS + 1] = min(total / (2 * DIGITS), 2)


@kernel
def describe_place(plan: Row, spread: Row, sets: Row, place: int, facts: Row) -> None:
    suit, ranks = sets.of_suit[plan.place_suits[place]], len(sets.from_rank) - 1
    for pile in range(len(spread.piles)):
        held = sets.more_than[0, pile] & suit
        top = spread.ranks[highest(held)] + 1 if held else 0
        facts.length[pile], facts.has_any[pile] = ROOTS[copies_among(sets, pile, suit)], held != 0
        facts.pairs[pile] = ROOTS[count(sets.more_than[1, pile] & suit)]
        facts.value[pile] = value_of(spread, pile, held & sets.with_value) / 30
        facts.top[pile] = top / ranks
        facts.hand_above[pile] = ROOTS[copies_among(sets, 0, suit & sets.from_rank[top])]
    for flag in range(len(spread.flags)):
        facts.flags[flag] = spread.flags[flag, place]
    for index in range(len(spread.totals)):
        total = spread.totals[index, place]
        write_total(facts, index, total)
        cards = sets.more_than[0, plan.total_piles[index]] & suit
        while cards:
            card = highest(cards)
            facts.reachable[index, (total + spread.values[card]) % DIGITS] = 1
            cards ^= 1 << card


@inlined
def value_of(spread: Row, pile: int, cards: int) -> int:
    total = 0
    while cards:
        card = highest(cards)
        total, cards = total + spread.values[card] * spread.piles[pile, card], cards ^ 1 << card
    return total


@kernel
def describe_cards(plan: Row, spread: Row, sets: Row, use: Row, facts: Row) -> None:
    """How the action's cards stand among each pile's cards of their suit."""
    suit, rank = sets.of_suit[spread.suits[use.top]], spread.ranks[use.top]
    higher = suit & sets.from_rank[rank + 1]
    lower = suit & ~sets.from_rank[spread.ranks[use.low]]
    # A set is a play of the action's shape. For a single card it is a pair.
    length, copies = use.top - use.low + 1, use.copies + (use.size == 1)
    usable = suit & plan.in_runs if length > 1 else suit
    facts.rank[rank], facts.height = 1, rank / len(facts.rank)
    for pile in range(len(spread.piles)):
        above = copies_among(sets, pile, higher)
        starts = run_starts(sets.more_than[copies - 1, pile] & usable, length)
        sets_above = count(starts << (length - 1) & higher)
        facts.held[pile] = ROOTS[spread.piles[pile, use.top]] * 2
        facts.paired[pile] = spread.piles[pile, use.top] > 1
        facts.next_down[pile] = copies_among(sets, pile, suit & 1 << use.low >> 1) / 2
        facts.next_up[pile] = copies_among(sets, pile, suit & 2 << use.top) / 2
        facts.below[pile] = ROOTS[copies_among(sets, pile, lower)]
        facts.above[pile], facts.unbeaten[pile] = ROOTS[above], above == 0
        facts.sets_above[pile], facts.unbeaten_as_set[pile] = ROOTS[sets_above], sets_above == 0


@kernel
def describe_hand_left(plan: Row, spread: Row, use: Row, facts: Row) -> None:
    """The hand without the action's cards. A lone card is in no pair and no run."""
    once = twice = size = 0
    for card in range(len(facts.lone)):
        left = spread.piles[0, card] - use.copies * (use.low <= card <= use.top)
        for copies in range(MOST_COPIES):
            facts.left[copies, card] = left > copies
        once, twice, size = once | (left > 0) << card, twice | (left > 1) << card, size + left
    starts, lone = run_starts(once & plan.in_runs, plan.shortest_run), once & ~twice
    for step in range(plan.shortest_run):
        lone &= ~(starts << step)
    for card in range(len(facts.lone)):
        facts.lone[card] = has(lone, card)
    for few in range(len(facts.few_left)):
        facts.few_left[few] = size <= few


@kernel
def describe_action(plan: Row, spread: Row, sets: Row, action: int, use: Row, facts: Row) -> int:
    """Gives its place."""
    place, value = spread.places[action], 0
    facts.kind[use.kind], facts.size_used = 1, ROOTS[use.size]
    if use.size:
        describe_cards(plan, spread, sets, use, facts)
        for card in range(use.low, use.top + 1):
            value += use.copies * spread.values[card]
        facts.value = value / 10
    if len(facts.lone):
        describe_hand_left(plan, spread, use, facts)
    for index in range(len(spread.totals)):
        if plan.signs[action, index]:
            total = spread.totals[index, place] + plan.signs[action, index] * value
            write_total(facts, index, total)
    return place


def _describe_all(
    plans: Rows,
    uses: Rows,
    spreads: Rows,
    starts: np.ndarray,
    actions: np.ndarray,
    scratch: Rows,
    place_facts: Rows,
    action_facts: Rows,
    action_places: np.ndarray,
) -> None:
    plan, sets = plans[0], scratch[0]
    places = len(plan.place_suits)
    for row in range(len(spreads)):
        spread, first_place = spreads[row], row * places
        gather_sets(spread, sets)
        for place in range(places):
            describe_place(plan, spread, sets, place, place_facts[first_place + place])
        for legal in range(starts[row], starts[row + 1]):
            action = actions[legal]
            place = describe_action(plan, spread, sets, action, uses[action], action_facts[legal])
            if place != NOWHERE:
                action_places[legal] = first_place + place


describe_all = compile_loop(_describe_all, "cards")
