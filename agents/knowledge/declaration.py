"""The declaration of what a game offers to shared code. Every part is optional.

A function over one record is a kernel. It is given records of zeros, and fills them in.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row, Rows
from .cards import CardLayout

Heuristic = Callable[[Row, np.ndarray], int]
"""`choose(observation, mask)` gives an action."""
Sign = tuple[Callable[[np.ndarray], np.ndarray], tuple[Any, Any]]
"""Gives a flag for each observation, and says what its option is at 0 and at 1: None if unknown."""

NO_FEATURE = Field("zero", (), "unused")
"""What a game without features has. It stays first, so that weights from before them still fit."""


class Features(NamedTuple):
    """What each legal action would do."""

    layout: Layout
    describe: Callable[[Row, np.ndarray, Rows], None]
    """`describe(observation, actions, features)`"""
    version: int
    """Raise it when you add features, which go at the end."""


class Summary(NamedTuple):
    """The decision as a whole: most of the observation, and what follows from it."""

    left_out: Collection[str]
    """The observation's fields that are not copied."""
    added: Sequence[Field]
    summarise: Callable[[Row, Row], None]
    """`summarise(observation, summary)`"""


class Signals(NamedTuple):
    """What the history says about each seat, for the decision and for each legal action."""

    layout: Layout
    action_layout: Layout
    read: Callable[[Row, Rows, np.ndarray, Row, Rows], None]
    """`read(observation, events, actions, signals, action_signals)`"""


class Hindsight(NamedTuple):
    """What each legal action does as the cards really lie. Only a critic is told."""

    layout: Layout
    judge: Callable[[Row, Row, np.ndarray, Rows], None]
    """`judge(observation, hidden, actions, hindsight)`"""


class Clues(NamedTuple):
    """What the play so far says about each holder's cards in each suit, for learned beliefs.

    The holders are the other seats, from the next one on, and then any pile such as the kitty. A
    card belongs to two *groups*, such as its two copies and its suit. The beliefs give each holder
    a score for the first card that it has of a group, one for the second, and so on.
    """

    layout: Layout
    holders: int
    suits: int
    scores: int
    """For each holder in each suit."""
    read: Callable[[Row, Rows, Rows], None]
    """`read(observation, events, clues)`, with clues by holder and suit."""
    groups: Callable[[Row, int], tuple[tuple[int, int], tuple[int, int]]]
    """`groups(s, card)` gives, for each, its first score among a holder's and how many it has."""
    whole_hand_phases: Collection[str] = ()
    """Early phases that follow a choice about a whole hand, which no such scores can express."""


class Swaps(NamedTuple):
    """How unseen cards change places in a world. `state` is whatever the game needs meanwhile."""

    lay_out: Callable[[Row, int], tuple[Any, np.ndarray, np.ndarray]]
    """`lay_out(s, seat)` gives the state, each unseen card, and each one's seat or later pile."""
    try_swap: Callable[[Row, Any, np.ndarray, np.ndarray, int, int], bool]
    """`try_swap(s, state, cards, holders, a, b)` swaps two `cards` if all that was seen allows."""
    take_up: Callable[[Row, int, Any, int], None]
    """`take_up(s, seat, state, key)` makes the row whole again."""


class Solver(NamedTuple):
    """Finds a balanced mix for one deal. `search` plays by it, and a network where it is silent."""

    suits: Callable[[Mapping[str, Any]], bool]
    """Whether to use it under these rules."""
    weigh: Callable[[Rows, np.ndarray, int], np.ndarray]
    """`weigh(observations, masks, iterations)` gives each action a weight, or all of them zero."""
    work_ahead: Callable[[Row, int, float], float]
    """`work_ahead(observation, iterations, seconds)` gives the share of the deal that is solved."""


Whereabouts = Callable[[np.ndarray, int], tuple[Sequence[str], Mapping[str, np.ndarray]]]
"""(rows, seat): all the cards' names, and by place [rows, cards] the copies unseen by the seat."""
PlainMoves = Callable[[np.ndarray], Sequence[Sequence[int]]]
"""From an observation: the actions of some obvious kinds of move. Not all need be legal."""


class GameKnowledge(NamedTuple):
    heuristic: Heuristic | None = None
    cards: CardLayout | None = None
    features: Features | None = None
    summary: Summary | None = None
    signals: Signals | None = None
    hindsight: Hindsight | None = None
    clues: Clues | None = None
    swaps: Swaps | None = None
    """It goes with `clues`."""
    whereabouts: Whereabouts | None = None
    plain_moves: PlainMoves | None = None
    solver: Solver | None = None
    rule_signs: Mapping[str, Sign] = {}
    """How an observation shows the options that have no flag of their own name in it."""
