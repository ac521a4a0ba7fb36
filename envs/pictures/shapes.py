"""The shapes that every picture is made of, and their colours."""

from pathlib import Path
from typing import Literal, NamedTuple

FONTS = Path(__file__).parent / "fonts"
REGULAR, BOLD = FONTS / "regular.otf", FONTS / "bold.otf"

FELT, DARK_FELT, CHALK, PALE = "#1f6148", "#164734", "#ffffff", "#bfdccf"
GOLD, RED, INK = "#ffd166", "#c4161c", "#1b1b1f"
PAPER, MARKED_PAPER, BACK, EDGE = "#ffffff", "#ffefb8", "#35508f", "#77808a"


class Box(NamedTuple):
    """A rounded rectangle, from its top left corner. A colour of None is not drawn."""

    x: float
    y: float
    width: float
    height: float
    fill: str | None
    stroke: str | None = None
    thickness: float = 1
    radius: float = 4
    key: str | None = None
    """Names it for a `Target`, so that the card table can make it clickable."""


class Segment(NamedTuple):
    """A straight line between two points."""

    x1: float
    y1: float
    x2: float
    y2: float
    stroke: str
    thickness: float = 2


class Text(NamedTuple):
    """One line of text. `anchor` says which part of it is at `x`."""

    x: float
    y: float
    """Of the baseline."""
    text: str
    size: float = 15
    fill: str = CHALK
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False


Shape = Box | Segment | Text


def shifted(shape: Shape, across: float, down: float) -> Shape:
    if isinstance(shape, Segment):
        x1, y1, x2, y2 = shape[:4]
        return Segment(
            x1 + across, y1 + down, x2 + across, y2 + down, shape.stroke, shape.thickness
        )
    return shape._replace(x=shape.x + across, y=shape.y + down)
