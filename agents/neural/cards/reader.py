"""Reads a batch of decisions by its game's `CardLayout`."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from ....envs import Game, get_game
from ..devices import upload
from ..layers import padded, usual_size
from ..model_inputs import ModelInputs
from .facts import describe_all
from .plan import plan_of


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
        plan = plan_of(self._game)
        self.places, self.table_size = plan.sizes.places, plan.table_size
        self.place_size, self.action_size = (
            each.itemsize // np.float32().itemsize for each in (plan.place_dtype, plan.action_dtype)
        )

    def __call__(self, inputs: ModelInputs) -> CardFacts:
        plan, raw = plan_of(self._game), inputs.raw
        places, legal = len(inputs) * self.places, len(raw.actions)
        place_facts = np.zeros((usual_size(places + 1), self.place_size), np.float32)
        action_facts = np.zeros((usual_size(legal), self.action_size), np.float32)
        action_places = np.full(len(action_facts), places)
        describe_all(
            plan.constants,
            plan.uses,
            plan.spread(raw.observation),
            raw.starts,
            raw.actions,
            np.empty(1, plan.sets_dtype),
            place_facts.view(plan.place_dtype)[:, 0],
            action_facts.view(plan.action_dtype)[:, 0],
            action_places,
        )
        arrays = plan.table(raw.observation), place_facts, action_facts, action_places
        return CardFacts(*[*upload(inputs.device, *arrays), padded(inputs.rows)])
