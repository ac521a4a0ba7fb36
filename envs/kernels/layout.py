"""Flat int8 vectors whose parts have names: observations, hidden state, action features."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Field(NamedTuple):
    """A named part of a `Layout`: its shape, what it means, and the range of its values."""

    name: str
    shape: tuple[int, ...]
    meaning: str
    high: int = 1
    low: int = 0
    match_only: bool = False
    """The field is zero outside matches."""


class Layout:
    """The named fields of a flat int8 vector, such as an observation.

    Kernels see the vector as a record, so they write `o.hand[rank]` and never an offset. `size` is
    its length, and `low` and `high` bound each of its numbers.

    >>> layout = Layout(Field("card", (3,), "the own card"), Field("bet", (), "the stake", high=2))
    >>> layout.split(np.array([0, 1, 0, 2]))["card"].tolist()
    [0, 1, 0]
    """

    def __init__(self, *fields: Field) -> None:
        self.fields = fields
        self.dtype = np.dtype([(field.name, "i1", field.shape) for field in fields])
        self.size = self.dtype.itemsize
        self.low = self.each(lambda field: field.low).astype(np.int8)
        self.high = self.each(lambda field: field.high).astype(np.int8)

    def each(self, value: Callable[[Field], float]) -> np.ndarray:
        """A vector that has `value(field)` throughout each field."""
        sizes = [self.dtype[field.name].itemsize for field in self.fields]
        return np.repeat([value(field) for field in self.fields], sizes)

    def zeros(self, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Fresh vectors, and the same memory as records."""
        vectors = np.zeros((rows, self.size), np.int8)
        return vectors, self.records(vectors)

    def records(self, vectors: np.ndarray) -> np.ndarray:
        """The vectors as numpy records, which share their memory if they are contiguous int8."""
        return np.ascontiguousarray(vectors, np.int8).view(self.dtype)[..., 0]

    def split(self, vectors: np.ndarray) -> dict[str, np.ndarray]:
        """The named fields of one vector or of a batch of them."""
        records = self.records(vectors)
        return {field.name: records[field.name] for field in self.fields}

    def markdown(self) -> str:
        """A table of the fields, with their offsets and meanings."""
        lines = ["| Field | Offset | Shape | Values | Meaning |", "|---|---|---|---|---|"]
        offset = 0
        for name, shape, meaning, high, low, _ in self.fields:
            size = " × ".join(map(str, shape)) or "1"
            lines.append(f"| `{name}` | {offset} | {size} | {low} to {high} | {meaning} |")
            offset += self.dtype[name].itemsize
        return "\n".join(lines)
