"""Randomness without a generator: every draw is a hash of a key and a label."""

import hashlib

import numpy as np

from .bits import count, nth
from .compiling import kernel


def stream_key(stream: str, seed: int) -> int:
    """The key from which a stream's deals are forked, one for each deal number."""
    digest = hashlib.sha256(f"{stream}/{seed}".encode()).digest()
    return int.from_bytes(digest[:8], "little", signed=True)


@kernel
def fork(key: int, label: int) -> int:
    """A new key, unrelated to those of other labels (the SplitMix64 function)."""
    mixed = np.uint64(key) + np.uint64(label + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(mixed ^ (mixed >> np.uint64(31)))  # pyright: ignore[reportReturnType]


@kernel
def draw(key: int, label: int, choices: int) -> int:
    """A number from 0 to `choices` - 1, each as likely."""
    return ((fork(key, label) & ((1 << 48) - 1)) * choices) >> 48


@kernel
def draw_member(key: int, label: int, bits: int) -> int:
    """The index of one of the set bits, each as likely."""
    return nth(bits, draw(key, label, count(bits)))


@kernel
def draw_subset(key: int, bits: int, size: int) -> int:
    """`size` of the set bits, each choice as likely."""
    chosen = 0
    for label in range(size):
        chosen |= 1 << draw_member(key, label, bits & ~chosen)
    return chosen


@kernel
def shuffled(key: int, size: int) -> np.ndarray:
    """The numbers from 0 to `size` - 1 in random order."""
    order = np.empty(size, np.int64)
    for place in range(size):  # `np.arange` is slow to compile
        order[place] = place
    for last in range(size - 1, 0, -1):
        other = draw(key, last, last + 1)
        order[last], order[other] = order[other], order[last]
    return order
