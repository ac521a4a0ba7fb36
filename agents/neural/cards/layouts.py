"""The records that the kernels read and write, sized for one game."""

from typing import NamedTuple

import numpy as np

MOST_CARDS, MOST_COPIES, MOST_SUITS = 63, 4, 8
DIGITS = 10

ACTION = [("kind", "i8"), ("low", "i8"), ("top", "i8"), ("copies", "i8"), ("size", "i8")]
"""What an action uses: so many copies of each card from `low` to `top`, and `size` in all."""


class Sizes(NamedTuple):
    cards: int
    piles: int
    ranks: int
    actions: int
    kinds: int
    places: int
    flags: int
    totals: int
    left: int
    """The cards, if an action can use more than two. Else 0, as their neighbours say enough."""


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
            ("of_suit", "i8", (MOST_SUITS,)),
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
    own += [("choices_before", ()), ("is_first", ()), ("choices_after", ())]
    some = bool(n.left)
    left = [("left", (MOST_COPIES - 1, n.left)), ("lone", (n.left,)), ("few_plays", (7 * some,))]
    left += [("left_above", (2, n.piles * some))]
    return _floats([*((name, (n.piles,)) for name in by_pile), *own, *left])


def _floats(fields: list[tuple[str, tuple[int, ...]]]) -> np.dtype:
    return np.dtype([(name, "f4", shape) for name, shape in fields])
