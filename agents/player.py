"""The base class of bots that think in cards and whole moves."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ..envs import View
from ..envs.errors import whole_number

MOST_AT_ONCE = 256


class Player(ABC):
    """A bot that is given its seat's view, and names a whole move. A subclass defines `play`.

    Give the class wherever an agent goes, or an instance, which is then copied. Each seat of each
    game has its own instance, so a player may remember what it has seen.

    >>> from paizhuo import agents, envs
    >>> class First(agents.Player):
    ...     def play(self, view):
    ...         return next(view.legal_moves())
    >>> agents.load(First, "banzipao").move(envs.Table("banzipao", 0))
    'pass'
    """

    games_at_once: int | None = None
    """If it waits on calls, set this, and the arena plays so many games side by side in threads."""

    @abstractmethod
    def play(self, view: View) -> str:
        """A whole move in notation, such as one of `view.legal_moves()`."""

    def use_chance(self, random: np.random.Generator) -> None:  # noqa: B027
        """Is given a generator before each move. A player that draws from it can be reproduced."""

    def fingerprint(self) -> str:
        """Its settings as text. A journal or a run that began with other settings refuses it."""
        return ""


class AnsweredMove(str):
    """A move that a language model named. `Agent.tally` counts these and the fallbacks."""


class FallbackMove(str):
    """A move that was made at random, because a language model named no legal one."""


def checked_games_at_once(count: Any) -> int:
    return whole_number("games_at_once", count, 1, MOST_AT_ONCE)
