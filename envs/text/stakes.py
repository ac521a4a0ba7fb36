"""What advice needs to know of a game: what a return counts, and which unseen cards matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..messages import in_context


@dataclass(frozen=True)
class KeyCards:
    """Cards whose place a player would like to know."""

    cards: Mapping[str, int]
    """What each counts for, by its name."""
    label: str = ""
    """What they are together. Without a label, only the first that is still unseen is meant."""


@dataclass(frozen=True)
class Stakes:
    """What is being played for, in the words of hints, reviews and `paizhuo advise`."""

    unit: str = in_context("unit", "point")
    """What a return of 1 is called."""
    units: str = in_context("unit", "points")
    """Its plural."""
    goal: str = ""
    """What decides the deal, such as "the attackers reach 80"; empty if it has no such name."""
    goal_seats: Sequence[int] = ()
    """The seats that win if the goal is reached. The others win if it is not."""
    key_cards: Sequence[KeyCards] = ()
    """Without any, advice gives the likeliest cards of each place."""
    places: Mapping[str, str] = field(default_factory=dict)
    """Words for the columns of `agent.beliefs` that are not seats."""
