"""Green Poker's board: four triangles that face each other, front to front."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...messages import join, layout, message
from ...pictures import Picture
from ...pictures.parts import CARD_HEIGHT, CARD_WIDTH, draw_card
from ...pictures.shapes import DARK_FELT, FELT, GOLD, INK, PALE, Box, Segment, Shape, Text
from ...scene import Card
from ...text.scene_text import write_cards

BLADE = "#ff8c69"
CORNERS_OF_SIDE = ((-2, -1), (0, 1), (0, 2))
MARGIN = 4


@dataclass(frozen=True)
class Side:
    """One line of a triangle, with the cards on it."""

    key: str
    name: str
    cards: Sequence[Card]
    assassin: Card | None
    boost: int
    state: str
    """That it is raised, or killed."""
    total: str
    payment: str
    """Like `total`, empty until its duel is settled."""
    lit: bool


@dataclass(frozen=True)
class Triangle:
    seat: int
    corners: Sequence[Card]
    """The apex, if there is one, then left and right."""
    sides: Sequence[Side]
    """The front, then any left and right."""


class Measures(NamedTuple):
    width: float
    card_scale: float
    slot_width: float
    text_size: float
    text_rows: int

    @property
    def card(self) -> tuple[float, float]:
        return CARD_WIDTH * self.card_scale, CARD_HEIGHT * self.card_scale

    @property
    def slot_height(self) -> float:
        return self.card[1] + 2 * MARGIN + self.text_rows * (self.text_size + 2) + 2


WIDE = Measures(720, 1, 160, 15, 2)
NARROW = Measures(384, 0.7, 94, 13, 1)
NARROW_SHOWDOWN = NARROW._replace(text_rows=2)
"""By then the hands are empty, so a phone has the height to spare."""


@dataclass(frozen=True)
class Triangles:
    triangles: Sequence[Triangle]
    showdown: bool

    def draw(self, near: int, narrow: bool = False) -> Picture:
        size = WIDE if not narrow else NARROW_SHOWDOWN if self.showdown else NARROW
        middle = size.slot_height + 2 * MARGIN
        if len(self.triangles[0].sides) > 1:
            middle += size.slot_height + size.card[1] + 2 * MARGIN
        shapes: list[Shape] = [Segment(MARGIN, middle, size.width - MARGIN, middle, DARK_FELT)]
        for number, triangle in enumerate(self.triangles):
            # The far seat's side of the table is turned half round.
            turn = 1 if triangle.seat == near else -1
            x = size.width / 2 + turn * (size.width / 4) * (1 if number % 2 else -1)
            y = middle + turn * (size.slot_height / 2 + MARGIN)
            shapes += _triangle(triangle, x, y, turn, size)
        return Picture(size.width, 2 * middle, shapes)

    def write(self, seat: int) -> Iterator[str]:
        for triangle in self.triangles:
            if triangle.seat == seat:
                for side, ends in zip(triangle.sides, CORNERS_OF_SIDE, strict=False):
                    yield _written(side, [triangle.corners[end] for end in ends])


def _written(side: Side, corners: Sequence[Card]) -> str:
    line = layout(
        "    {mark} {name:<11}  {corners} [{cards}{assassin}]",
        mark="→" if side.lit else " ",
        name=side.name,
        corners=write_cards(corners),
        cards=write_cards(side.cards),
        assassin=f" !{write_cards([side.assassin])}" if side.assassin else "",
    )
    boost = message("boost +{amount}", amount=side.boost) if side.boost else ""
    return join("  ", filter(None, [line, _dotted(boost, side.state, side.total, side.payment)]))


def _dotted(*parts: str) -> str:
    return join(" · ", filter(None, parts))


def _triangle(triangle: Triangle, x: float, y: float, turn: int, size: Measures) -> Iterator[Shape]:
    """(x, y) is the middle of its front."""
    card_width, card_height = size.card
    half = turn * (size.width / 4 - card_width / 2 - size.width / 100)
    wings = y + turn * (size.slot_height + MARGIN)
    left, right = (x - half, y), (x + half, y)
    apex = (x, wings + turn * ((size.slot_height + card_height) / 2 + MARGIN))
    for start, end in [(left, right), (apex, left), (apex, right)][: len(triangle.sides)]:
        yield Segment(*start, *end, PALE)
    corners = (apex, left, right)[-len(triangle.corners) :]
    for card, (across, down) in zip(triangle.corners, corners, strict=True):
        yield from draw_card(card, across - card_width / 2, down - card_height / 2, size.card_scale)
    spread = turn * (size.width / 4 + size.slot_width) / 4
    centres = [(x, y), (x - spread, wings), (x + spread, wings)]
    for side, centre in zip(triangle.sides, centres, strict=False):
        yield from _side(side, *centre, size)


def _side(side: Side, x: float, y: float, size: Measures) -> Iterator[Shape]:
    left, top = x - size.slot_width / 2, y - size.slot_height / 2
    edge = (GOLD, 2) if side.lit else (FELT, 1)
    yield Box(left, top, size.slot_width, size.slot_height, DARK_FELT, *edge, 6, side.key)
    (width, height), left, top = size.card, left + MARGIN, top + MARGIN
    for place, card in enumerate(side.cards):
        yield from draw_card(card, left + place * (width + 1), top, size.card_scale)
    if side.assassin is not None:
        across = left + size.slot_width - 2 * MARGIN - width
        yield from draw_card(side.assassin, across, top, size.card_scale, BLADE)
    if side.boost:
        yield from _tag(f"+{side.boost}", left, top + height, width, GOLD, INK)
    rows = [_dotted(side.name, side.state), _dotted(side.total, side.payment)]
    if size != WIDE:  # the rows have no room for more, and a phone has none for more rows
        rows = [join(" ", filter(None, [side.name, side.payment])), side.total]
        if side.state:
            yield from _tag(side.state, left + 1.25 * width, top + height, 1.75 * width, INK, GOLD)
    for row, text in enumerate(rows[: size.text_rows]):
        baseline = top + height + (row + 1) * (size.text_size + 2)
        if text:
            yield Text(x, baseline, text, size.text_size, GOLD if row else PALE, "middle")


def _tag(text: str, x: float, y: float, width: float, fill: str, ink: str) -> Iterator[Shape]:
    """It lies over the feet of cards that end at `y`."""
    yield Box(x, y - 9, width, 13, fill, radius=6)
    yield Text(x + width / 2, y + 2, text, 13, ink, "middle", fill == GOLD)
