"""Finding one way that the unseen cards can lie, or proving that there is none.

A matching puts the cards within bounds on what each pile holds. A constraint that is no such bound
(that a seat had no tractor, say) is checked afterwards. If it fails, the search goes on with each
tighter bound that could mend it.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...errors import InputError
from ...kernels.bits import lowest
from ..rules.piles import BitPile, contains, copies, either, minus, one, plus, size
from ..text.card_names import slots_in

MOST_MATCHINGS = 2000
"""Matchings in one search. Real deals take a few dozen at most."""

Piles = Sequence[BitPile]
"""The four hands, and then the kitty with any undrawn cards."""


class Bounds(NamedTuple):
    """The cards that each pile must hold, and those that it may."""

    least: Piles
    most: Piles

    def holding(self, holder: int, cards: BitPile) -> "Bounds":
        least = list(self.least)
        least[holder] = either(least[holder], cards)
        return Bounds(least, self.most)

    def lacking(self, holder: int, slots: int, copies_allowed: int = 0) -> "Bounds":
        most, (once, twice) = list(self.most), self.most[holder]
        most[holder] = BitPile(once if copies_allowed else once & ~slots, twice & ~slots)
        return Bounds(self.least, most)


class Constraint(NamedTuple):
    """Something that the moves have shown, and that bounds alone cannot say."""

    denial: str
    """What to say if it cannot be so."""
    repairs: Callable[[Piles, Bounds], list[Bounds] | None]
    """None if the piles meet it; else tighter bounds, one of which every solution meets."""


class Impossible(InputError):
    """The cards can lie in no way that fits."""


def find(
    cards: BitPile, sizes: Sequence[int], bounds: Bounds, constraints: Sequence[Constraint]
) -> Piles:
    """The cards, shared into piles of these sizes. Raises `Impossible` if no way fits."""
    denial = "the unseen cards would not fit into the hands that can still have them"
    pending = [bounds]
    for _ in range(MOST_MATCHINGS):
        if not pending:
            raise Impossible(denial)
        bounds = pending.pop()
        if (piles := _matching(cards, sizes, bounds)) is None:
            continue
        faults = [
            ([each for each in repairs if _spare(cards, each) is not None], constraint.denial)
            for constraint in constraints
            if (repairs := constraint.repairs(piles, bounds)) is not None
        ]
        if not faults:
            return piles
        repairs, denial = min(faults, key=lambda fault: len(fault[0]))  # so as to fail early
        pending += repairs
    raise Impossible(f"no deal was found in {MOST_MATCHINGS:,} trials; in the last, {denial}")


def _spare(cards: BitPile, bounds: Bounds) -> BitPile | None:
    """The cards that the lower bounds do not place, if those can be met at all."""
    for least, most in zip(*bounds, strict=True):
        if not contains(cards, least) or not contains(most, least):
            return None
        cards = minus(cards, least)
    return cards


def _matching(cards: BitPile, sizes: Sequence[int], bounds: Bounds) -> list[BitPile] | None:
    piles = list(bounds.least)
    room = [wanted - size(pile) for wanted, pile in zip(sizes, piles, strict=True)]
    if (spare := _spare(cards, bounds)) is None or min(room) < 0:
        return None
    for slot in slots_in(spare):
        first = room.index(max(room))  # the first of `_ways_in` nearly always serves
        if room[first] and copies(piles[first], slot) < copies(bounds.most[first], slot):
            piles[first], room[first] = plus(piles[first], one(slot)), room[first] - 1
            continue
        path = next((path for path in _ways_in(slot, piles, room, bounds) if room[path[-1][0]]), [])
        if not path:
            return None
        for (holder, _), (_, passed_on) in itertools.pairwise(path):
            piles[holder] = minus(piles[holder], one(passed_on))
        for holder, taken in path:
            piles[holder] = plus(piles[holder], one(taken))
        room[path[-1][0]] -= 1
    return piles


def _ways_in(
    slot: int, piles: Piles, room: Sequence[int], bounds: Bounds
) -> Iterator[list[tuple[int, int]]]:
    """Chains of (holder, card taken), shortest first. Each holder passes a card to the next.

    The roomiest pile comes first, which spreads the cards and so makes few pairs.
    """
    holders = sorted(range(len(piles)), key=lambda holder: -room[holder])
    paths: list[list[tuple[int, int]]] = [[]]
    for path in paths:
        offered = minus(piles[path[-1][0]], bounds.least[path[-1][0]]) if path else one(slot)
        for holder in list(holders):
            if welcome := offered.once & minus(bounds.most[holder], piles[holder]).once:
                holders.remove(holder)
                paths.append([*path, (holder, lowest(welcome))])
                yield paths[-1]


def ways_to_rid(
    bounds: Bounds, holder: int, held: BitPile, played: BitPile, offends: Callable[[BitPile], bool]
) -> Iterable[Bounds]:
    """Tighter bounds, each of which takes from a hand one card that made it offend.

    `offends` judges the hand as it was then: `held` together with the cards since `played`.
    """
    culprits = held
    for slot in slots_in(held):
        if offends(plus(fewer := minus(culprits, one(slot)), played)):
            culprits = fewer
    for slot in set(slots_in(culprits)):
        yield bounds.lacking(holder, 1 << slot, copies(culprits, slot) - 1)
