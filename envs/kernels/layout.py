"""Flat int8 vectors whose parts have names: observations, hidden state, action features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Field(NamedTuple):
    name: str
    shape: tuple[int, ...]
    meaning: str
    high: int = 1
    low: int = 0
    match_only: bool = False
    """The field is zero outside matches."""


class Layout:
    """Kernels see such a vector as a record, so they write `o.hand[rank]` and never an offset."""

    def __init__(self, *fields: Field) -> None:
        self.fields = fields
        self.dtype = np.dtype([(field.name, "i1", field.shape) for field in fields])
        self.size = self.dtype.itemsize
        self.low = self.each(lambda field: field.low).astype(np.int8)
        self.high = self.each(lambda field: field.high).astype(np.int8)

    def each(self, value: Callable[[Field], float]) -> np.ndarray:
        """A vector that has `value(field)` at each of the field's places."""
        sizes = [self.dtype[field.name].itemsize for field in self.fields]
        return np.repeat([value(field) for field in self.fields], sizes)

    def zeros(self, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Fresh vectors, and the same memory as records."""
        vectors = np.zeros((rows, self.size), np.int8)
        return vectors, self.records(vectors)

    def records(self, vectors: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(vectors, np.int8).view(self.dtype)[..., 0]

    def split(self, vectors: np.ndarray) -> dict[str, np.ndarray]:
        """The named fields of one vector or of a batch of them."""
        records = self.records(vectors)
        return {field.name: records[field.name] for field in self.fields}

    def markdown(self) -> str:
        lines = ["| Field | Offset | Shape | Values | Meaning |", "|---|---|---|---|---|"]
        offset = 0
        for name, shape, meaning, high, low, _ in self.fields:
            size = " × ".join(map(str, shape)) or "1"
            lines.append(f"| `{name}` | {offset} | {size} | {low} to {high} | {meaning} |")
            offset += self.dtype[name].itemsize
        return "\n".join(lines)
