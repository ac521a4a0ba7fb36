"""A drawn table, and the forms in which it can be had."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..errors import InputError, checked_language
from ..messages import translate
from ..system.files import write_whole
from .shapes import Shape, Text
from .svg import font_faces, markup


@dataclass(frozen=True)
class Picture:
    """A drawing made of plain shapes, such as `table.picture()` gives. A notebook shows it.

    >>> from paizhuo import envs
    >>> picture = envs.Table("banzipao", seed=0).picture(0).in_language("zh")
    >>> picture.rgb(scale=0.5).shape
    (360, 460, 3)
    """

    width: float
    """In pixels, at scale 1."""
    height: float
    """In pixels, at scale 1."""
    shapes: Sequence[Shape] = field(repr=False)
    """Boxes, segments and texts, in the order in which they are drawn."""

    @property
    def characters(self) -> set[str]:
        """Those in its texts."""
        return {each for shape in self.shapes if isinstance(shape, Text) for each in shape.text}

    def in_language(self, language: str) -> "Picture":
        """The same picture with its texts in "en" or "zh"."""
        checked_language(language)
        shapes = [
            shape._replace(text=translate(shape.text, language))
            if isinstance(shape, Text)
            else shape
            for shape in self.shapes
        ]
        return replace(self, shapes=shapes)

    def svg(self, with_fonts: bool = True) -> str:
        """The text of an SVG file. With its fonts inside, it looks the same on every machine."""
        style = f"<style>{font_faces(self.characters)}</style>" if with_fonts else ""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width:g} {self.height:g}" '
            f'width="{self.width:g}" font-family="Paizhuo, sans-serif">'
            f"{style}{''.join(map(markup, self.shapes))}</svg>"
        )

    def rgb(self, scale: float = 1) -> np.ndarray:
        """The pixels, as a [height, width, 3] array of uint8, with both sides times `scale`."""
        from .raster import paint  # Pillow is not needed until something is drawn

        return np.array(paint(self.width, self.height, self.shapes, scale))

    def png(self, scale: float = 1) -> bytes:
        """The bytes of a PNG file, with both sides times `scale`."""
        from .raster import paint

        file = io.BytesIO()
        paint(self.width, self.height, self.shapes, scale).save(file, "png")
        return file.getvalue()

    def save(self, path: str | Path, scale: float = 2) -> None:
        """Write a `.svg` or a `.png` file, by the path's suffix. `scale` is for a PNG."""
        file = Path(path).expanduser()
        if file.suffix.lower() not in (".svg", ".png"):
            raise InputError(f"a picture is saved as .svg or .png, not as {file.name}")
        write_whole(file, self.png(scale) if file.suffix.lower() == ".png" else self.svg())

    def _repr_png_(self) -> bytes:
        return self.png()
