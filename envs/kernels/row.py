"""The fields that every game's row has, and the set of legal actions kept in it."""

from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from .bits import BYTE_WORDS, count, has, nth, put_bytes
from .compiling import inlined, kernel

Row: TypeAlias = Any
"""One record of a structured array. Its fields are attributes, in kernels and in Python."""

Rows: TypeAlias = Any
"""A structured array of them."""

NOBODY = -1
WORD_BITS = 64


def row_dtype(
    *,
    seats: int,
    actions: int,
    options: Iterable[str],
    fields: Sequence[tuple[Any, ...]],
    match_fields: Sequence[tuple[Any, ...]] = (),
) -> np.dtype:
    """A game's row: the shared fields, then its own, which start each deal at zero.

    An episode is one deal or a match. `episode`, with the `match_fields`, outlives a deal.
    """
    episode = [
        ("key", "i8"),  # all of the episode's chance
        ("max_deals", "i8"),  # 0 unless this is a match
        ("deals", "i8"),  # finished so far
        ("over", "?"),
        ("truncated", "?"),
        ("returns", "i8", (seats,)),
        *match_fields,
    ]
    shared = [
        ("rules", record_dtype([(name, "i8") for name in options])),
        ("episode", record_dtype(episode)),
        ("seat", "i8"),
        ("phase", "i8"),
        ("over", "?"),
        ("returns", "i8", (seats,)),
        ("legal", "i8", (-(-actions // WORD_BITS),)),
    ]
    return record_dtype([*shared, *fields])


class RowRecord(np.void):
    """A record whose fields are attributes. Python reads it three times as fast as `np.record`."""

    def __getattr__(self, name: str) -> Any:
        try:
            value = self[name]
        except ValueError:
            raise AttributeError(f"the row has no field {name!r}") from None
        return value.view((RowRecord, value.dtype)) if type(value) is np.void else value

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def record_dtype(fields: Sequence[tuple[Any, ...]]) -> np.dtype:
    """A structured dtype whose fields are attributes, in kernels and in Python."""
    return np.dtype((RowRecord, np.dtype(list(fields), align=True)))


def copy_rows(rows: np.ndarray) -> np.ndarray:
    """A copy made in one piece; numpy's own goes field by field and is many times slower."""
    return np.frombuffer(bytearray(rows.tobytes()), rows.dtype)


def take_rows(rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Copies of these rows, each made in one piece."""
    return rows.view(f"V{rows.itemsize}")[indices].view(rows.dtype)


def put_rows(rows: np.ndarray, indices: np.ndarray, new: np.ndarray) -> None:
    """Overwrite these rows, each in one piece."""
    rows.view(f"V{rows.itemsize}")[indices] = new.view(f"V{rows.itemsize}")


def joined_rows(parts: Sequence[np.ndarray]) -> np.ndarray:
    """These arrays of rows as one."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


@kernel
def allow(s: Row, action: int) -> None:
    s.legal[action >> 6] |= np.int64(1) << (action & 63)


@inlined
def allow_each(s: Row, first: int, offsets: int) -> None:
    """Allow action `first` + i for every set bit i of `offsets`."""
    word, shift = first >> 6, first & 63
    s.legal[word] |= np.int64(offsets) << shift
    if shift and word + 1 < len(s.legal):
        s.legal[word + 1] |= offsets >> (WORD_BITS - shift)


@kernel
def allows(s: Row, action: int) -> bool:
    return 0 <= action < WORD_BITS * len(s.legal) and has(s.legal[action >> 6], action & 63)


def unpacked(s: Row) -> Row:
    """The row's fields as plain attributes, which Python reads many times faster. Do not write."""
    fields = ((name, s[name]) for name in s.dtype.names)
    return SimpleNamespace(
        **{name: unpacked(each) if isinstance(each, np.void) else each for name, each in fields}
    )


def legal_actions(s: Row) -> list[int]:
    """In rising order. For Python only."""
    return np.flatnonzero(np.unpackbits(s.legal.view(np.uint8), bitorder="little")).tolist()


@kernel
def count_legal(s: Row) -> int:
    total = 0
    for word in range(len(s.legal)):
        total += count(s.legal[word])
    return total


@kernel
def nth_legal(s: Row, position: int) -> int:
    word = before = total = 0
    for each in range(len(s.legal) - 1):
        total += count(s.legal[each])
        word, before = (each + 1, total) if total <= position else (word, before)
    return word * WORD_BITS + nth(s.legal[word], position - before)


@inlined
def write_mask(s: Row, mask: np.ndarray, actions: int) -> None:
    """Fill an int8 mask, a word at a time where it can. Constant `actions` leave it no loops."""
    words, rest = actions >> 6, actions & 63
    for word in range(words):
        write_bytes(mask, WORD_BITS * word, s.legal[word], 8)
    if rest:
        write_bytes(mask, WORD_BITS * words, s.legal[words], rest >> 3)
        for action in range(actions - (rest & 7), actions):
            mask[action] = has(s.legal[words], action & 63)


@inlined
def write_bytes(mask: np.ndarray, first: int, bits: int, size: int) -> None:
    for index in range(size):
        put_bytes(mask, first + 8 * index, BYTE_WORDS[(bits >> (8 * index)) & 0xFF])
