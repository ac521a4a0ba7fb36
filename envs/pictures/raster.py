"""Shapes as pixels."""

import functools
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from .shapes import BOLD, REGULAR, Box, Segment, Shape

OVERSAMPLING = 2
"""Pillow does not smooth edges, so the picture is drawn larger and shrunk."""
ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def paint(width: float, height: float, shapes: Sequence[Shape], scale: float) -> Image.Image:
    zoom = scale * OVERSAMPLING
    size = (round(width * scale) * OVERSAMPLING, round(height * scale) * OVERSAMPLING)
    image = Image.new("RGB", size)
    pen = ImageDraw.Draw(image)
    for shape in shapes:
        if isinstance(shape, Box):
            corners = (shape.x, shape.y, shape.x + shape.width, shape.y + shape.height)
            box, edge = [zoom * each for each in corners], round(zoom * shape.thickness)
            pen.rounded_rectangle(box, zoom * shape.radius, shape.fill, shape.stroke, edge)
        elif isinstance(shape, Segment):
            ends = [zoom * each for each in shape[:4]]
            pen.line(ends, shape.stroke, round(zoom * shape.thickness))
        else:
            font, text = _font(zoom * shape.size, shape.bold), " ".join(shape.text.splitlines())
            pen.text(
                (zoom * shape.x, zoom * shape.y), text, shape.fill, font, ANCHORS[shape.anchor]
            )
    return image.reduce(OVERSAMPLING)


@functools.lru_cache(maxsize=64)
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(BOLD if bold else REGULAR), size)  # Pillow 10.1 takes no Path
