"""What there is to see at a table. Each game fills this in, and every picture is drawn from it.

The built-in games give each text as a `Message`, whose arguments hold the facts that it states.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from .messages import message

if TYPE_CHECKING:
    from .pictures import Picture


@dataclass(frozen=True)
class Card:
    name: str | None
    """In notation; None if it is face down."""
    marked: bool = False
    """A trump, the called card, or a promoted one."""
    playable: bool = False
    """It is the viewer's turn, and some legal move has this card."""
    fresh: bool = False
    """It has just come to the hand, by a draw or with the kitty."""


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


class Board(Protocol):
    """What lies between the seats, in a game that has more there than tricks."""

    def draw(self, near: int, narrow: bool = False) -> "Picture":
        """With seat `near` at the bottom. `narrow` is for a phone: about 380 units wide."""
        ...

    def write(self, seat: int) -> Iterable[str]:
        """The seat's part of it, as lines of text."""
        ...


@dataclass(frozen=True)
class Target:
    """A place on the board that a move may name."""

    key: str
    """Of the `Box` that is clicked."""
    name: str
    """In notation."""


@dataclass(frozen=True)
class Offer:
    """A way for the viewer to move."""

    label: str
    move: str
    """In notation, with `{cards}` for those chosen from the hand and `{target}` for a target."""
    card: Card | None = None
    """To show in place of the label."""
    targets: Sequence[Target] = ()
    count: int = 0
    """How many cards `{cards}` stands for; 0 if that is open."""
    meaning: str = ""
    """What it does and costs, if the label does not say."""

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
    board: Board | None = None
    notes: Sequence[str] = ()
    """What has happened and still matters, to be kept in sight."""
    scoring: Sequence[str] = ()
    """At the end, how the returns came about. An entry may list more under a `NEW_LINE`."""
    returns: Sequence[int] = ()
    legend: Sequence[str] = ()
    """Notes on how things are drawn, which mean nothing in text."""
    draw_pass: str = ""
    """While the cards are being drawn, the move that lets a turn go by."""
