"""Reads a batch of decisions by its game's `CardLayout`."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ....envs import Game, InputError, get_game
from ...knowledge import knowledge_of
from ...knowledge.cards import NOWHERE, CardLayout, Part, Places
from ..devices import upload
from ..layers import usual_size
from ..model_inputs import ModelInputs
from . import facts

SMALL_COUNTS = 3
"""A field of counts also says whether each has reached 1, 2 and so on, up to this."""


class CardFacts(NamedTuple):
    """Plain facts about n decisions, as floats near the unit range.

    Products are quicker in a few usual sizes, so all but `table` may end in spare rows. Score them
    with the rest, and keep the first `len(inputs.actions)` logits.
    """

    table: Tensor
    """[n, table_size]"""
    places: Tensor
    """[n × places + spare, place_size] Each decision's places in turn."""
    actions: Tensor
    """[legal + spare, action_size]"""
    action_places: Tensor
    """[legal + spare] Each action's row of `places`. That is a spare one if it has no place."""
    action_rows: Tensor
    """[legal + spare] Each action's decision."""


class CardReader:
    """Called with a model's inputs, it gives their `CardFacts`. It has no weights.

    >>> from paizhuo import envs
    >>> CardReader(envs.get_game("gelin")).places
    6
    """

    places: int
    """How many a decision has."""
    table_size: int
    """The number of facts about the table as a whole."""
    place_size: int
    """The number of facts about each place."""
    action_size: int
    """The number of facts about each legal action."""

    def __init__(self, game: Game) -> None:
        self._game = get_game(game.name)
        plan = _plan(self._game)
        self.places, self.table_size = plan.sizes.places, len(plan.columns)
        self.place_size, self.action_size = (each.itemsize // 4 for each in plan.fact_dtypes)

    def __call__(self, inputs: ModelInputs) -> CardFacts:
        plan, raw = _plan(self._game), inputs.raw
        places, legal = len(inputs) * self.places, len(raw.actions)
        place_facts = np.zeros((usual_size(places + 1), self.place_size), np.float32)
        action_facts = np.zeros((usual_size(legal), self.action_size), np.float32)
        action_places = np.full(len(action_facts), places)
        facts.describe_all(
            plan.constants,
            plan.uses,
            plan.spread(raw.observation),
            raw.starts,
            raw.actions,
            np.empty(1, plan.sets_dtype),
            place_facts.view(plan.fact_dtypes[0])[:, 0],
            action_facts.view(plan.fact_dtypes[1])[:, 0],
            action_places,
        )
        rows = np.append(raw.rows, np.zeros(len(action_facts) - legal, np.int64))
        arrays = plan.table(raw.observation), place_facts, action_facts, action_places, rows
        return CardFacts(*upload(inputs.device, *arrays))


class _Plan:
    """A game's declaration, in the form that the kernels take."""

    def __init__(self, game: Game, layout: CardLayout) -> None:
        self._observation, self._layout = game.observation, layout
        self._places = places = layout.places or Places(suits=[0])
        uses, blank = np.asarray(layout.uses, np.int64), game.observation.zeros(1)[1]
        cards, lengths = uses.shape[1], (uses > 0).sum(1)
        self._ranks = range(cards) if layout.ranks is None else layout.ranks
        self.sizes = sizes = facts.Sizes(
            cards=cards,
            piles=sum(_stacked(each, blank).shape[1] for each in layout.piles),
            suits=max(places.suits) + 1,
            ranks=int(_read(self._ranks, blank).max()) + 2,
            actions=game.actions,
            kinds=max(layout.kinds) + 1,
            places=len(places.suits),
            flags=sum(_stacked(each, blank).shape[1] for each in places.flags),
            totals=len(places.totals),
            left=cards * bool(lengths.max() > 2),
        )
        self.fact_dtypes = facts.place_dtype(sizes), facts.action_dtype(sizes)
        self.sets_dtype, self._spread_dtype = facts.sets_dtype(sizes), facts.spread_dtype(sizes)
        low = (uses > 0).argmax(1)
        columns = layout.kinds, low, low + lengths - 1, uses.max(1), uses.sum(1)
        self.uses = np.array([*zip(*columns, strict=True)], facts.ACTION)
        self.constants = constants = np.zeros(1, facts.plan_dtype(sizes))
        constants["place_suits"] = places.suits
        constants["in_runs"] = (uses[lengths > 1].any(0) << np.arange(cards)).sum()
        constants["shortest_run"] = lengths[lengths > 1].min(initial=cards)
        for index, total in enumerate(places.totals):
            constants["total_piles"][0, index] = total.pile
            constants["signs"][0, :, index] = total.signs
        named = np.flatnonzero(game.observation.each(lambda field: field.name in layout.table))
        counts = named[game.observation.high[named] > SMALL_COUNTS]
        self.columns = np.concatenate([named, *[counts] * SMALL_COUNTS])
        steps = np.arange(1, SMALL_COUNTS + 1, dtype=np.int8).repeat(len(counts))
        self._scale = np.minimum(1, 2 / game.observation.high[named]).astype(np.float32)
        self._steps = steps

    def table(self, observations: np.ndarray) -> np.ndarray:
        taken, named = observations.take(self.columns, axis=1), len(self._scale)
        taken[:, named:] = taken[:, named:] >= self._steps
        table = taken.astype(np.float32)
        table[:, :named] *= self._scale
        return table

    def spread(self, observations: np.ndarray) -> np.ndarray:
        layout, places, seen = self._layout, self._places, self._observation.records(observations)
        spread = np.zeros(len(seen), self._spread_dtype)
        _fill(spread["piles"], layout.piles, seen)
        _fill(spread["flags"], places.flags, seen)
        _fill(spread["totals"], [total.now for total in places.totals], seen)
        spread["ranks"], spread["places"] = _read(self._ranks, seen), NOWHERE
        optional = {"suits": layout.suits, "values": layout.values, "places": places.of_actions}
        for name, part in optional.items():
            if part is not None:
                spread[name] = _read(part, seen)
        return spread


@functools.cache
def _plan(game: Game) -> _Plan:
    if (layout := knowledge_of(game).cards) is None:
        raise InputError(f"{game.name} does not say where its cards are: see knowledge.register")
    return _Plan(game, layout)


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
        rows[:, first : (first := first + array.shape[1])] = array
