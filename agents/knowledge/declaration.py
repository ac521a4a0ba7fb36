"""The declaration of what a game offers to shared code. Every part is optional.

Each function is a kernel. It is given records of zeros, and fills them in.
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


class GameKnowledge(NamedTuple):
    heuristic: Heuristic | None = None
    cards: CardLayout | None = None
    features: Features | None = None
    summary: Summary | None = None
    signals: Signals | None = None
    hindsight: Hindsight | None = None
    rule_signs: Mapping[str, Sign] = {}
    """How an observation shows the options that have no flag of their own name in it."""
