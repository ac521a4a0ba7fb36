"""Shapes as SVG."""

import base64
import io
from collections.abc import Iterable
from html import escape
from pathlib import Path

from .shapes import BOLD, REGULAR, Box, Segment, Shape


def markup(shape: Shape) -> str:
    if isinstance(shape, Box):
        x, y, width, height, fill, stroke, thickness, radius, key = shape
        edge = f' stroke="{stroke}" stroke-width="{thickness:g}"' if stroke else ""
        tag = f' data-key="{escape(key)}"' if key else ""
        return (
            f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="{radius:g}" '
            f'fill="{fill or "none"}"{edge}{tag}/>'
        )
    if isinstance(shape, Segment):
        x1, y1, x2, y2, stroke, thickness = shape
        return (
            f'<path d="M{x1:g} {y1:g}L{x2:g} {y2:g}" stroke="{stroke}" '
            f'stroke-width="{thickness:g}"/>'
        )
    x, y, text, size, fill, anchor, bold = shape
    weight = ' font-weight="bold"' * bold
    printable = "".join(each if each.isprintable() else " " for each in text)  # XML bars the rest
    return (
        f'<text x="{x:g}" y="{y:g}" font-size="{size:g}" fill="{fill}" '
        f'text-anchor="{anchor}"{weight}>{escape(printable)}</text>'
    )


def font_faces(characters: Iterable[str]) -> str:
    """CSS that holds the fonts' glyphs for these characters."""
    text = "".join(characters)
    return "".join(
        f"@font-face{{font-family:Paizhuo;font-weight:{weight};"
        f"src:url(data:font/woff;base64,{_cut_down(path, text)})}}"
        for path, weight in ((REGULAR, "normal"), (BOLD, "bold"))
    )


def _cut_down(path: Path, text: str) -> str:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    font, cutter, file = TTFont(path, recalcTimestamp=False), subset.Subsetter(), io.BytesIO()
    cutter.populate(text=text)
    cutter.subset(font)
    font.flavor = "woff"
    font.save(file)
    return base64.b64encode(file.getvalue()).decode()
