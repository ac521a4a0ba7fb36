"""Scenes as pictures: laid out once as plain shapes, then written as SVG or as pixels."""

from .picture import Picture

__all__ = ["Picture"]
