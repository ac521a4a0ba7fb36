"""What both kinds of table are drawn with: cards, rows of cards, and captions."""

from collections.abc import Iterator, Sequence

from ..messages import COMMA, join
from ..scene import Card, Place, Scene
from ..scene_text import labelled, seat_word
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
HEADER = 44
SUIT_SIGNS = dict(zip("SHCD", "♠♥♣♦", strict=True))


def face(card: Card) -> tuple[str, str, bool]:
    """Its index, the sign under that, and whether it is red. A number card has no sign."""
    assert card.name is not None
    first, second = card.name
    if second == "J":
        return "大" if first == "R" else "小", "王", first == "R"
    if second.isdigit():
        return second, "", first == "R"
    return first.replace("T", "10"), SUIT_SIGNS[second], second in "HD"


def draw_card(card: Card, x: float, y: float, edge: str | None = None) -> Iterator[Shape]:
    fill = BACK if card.name is None else MARKED_PAPER if card.marked else PAPER
    stroke = edge or (PALE if card.name is None else EDGE)
    yield Box(x, y, CARD_WIDTH, CARD_HEIGHT, fill, stroke, 3 if edge else 1)
    if card.name is None:
        return
    index, sign, red = face(card)
    ink = RED if red else INK
    if sign:
        yield Text(
            x + 11,
            y + 19,
            index,
            17 if index.isascii() and len(index) == 1 else 15,
            ink,
            "middle",
            True,
        )
        yield Text(x + 11, y + 37, sign, 15 if sign == "王" else 17, ink, "middle", True)
    else:
        yield Text(x + CARD_WIDTH / 2, y + 38 - 5 * card.marked, index, 30, ink, "middle", True)
        if card.marked:
            yield Text(x + CARD_WIDTH / 2, y + 49, "★", 13, ink, "middle")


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
        yield from draw_card(card, x - align * width + place * step, y)


def draw_cloth(scene: Scene, width: float, height: float) -> Iterator[Shape]:
    yield Box(0, 0, width, height, FELT, radius=0)
    yield Box(0, 0, width, HEADER, DARK_FELT, radius=0)
    yield Text(16, 29, scene.title, 18)
    yield Text(width - 16, 28, join("  ·  ", [*scene.facts, *scene.legend]), 15, GOLD, "end")


def caption(scene: Scene, place: Place, label: str) -> tuple[str, str, str]:
    """A seat's name, what is known of it, and the colour to write the name in."""
    moving = scene.to_move == place.seat
    result = f"  {scene.returns[place.seat]:+}" if scene.returns else ""
    notes = join(COMMA, filter(None, [*place.tags, place.hidden_count]))
    return join("", ["▶ " * moving, label, result]), notes, GOLD if moving else CHALK


def footer(scene: Scene) -> Sequence[str]:
    if scene.to_move is None:
        return scene.scoring
    return [labelled(seat_word(scene.to_move), scene.prompt)]
