"""What both kinds of table are drawn with: cards, rows of cards, and captions."""

from collections.abc import Iterator, Sequence

from ..messages import COMMA, join
from ..scene import Card, Place, Scene
from ..text.scene_text import labelled, seat_word
from .shapes import (
    BACK,
    CHALK,
    DARK_FELT,
    EDGE,
    FELT,
    GOLD,
    INK,
    MARKED_PAPER,
    PALE,
    PAPER,
    RED,
    Box,
    Shape,
    Text,
)

CARD_WIDTH, CARD_HEIGHT = 40, 54
STEP, BACK_STEP = 21, 7
"""How much of a covered card shows."""
LIFT = 7
"""Of a fresh card."""
HEADER, LINE_HEIGHT = 44, 19
SUIT_SIGNS = dict(zip("SHCD", "♠♥♣♦", strict=True))


def face(card: Card) -> tuple[str, str, bool]:
    """Its index, the sign under that, and whether it is red. Only a suit or a joker has a sign."""
    assert card.name is not None
    first, last = card.name[:-1], card.name[-1:]
    if card.name in ("BJ", "RJ"):
        return "大" if first == "R" else "小", "王", first == "R"
    if pip(card):
        return last, "", first == "R"
    if len(first) == 1 and last in SUIT_SIGNS:
        return first.replace("T", "10"), SUIT_SIGNS[last], last in "HD"
    return card.name, "", False


def pip(card: Card) -> str:
    """What tells a red number card from a black one, without their colours."""
    name = card.name or ""
    return {"R": "♦", "B": "♠"}.get(name[:-1], "") if name[-1:].isdigit() else ""


def draw_card(
    card: Card, x: float, y: float, scale: float = 1, edge: str | None = None
) -> Iterator[Shape]:
    fill = BACK if card.name is None else MARKED_PAPER if card.marked else PAPER
    stroke = edge or (PALE if card.name is None else EDGE)
    yield Box(x, y, scale * CARD_WIDTH, scale * CARD_HEIGHT, fill, stroke, 3 * scale if edge else 1)
    if card.name is None:
        return
    index, sign, red = face(card)
    if sign:
        narrow = index.isascii() and len(index) == 1
        marks = [(11, 19, index, 17 if narrow else 15), (11, 37, sign, 15 if sign == "王" else 17)]
    elif pip(card):
        marks = [(23, 41, index, 30), (9.5, 15, pip(card), 15), (31, 16, "★" * card.marked, 13)]
    else:
        marks = [(11, 19, index, 17 if len(index) == 1 else 28 / len(index))]
    for across, down, text, size in marks:
        if text:
            at, ink = (x + scale * across, y + scale * down), RED if red else INK
            yield Text(*at, text, scale * size, ink, "middle", bool(sign or pip(card)))


def row_step(cards: Sequence[Card], room: float, step: float = STEP) -> float:
    wanted = BACK_STEP if all(card.name is None for card in cards) else step
    return min(wanted, (room - CARD_WIDTH) / max(len(cards) - 1, 1))


def draw_row(
    cards: Sequence[Card],
    x: float,
    y: float,
    room: float,
    align: float = 0.5,
    step: float = STEP,
    lit: bool = False,
) -> Iterator[Shape]:
    """`align` is the share of the row that lies to the left of `x`."""
    step = row_step(cards, room, step)
    width = CARD_WIDTH + step * (len(cards) - 1)
    if lit and cards:
        yield Box(x - align * width - 4, y - 4, width + 8, CARD_HEIGHT + 8, GOLD, radius=7)
    for place, card in enumerate(cards):
        yield from draw_card(card, x - align * width + place * step, y - LIFT * card.fresh)


def draw_cloth(scene: Scene, width: float, height: float) -> Iterator[Shape]:
    yield Box(0, 0, width, height, FELT, radius=0)
    yield Box(0, 0, width, HEADER, DARK_FELT, radius=0)
    yield Text(16, 29, scene.title, 18)
    yield Text(width - 16, 28, join(" · ", [*scene.facts, *scene.legend]), 14, GOLD, "end")


def caption(scene: Scene, place: Place, label: str) -> tuple[str, str, str]:
    """A seat's name, what is known of it, and the colour to write the name in."""
    moving = scene.to_move == place.seat
    result = f"  {scene.returns[place.seat]:+}" if scene.returns else ""
    notes = join(COMMA, filter(None, [*place.tags, place.hidden_count]))
    return join("", ["▶ " * moving, label, result]), notes, GOLD if moving else CHALK


def footer(scene: Scene) -> Sequence[str]:
    if scene.to_move is None:
        return scene.scoring
    return [*scene.notes, labelled(seat_word(scene.to_move), scene.prompt)]


def draw_footer(
    lines: Sequence[str], width: float, bottom: float, height: float
) -> Iterator[Shape]:
    yield Box(0, bottom - height, width, height, DARK_FELT, radius=0)
    for number, line in enumerate(lines):
        y = bottom - height / 2 + 5 + LINE_HEIGHT * (number - (len(lines) - 1) / 2)
        yield Text(width / 2, y, line, 14, anchor="middle")
