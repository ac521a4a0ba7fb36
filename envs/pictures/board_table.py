"""A game's own board, with the viewer's seat below it and the others above."""

from collections.abc import Iterator, Sequence

from ..messages import NEW_LINE
from ..scene import Place, Scene
from .parts import CARD_WIDTH, HEADER, caption, draw_cloth, draw_footer, draw_row, footer
from .picture import Picture
from .shapes import PALE, Shape, Text, shifted

LEAST_WIDTH, HAND, FOOTER = 720, 84, 52
PILE_ROOM = 120


def lay_out(scene: Scene, board: Picture, near: int, labels: Sequence[str]) -> Picture:
    own, *others = [*scene.places[near:], *scene.places[:near]]
    width, top = max(board.width, LEAST_WIDTH), HEADER + HAND * len(others)
    bottom = top + board.height
    height = bottom + HAND + FOOTER
    shapes = list(draw_cloth(scene, width, height))
    shapes += [shifted(shape, (width - board.width) / 2, top) for shape in board.shapes]
    for row, place in enumerate(others):
        shapes += _seat(scene, place, labels[place.seat], HEADER + HAND * row + 24, width)
    shapes += _seat(scene, own, labels[near], bottom + 22, width)
    # What is worked out over several lines can be seen on the board.
    lines = [line for line in footer(scene) if NEW_LINE not in line]
    return Picture(width, height, [*shapes, *draw_footer(lines, width, height, FOOTER)])


def _seat(scene: Scene, place: Place, label: str, y: float, width: float) -> Iterator[Shape]:
    name, notes, colour = caption(scene, place, label)
    yield from (Text(16, y + 20, name, 16, colour), Text(16, y + 40, notes, 13, PALE))
    piles = [pile for pile in scene.piles if pile.owner == place.seat]
    yield from draw_row(place.hand, 210, y, width - 226 - PILE_ROOM * len(piles), 0, CARD_WIDTH + 1)
    for number, pile in enumerate(piles):
        x = width - 16 - PILE_ROOM * number
        yield Text(x, y - 6, pile.short_label or pile.label, 13, PALE, "end")
        yield from draw_row(pile.cards, x, y, PILE_ROOM - 8, 1, 32)
