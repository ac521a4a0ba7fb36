"""Checks a game's `CardLayout`, and lays observations out by it for the kernels."""

import functools
from collections.abc import Sequence

import numpy as np

from ....envs import Game, InputError
from ....envs.errors import unknown
from ...knowledge import knowledge_of
from ...knowledge.cards import NOWHERE, CardLayout, Part, Places
from . import layouts
from .layouts import MOST_CARDS, MOST_COPIES, MOST_SUITS

MOST_RANKS = 16
SMALL_COUNTS = np.array([1, 2, 3], np.int8)
"""A count on the table also says whether it has reached each of these."""


class Plan:
    """A game's declaration, in the form that the kernels take."""

    def __init__(self, game: Game, layout: CardLayout) -> None:
        self._game, self._layout, blank = game, layout, game.observation.zeros(1)[1]
        uses = np.asarray(layout.uses, np.int64)
        self.uses, cards = _action_records(uses, layout.kinds, game.actions), uses.shape[1]
        self._suits = np.zeros(cards, np.int8) if layout.suits is None else layout.suits
        suits = _read(self._suits, blank)[0]
        by_suit = np.where(self.uses["size"], suits[self.uses["top"]], NOWHERE)
        self._places = places = layout.places or Places(range(suits.max() + 1), (), by_suit)
        in_suit = np.arange(cards) - (suits[:, None] == suits).argmax(1)
        self._ranks = in_suit if layout.ranks is None else layout.ranks
        self.sizes = sizes = layouts.Sizes(
            cards=cards,
            piles=sum(_stacked(each, blank).shape[1] for each in layout.piles),
            ranks=MOST_RANKS if callable(self._ranks) else int(_read(self._ranks, blank).max()) + 1,
            actions=game.actions,
            kinds=max(layout.kinds) + 1,
            places=len(places.suits),
            flags=sum(_stacked(each, blank).shape[1] for each in places.flags),
            totals=len(places.totals),
            left=cards * bool(self.uses["size"].max() > 2),
        )
        self.place_dtype, self.action_dtype = (
            layouts.place_dtype(sizes),
            layouts.action_dtype(sizes),
        )
        self.sets_dtype, self._spread_dtype = layouts.sets_dtype(sizes), layouts.spread_dtype(sizes)
        self.constants = _constants(uses, places, sizes)
        self._read_table_by(layout.table)
        self.spread(game.observation.zeros(2)[0])  # a part of the wrong shape fails here

    def _read_table_by(self, names: Sequence[str]) -> None:
        observation = self._game.observation
        for name in set(names) - set(fields := [field.name for field in observation.fields]):
            raise ValueError(unknown("field", name, fields))
        named = np.flatnonzero(observation.each(lambda field: field.name in names))
        counts = named[observation.high[named] > SMALL_COUNTS[-1]]
        self._columns = np.concatenate([named, np.tile(counts, len(SMALL_COUNTS))])
        self._scale = np.minimum(1, 2 / observation.high[named]).astype(np.float32)
        self._steps, self.table_size = SMALL_COUNTS.repeat(len(counts)), len(self._columns)

    def table(self, observations: np.ndarray) -> np.ndarray:
        """[n, table_size]"""
        taken, named = observations.take(self._columns, axis=1), len(self._scale)
        taken[:, named:] = taken[:, named:] >= self._steps
        table = taken.astype(np.float32)
        table[:, :named] *= self._scale
        return table

    def spread(self, observations: np.ndarray) -> np.ndarray:
        """A record of `spread_dtype` for each observation."""
        layout, places, sizes = self._layout, self._places, self.sizes
        seen = self._game.observation.records(observations)
        spread = np.zeros(len(seen), self._spread_dtype)
        _fill(spread["piles"], layout.piles, seen)
        _fill(spread["flags"], places.flags, seen)
        _fill(spread["totals"], [total.now for total in places.totals], seen)
        spread["suits"] = _within("suits", _read(self._suits, seen), 0, MOST_SUITS)
        spread["ranks"] = _within("ranks", _read(self._ranks, seen), 0, sizes.ranks)
        spread["values"] = 0 if layout.values is None else _read(layout.values, seen)
        at = np.array(NOWHERE) if places.of_actions is None else _read(places.of_actions, seen)
        spread["places"] = _within("actions' places", at, NOWHERE, sizes.places)
        return spread


@functools.cache
def plan_of(game: Game) -> Plan:
    if (layout := knowledge_of(game).cards) is None:
        raise InputError(f"{game.name} has no card layout: give it one with knowledge.register")
    try:
        return Plan(game, layout)
    except (IndexError, ValueError) as error:
        raise InputError(f"the card layout does not fit {game.name}: {error}") from error


def _action_records(uses: np.ndarray, kinds: Sequence[int] | np.ndarray, count: int) -> np.ndarray:
    if uses.ndim != 2 or not len(uses) == len(kinds) == count or uses.shape[1] > MOST_CARDS:
        raise ValueError(
            f"uses and kinds need a row for each of its {count} actions, "
            f"and there can be {MOST_CARDS} cards at most"
        )
    records, numbers = np.zeros(count, layouts.ACTION), np.arange(uses.shape[1])
    records["kind"] = _within("kinds", np.asarray(kinds), 0, count)
    records["copies"] = _within("uses", uses, 0, MOST_COPIES + 1).max(1)
    records["low"], records["size"] = (uses > 0).argmax(1), uses.sum(1)
    records["top"] = records["low"] + (uses > 0).sum(1) - 1
    in_run = (records["low"][:, None] <= numbers) & (numbers <= records["top"][:, None])
    for action in np.flatnonzero((uses != in_run * records["copies"][:, None]).any(1)):
        raise ValueError(f"action {action} must use as many copies of each card in one run")
    return records


def _constants(uses: np.ndarray, places: Places, sizes: layouts.Sizes) -> np.ndarray:
    constants, lengths = np.zeros(1, layouts.plan_dtype(sizes)), (uses > 0).sum(1)
    constants["place_suits"] = _within("places' suits", np.asarray(places.suits), 0, MOST_SUITS)
    constants["in_runs"] = (uses[lengths > 1].any(0) << np.arange(sizes.cards)).sum()
    constants["shortest_run"] = lengths[lengths > 1].min(initial=sizes.cards)
    for index, total in enumerate(places.totals):
        pile = _within("totals' piles", np.array(total.pile), 0, sizes.piles)
        constants["total_piles"][0, index], constants["signs"][0, :, index] = pile, total.signs
    return constants


def _within(name: str, numbers: np.ndarray, first: int, stop: int) -> np.ndarray:
    """The kernels use these as indices, and check none."""
    if numbers.min() < first or numbers.max() >= stop:
        raise InputError(f"a card layout's {name} must be from {first} to {stop - 1}")
    return numbers


def _read(part: Part, seen: np.ndarray) -> np.ndarray:
    """[n or 1, …]"""
    if isinstance(part, str):
        return seen[part]
    return part(seen) if callable(part) else np.asarray(part)[None]


def _stacked(part: Part, seen: np.ndarray) -> np.ndarray:
    """[n or 1, rows, cards or places]"""
    array = _read(part, seen)
    return array.reshape(len(array), -1, array.shape[-1])


def _fill(rows: np.ndarray, parts: Sequence[Part], seen: np.ndarray) -> None:
    first = 0
    for part in parts:
        array = _stacked(part, seen)
        rows[:, first : first + array.shape[1]] = array
        first += array.shape[1]
