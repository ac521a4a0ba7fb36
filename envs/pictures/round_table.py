"""Four seats round a table. Play goes anticlockwise, as in China."""

from collections.abc import Iterator, Sequence

from ..scene import Place, Scene
from .parts import CARD_HEIGHT, caption, draw_cloth, draw_footer, draw_row, footer
from .picture import Picture
from .shapes import GOLD, PALE, Shape, Text

WIDTH, HEIGHT, FOOTER = 920, 720, 142
MIDDLE, MARGIN = WIDTH / 2, 20
BOTTOM, RIGHT, TOP, LEFT = range(4)
SIDE_ROOM, CARDS_A_ROW, ROW_STEP = 250, 11, 43
SIDE_Y = 262
# Where each seat's play lies, and how it is aligned there.
PLAYS = {
    BOTTOM: (MIDDLE, 388, 0.5),
    RIGHT: (620, 290, 1),
    TOP: (MIDDLE, 192, 0.5),
    LEFT: (300, 290, 0),
}


def lay_out(scene: Scene, near: int, labels: Sequence[str]) -> Picture:
    shapes = list(draw_cloth(scene, WIDTH, HEIGHT))
    for place in scene.places:
        side = (place.seat - near) % len(scene.places) * 4 // len(scene.places)
        draw_hand = _end_hand if side in (TOP, BOTTOM) else _side_hand
        shapes += [*draw_hand(scene, place, labels[place.seat], side), *_play(place, side)]
    shapes += [*_piles(scene), *draw_footer(footer(scene), WIDTH, HEIGHT, FOOTER)]
    return Picture(WIDTH, HEIGHT, shapes)


def _end_hand(scene: Scene, place: Place, label: str, side: int) -> Iterator[Shape]:
    name, notes, colour = caption(scene, place, label)
    cards_y, text_y = (82, 70) if side == TOP else (488, 564)
    yield Text(MIDDLE - 6, text_y, name, 16, colour, "end")
    yield Text(MIDDLE + 6, text_y, notes, 14, PALE)
    yield from draw_row(place.hand, MIDDLE, cards_y, WIDTH - 2 * MARGIN)


def _side_hand(scene: Scene, place: Place, label: str, side: int) -> Iterator[Shape]:
    name, notes, colour = caption(scene, place, label)
    x, anchor, align = (MARGIN, "start", 0) if side == LEFT else (WIDTH - MARGIN, "end", 1)
    yield Text(x, SIDE_Y, name, 16, colour, anchor)
    yield Text(x, SIDE_Y + 20, notes, 14, PALE, anchor)
    face_up = any(card.name for card in place.hand)
    in_a_row = CARDS_A_ROW if face_up and len(place.hand) > 13 else max(len(place.hand), 1)
    for row, first in enumerate(range(0, len(place.hand), in_a_row)):
        cards = place.hand[first : first + in_a_row]
        yield from draw_row(cards, x, SIDE_Y + 30 + row * ROW_STEP, SIDE_ROOM + 10, align)


def _play(place: Place, side: int) -> Iterator[Shape]:
    x, y, align = PLAYS[side]
    yield from draw_row(place.played, x, y, 330 if align == 0.5 else 155, align, lit=place.on_top)
    if place.said:
        below = CARD_HEIGHT + 22 if place.played else 34
        anchor = "start" if align == 0 else "end" if align == 1 else "middle"
        yield Text(x, y + below, place.said, 14 if place.played else 20, GOLD, anchor)


def _piles(scene: Scene) -> Iterator[Shape]:
    """The first at the left, and any others side by side at the right."""
    for number, pile in enumerate(scene.piles):
        room = SIDE_ROOM if number == 0 else 330 / (len(scene.piles) - 1) - 8
        x = MARGIN if number == 0 else WIDTH - MARGIN - (number - 1) * (room + 8)
        yield Text(x, 162, pile.label, 13, PALE, "end" if number else "start")
        yield from draw_row(pile.cards, x, 170, room, min(number, 1))
