"""What there is to see at a table. Each game fills this in, and every picture is drawn from it.

The built-in games give each text as a `Message`, whose arguments hold the facts that it states.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .messages import message


@dataclass(frozen=True)
class Card:
    name: str | None
    """In notation; None if it is face down."""
    marked: bool = False
    """A trump, the called card, or a promoted one."""
    playable: bool = False
    """It is the viewer's turn, and some legal move has this card."""


def face_down(count: int) -> list[Card]:
    return [Card(None)] * int(count)


@dataclass(frozen=True)
class Place:
    """One seat."""

    seat: int
    hand: Sequence[Card]
    tags: Sequence[str] = ()
    played: Sequence[Card] = ()
    """What lies in front of it."""
    said: str = ""
    on_top: bool = False
    """Its play is winning the trick."""

    @property
    def hidden_count(self) -> str:
        """The size of a hand that is face down, in words; empty for any other."""
        is_hidden = self.hand and self.hand[0].name is None
        return message("{count} in hand", count=len(self.hand)) if is_hidden else ""


@dataclass(frozen=True)
class Pile:
    label: str
    cards: Sequence[Card]
    owner: int | None = None
    short_label: str = ""
    """For where it lies beside its owner."""


@dataclass(frozen=True)
class Side:
    """One side of a triangle, with the cards on it."""

    name: str
    cards: Sequence[Card]
    assassin: Card | None
    note: str
    lit: bool
    outcome: str = ""
    """The line of the scene's `scoring` that `note` sums up."""


@dataclass(frozen=True)
class Triangle:
    seat: int
    corners: Sequence[Card]
    """The apex, if there is one, then left and right."""
    sides: Sequence[Side]
    """The front, then any left and right."""


@dataclass(frozen=True)
class Offer:
    """A way for the viewer to move."""

    label: str
    move: str
    """In notation, with `{cards}` for those chosen from the hand and `{line}` for a side."""
    card: Card | None = None
    """To show in place of the label."""
    owner: int | None = None
    lines: Sequence[str] = ()
    """The sides of that owner's triangles that may be named."""
    one_card: bool = False
    """`{cards}` stands for exactly one."""

    @property
    def takes_cards(self) -> bool:
        return "{cards}" in self.move


@dataclass(frozen=True)
class Scene:
    title: str
    facts: Sequence[str]
    places: Sequence[Place]
    to_move: int | None
    """None once the deal is over."""
    prompt: str
    """What the seat to move has to decide."""
    offers: Sequence[Offer] = ()
    piles: Sequence[Pile] = ()
    last_trick: Sequence[Place] = ()
    triangles: Sequence[Triangle] = ()
    scoring: Sequence[str] = ()
    """At the end, how the returns came about."""
    returns: Sequence[int] = ()
    legend: Sequence[str] = ()
    """Notes on how things are drawn, which mean nothing in text."""
    draw_pass: str = ""
    """While the cards are being drawn, the move that lets a turn go by."""
