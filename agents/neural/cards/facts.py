"""The kernels that work out the facts. They count and compare cards, and judge nothing.

A set of cards is an int with a bit for each. A count is given as its square root, since the step
from none to one matters most.
"""

import numpy as np

from ....envs.kernels.bits import count, has, highest
from ....envs.kernels.compiling import compile_loop, inlined, kernel
from ....envs.kernels.row import Row, Rows
from ...knowledge.cards import NOWHERE
from .layouts import DIGITS, MOST_COPIES

ROOTS = np.sqrt(np.arange(1024, dtype=np.float32)) / 2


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
def describe_hand_left(plan: Row, spread: Row, sets: Row, use: Row, facts: Row) -> None:
    """The hand without the action's cards. A lone card is in no pair and no run."""
    once = twice = 0
    for card in range(len(facts.lone)):
        left = spread.piles[0, card] - use.copies * (use.low <= card <= use.top)
        for copies in range(len(facts.left)):
            facts.left[copies, card] = left > copies
        once, twice = once | (left > 0) << card, twice | (left > 1) << card
    starts, in_runs = run_starts(once & plan.in_runs, plan.shortest_run), 0
    for step in range(plan.shortest_run):
        in_runs |= starts << step
    lone = once & ~twice & ~in_runs
    for card in range(len(facts.lone)):
        facts.lone[card] = has(lone, card)
    # The plays that empty it, if each run goes whole and then each rank.
    plays = min(count(once), count(lone | twice) + count(in_runs & ~(in_runs << 1)))
    for few in range(len(facts.few_plays)):
        facts.few_plays[few] = plays <= few
    for pile in range(len(spread.piles)):
        facts.left_above[0, pile] = ROOTS[count(once >> max(highest(sets.more_than[0, pile]), 0))]
        facts.left_above[1, pile] = ROOTS[count(twice >> max(highest(sets.more_than[1, pile]), 0))]


@inlined
def describe_order(before: int, after: int, facts: Row) -> None:
    """Where a move is picked in rising order, a pick gives up the choices before it."""
    facts.choices_before, facts.choices_after = min(before / 8, 2), min(after / 8, 2)
    facts.is_first = before == 0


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
        describe_hand_left(plan, spread, sets, use, facts)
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
            action, facts = actions[legal], action_facts[legal]
            describe_order(legal - starts[row], starts[row + 1] - legal - 1, facts)
            place = describe_action(plan, spread, sets, action, uses[action], facts)
            if place != NOWHERE:
                action_places[legal] = first_place + place


describe_all = compile_loop(_describe_all, "cards")
