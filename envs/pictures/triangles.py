"""Two seats facing each other across their triangles, front to front."""

from collections.abc import Iterator, Sequence

from ..scene import Scene, Side, Triangle
from .parts import CARD_HEIGHT, CARD_WIDTH, HEADER, caption, draw_card, draw_cloth, draw_row, footer
from .picture import Picture
from .shapes import BLADE, DARK_FELT, FELT, GOLD, PALE, Box, Line, Shape, Text

WIDTH, HAND = 720, 92
HALF_FRONT, DEPTH, GAP = 140, 176, 58
"""A triangle's half width and height, and from its front to the middle of the table."""
SLOT_WIDTH, SLOT_HEIGHT = 3 * CARD_WIDTH + 16, CARD_HEIGHT + 30


def board_height(scene: Scene) -> float:
    has_wings = len(scene.triangles[0].sides) > 1
    return 2 * (GAP + (DEPTH + 36 if has_wings else 56))


def board(scene: Scene, near: int) -> Picture:
    """The triangles alone."""
    height = board_height(scene)
    return Picture(WIDTH, height, list(_board(scene, near, height / 2)))


def lay_out(scene: Scene, near: int, labels: Sequence[str]) -> Picture:
    table = HEADER + 2 * HAND + board_height(scene)
    # Each duel's result is written at its lines, so only what is left over is listed.
    shown = {side.outcome for triangle in scene.triangles for side in triangle.sides}
    lines = [line for line in footer(scene) if line not in shown]
    shapes = [*draw_cloth(scene, WIDTH, table + 40), Box(0, table, WIDTH, 40, DARK_FELT, radius=0)]
    shapes += _board(scene, near, (HEADER + table) / 2)
    shapes += [Text(WIDTH / 2, table + 25, line, anchor="middle") for line in lines]
    for place in scene.places:
        y = table - HAND + 26 if place.seat == near else HEADER + 26
        name, notes, colour = caption(scene, place, labels[place.seat])
        shapes += [Text(16, y + 20, name, 16, colour), Text(16, y + 40, notes, 13, PALE)]
        piles = [pile for pile in scene.piles if pile.owner == place.seat]
        room = WIDTH - 226 - 120 * len(piles)
        shapes += draw_row(place.hand, 210, y, room, 0, CARD_WIDTH + 1)
        for number, pile in enumerate(piles):
            x = WIDTH - 16 - 120 * number
            shapes.append(Text(x, y - 6, pile.short_label or pile.label, 13, PALE, "end"))
            shapes += draw_row(pile.cards, x, y, 112, 1, 32)
    return Picture(WIDTH, table + 40, shapes)


def _board(scene: Scene, near: int, middle: float) -> Iterator[Shape]:
    yield Line(16, middle, WIDTH - 16, middle, DARK_FELT)
    for number, triangle in enumerate(scene.triangles):
        # The far seat's side of the table is turned half round.
        turn = 1 if triangle.seat == near else -1
        x = WIDTH / 2 + turn * (WIDTH / 4) * (1 if number % 2 else -1)
        yield from _triangle(triangle, x, middle + turn * GAP, turn)


def _triangle(triangle: Triangle, x: float, y: float, turn: int) -> Iterator[Shape]:
    left, right = (x - turn * HALF_FRONT, y), (x + turn * HALF_FRONT, y)
    apex = (x, y + turn * DEPTH)
    for start, end in [(left, right), (apex, left), (apex, right)][: len(triangle.sides)]:
        yield Line(*start, *end, PALE)
    corners = (apex, left, right)[-len(triangle.corners) :]
    for card, (corner_x, corner_y) in zip(triangle.corners, corners, strict=True):
        yield from draw_card(card, corner_x - CARD_WIDTH / 2, corner_y - CARD_HEIGHT / 2)
    wing = y + turn * 0.56 * DEPTH
    centres = [(x, y), (x - turn * 90, wing), (x + turn * 90, wing)]
    for side, centre in zip(triangle.sides, centres, strict=False):
        yield from _side(side, triangle.seat, *centre)


def _side(side: Side, seat: int, x: float, y: float) -> Iterator[Shape]:
    left, top = x - SLOT_WIDTH / 2, y - SLOT_HEIGHT / 2
    edge = (GOLD, 3) if side.lit else (FELT, 1)
    yield Box(left, top, SLOT_WIDTH, SLOT_HEIGHT, DARK_FELT, *edge, 8, f"{seat}:{side.name}")
    for place, card in enumerate(side.cards):
        yield from draw_card(card, left + 5 + place * (CARD_WIDTH + 1), top + 5)
    if side.assassin is not None:
        yield from draw_card(side.assassin, left + SLOT_WIDTH - CARD_WIDTH - 5, top + 5, BLADE)
    colour = GOLD if side.note else PALE
    yield Text(
        x,
        top + SLOT_HEIGHT - 7,
        side.note or side.name,
        15 - 3 * (len(side.note) > 17),
        colour,
        "middle",
    )
