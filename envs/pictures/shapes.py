"""The shapes that every picture is made of, and their colours."""

from pathlib import Path
from typing import Literal, NamedTuple

FONTS = Path(__file__).parent / "fonts"
REGULAR, BOLD = FONTS / "regular.otf", FONTS / "bold.otf"

FELT, DARK_FELT, CHALK, PALE = "#1f6148", "#164734", "#ffffff", "#bfdccf"
GOLD, RED, INK = "#ffd166", "#c4161c", "#1b1b1f"
PAPER, MARKED_PAPER, BACK, EDGE = "#ffffff", "#ffefb8", "#35508f", "#77808a"
BLADE = "#ff8c69"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str | None
    stroke: str | None = None
    thickness: float = 1
    radius: float = 4
    key: str | None = None
    """Lets a page find it."""


class Line(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    stroke: str
    thickness: float = 2


class Text(NamedTuple):
    x: float
    y: float
    """Of the baseline."""
    text: str
    size: float = 15
    fill: str = CHALK
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False


Shape = Box | Line | Text
