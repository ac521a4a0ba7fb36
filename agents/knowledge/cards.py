"""How a game says where its cards are, so that the `cards` model can learn it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

Part = str | Sequence[int] | np.ndarray | Callable[[np.ndarray], np.ndarray]
"""Small integers: an observation's field by name, a constant, or a function of the observations.

The function gets n observations as numpy records, and gives an array with n in front of the shape.
"""

NOWHERE = -1
"""The place of an action that has none."""


class Total(NamedTuple):
    """A number at each place to which cards add their values, such as the sum of a line."""

    now: Part
    """[places]"""
    signs: Sequence[int] | np.ndarray
    """[actions] 1 if the action adds its cards' values, -1 if it subtracts them, and else 0."""
    pile: int = 0
    """The pile whose cards, of the place's suit, might be added to it later."""


class Places(NamedTuple):
    """The parts of the table that are alike, and that an action is made at."""

    suits: Sequence[int] | np.ndarray
    """[places] The suit whose cards belong to each."""
    flags: Sequence[Part] = ()
    """Each is […, places], and holds zeros and ones."""
    of_actions: Part | None = None
    """[actions] Each action's place. By default it is `NOWHERE`."""
    totals: Sequence[Total] = ()


class CardLayout(NamedTuple):
    """Which fields of a game's observation are cards, and which cards each action uses.

    Cards are numbered from 0, and there are at most 63. Within a suit the numbers rise with the
    ranks. In Kuhn poker, whose two actions use no cards:

    >>> cards = CardLayout(piles=["card"], uses=np.zeros((2, 3)), kinds=[0, 1], table=["card"])
    """

    piles: Sequence[Part]
    """Each is […, cards], and counts the copies of each card, up to 4. The first is the hand."""
    uses: np.ndarray
    """[actions, cards] The copies that each action uses: as many of each card in a run, or none."""
    kinds: Sequence[int] | np.ndarray
    """[actions] Numbers from 0. Actions of a kind differ only in their cards and places."""
    table: Sequence[str]
    """The observation's fields that are read as they stand."""
    suits: Part | None = None
    """[cards] Numbers from 0 to 7. By default there is one suit."""
    ranks: Part | None = None
    """[cards] From 0 to 15. A card beats its suit's lower ranks. By default, no two are equal."""
    values: Part | None = None
    """[cards] What each card counts, such as its points."""
    places: Places | None = None
    """By default they are the suits, and an action is at the suit of its cards."""
