"""What there is to see at a table. Pictures, the card table and `render()` all come from this.

A game's `scene(row, viewer)` fills in a `Scene`. Any of its texts may be a plain string. The
built-in games give a `Message`, which can be translated.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from .kernels.row import Row
from .messages import message
from .pictures import Picture
from .text.stakes import Stakes


@dataclass(frozen=True)
class Card:
    """One card, as the viewer sees it."""

    name: str | None
    """In notation; None if it is face down."""
    marked: bool = False
    """It is a trump, the called card, or a promoted one."""
    playable: bool = False
    """It is the viewer's turn, and some legal move has this card."""
    fresh: bool = False
    """It has just come to the hand, by a draw or with the kitty."""


def face_down(count: int) -> list[Card]:
    """So many cards that the viewer cannot see."""
    return [Card(None)] * int(count)


@dataclass(frozen=True)
class Place:
    """One seat's place at the table."""

    seat: int
    """Its number, from 0."""
    hand: Sequence[Card]
    """Its cards, face down if the viewer cannot see them."""
    tags: Sequence[str] = ()
    """A few words beside its name, such as "banker"."""
    played: Sequence[Card] = ()
    """What lies in front of it."""
    said: str = ""
    """What it has just said, such as "pass"."""
    on_top: bool = False
    """Its play is winning the trick."""

    @property
    def hidden_count(self) -> str:
        """The size of a hand that is face down, in words; empty for any other."""
        is_hidden = self.hand and self.hand[0].name is None
        return message("{count} in hand", count=len(self.hand)) if is_hidden else ""


@dataclass(frozen=True)
class Pile:
    """Cards that are neither a hand nor a play, such as the kitty."""

    label: str
    """What they are."""
    cards: Sequence[Card]
    """Face down if the viewer cannot see them."""
    owner: int | None = None
    """The seat that they belong to, if any."""
    short_label: str = ""
    """Used in place of the label where the pile lies beside its owner."""


class Board(Protocol):
    """What lies between the seats, in a game that has more there than tricks."""

    def draw(self, near: int, narrow: bool = False) -> Picture:
        """The board with seat `near` at the bottom. `narrow` is for a phone: about 380 wide."""
        ...

    def write(self, seat: int) -> Iterable[str]:
        """The seat's part of the board, as lines of text."""
        ...


@dataclass(frozen=True)
class Target:
    """A part of the board that a move may name."""

    key: str
    """The `key` of the picture's `Box` that is clicked to choose it."""
    name: str
    """In notation."""


@dataclass(frozen=True)
class Offer:
    """A way for the viewer to move. The card table makes a button of it."""

    label: str
    """The button's text."""
    move: str
    """In notation, with `{cards}` for those chosen from the hand and `{target}` for a target."""
    card: Card | None = None
    """To show in place of the label."""
    targets: Sequence[Target] = ()
    """What `{target}` may stand for."""
    count: int = 0
    """How many cards `{cards}` stands for; 0 if the viewer chooses how many."""
    meaning: str = ""
    """What the move does and costs, if the label does not say."""

    @property
    def takes_cards(self) -> bool:
        """Whether cards must be chosen from the hand."""
        return "{cards}" in self.move


@dataclass(frozen=True)
class Scene:
    """The table as one seat sees it, or with all cards up, as plain data.

    >>> from paizhuo import envs
    >>> scene = envs.Table("banzipao", seed=0).scene(0)
    >>> [place.hidden_count for place in scene.places]
    ['', '13 in hand', '13 in hand', '13 in hand']
    >>> scene.prompt
    'go solo, or pass'
    """

    title: str
    """The game's name."""
    facts: Sequence[str]
    """The state in a few words each, such as "level 2"."""
    places: Sequence[Place]
    """One for each seat, in their order."""
    to_move: int | None = None
    """The seat to move; None once the deal is over."""
    prompt: str = ""
    """What the seat to move has to decide."""
    offers: Sequence[Offer] = ()
    """The viewer's ways to move, if it is to move."""
    piles: Sequence[Pile] = ()
    """The other cards on the table."""
    last_trick: Sequence[Place] = ()
    """The plays of the last finished trick, in their order."""
    board: Board | None = None
    """What lies between the seats. Without one, they sit round a table."""
    notes: Sequence[str] = ()
    """What has happened and still matters, such as why a throw failed."""
    scoring: Sequence[str] = ()
    """At the end, how the returns came about. An entry may list more under a `NEW_LINE`."""
    returns: Sequence[int] = ()
    """At the end, each seat's return."""
    legend: Sequence[str] = ()
    """Notes on how things are drawn. Text leaves them out."""
    draw_pass: str = ""
    """While the cards are being drawn, the move that lets a turn go by."""
    bids: Sequence[Offer] = ()
    """During the bidding, every bid that the rules have, whether or not it is on offer.

    Each keeps its own button, so that a card which arrives puts no other bid under the finger.
    """
    is_bidding: bool = False
    """The seats are bidding, so the card table must hide how long each of them thinks."""
    stakes: Stakes = field(default_factory=Stakes)
    """What advice needs to know: the unit of the returns, and which unseen cards matter."""


def with_turn_or_result(
    scene: Scene,
    s: Row,
    viewer: int | None,
    prompt: Callable[[Row], str],
    offers: Callable[[Row], Sequence[Offer]],
    scoring: Callable[[Row], Sequence[str]],
) -> Scene:
    """The scene with whose turn it is in the row `s`, or with the result if the deal is over.

    Only the seat to move is given the offers, since they show what it holds.
    """
    if s.over:
        return replace(scene, scoring=scoring(s), returns=s.returns.tolist())
    offered = offers(s) if viewer == s.seat else ()
    return replace(scene, to_move=int(s.seat), prompt=prompt(s), offers=offered)
