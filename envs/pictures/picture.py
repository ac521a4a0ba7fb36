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
    width: float
    height: float
    shapes: Sequence[Shape] = field(repr=False)

    @property
    def characters(self) -> set[str]:
        return {each for shape in self.shapes if isinstance(shape, Text) for each in shape.text}

    def in_language(self, language: str) -> "Picture":
        checked_language(language)
        shapes = [
            shape._replace(text=translate(shape.text, language))
            if isinstance(shape, Text)
            else shape
            for shape in self.shapes
        ]
        return replace(self, shapes=shapes)

    def svg(self, with_fonts: bool = True) -> str:
        """With its fonts inside, it looks the same on every machine."""
        style = f"<style>{font_faces(self.characters)}</style>" if with_fonts else ""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width:g} {self.height:g}" '
            f'width="{self.width:g}" font-family="Paizhuo, sans-serif">'
            f"{style}{''.join(map(markup, self.shapes))}</svg>"
        )

    def rgb(self, scale: float = 1) -> np.ndarray:
        """[height, width, 3] uint8."""
        from .raster import paint  # Pillow is not needed until something is drawn

        return np.array(paint(self.width, self.height, self.shapes, scale))

    def png(self, scale: float = 1) -> bytes:
        from .raster import paint

        file = io.BytesIO()
        paint(self.width, self.height, self.shapes, scale).save(file, "png")
        return file.getvalue()

    def save(self, path: str | Path, scale: float = 2) -> None:
        file = Path(path).expanduser()
        if file.suffix.lower() not in (".svg", ".png"):
            raise InputError(f"a picture is saved as .svg or .png, not as {file.name}")
        write_whole(file, self.png(scale) if file.suffix.lower() == ".png" else self.svg())

    def _repr_png_(self) -> bytes:
        return self.png()
