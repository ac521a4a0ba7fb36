"""Deals an update's examples out into minibatches."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Protocol, Self, TypeVar

import numpy as np

from ...agents.neural.decisions import Decisions
from ...agents.neural.layers import usual_size
from ..distributed.shards import each_in_a_thread


class Examples(Protocol):
    """Decisions to learn from, with whatever else the loss needs of each."""

    @property
    def decisions(self) -> Decisions: ...

    def take(self, rows: np.ndarray) -> Self: ...


Some = TypeVar("Some", bound=Examples)


def minibatches(count: int, parts: int, random: np.random.Generator) -> list[np.ndarray]:
    """Always `parts` of them, however few the examples: every rank must take as many steps.

    Each has at least two, as batch norm needs.
    """
    return np.array_split(np.resize(random.permutation(count), max(count, 2 * parts)), parts)


def _usual_minibatches(count: int, parts: int, random: np.random.Generator) -> list[np.ndarray]:
    """Large ones are made up to a usual size, by taking a few examples twice."""
    most = -(-count // parts)
    if usual_size(most) == most:
        return minibatches(count, parts, random)
    return np.split(np.resize(random.permutation(count), parts * usual_size(most)), parts)


def dealt_out(
    shards: Sequence[Some], steps: int, passes: int, random: np.random.Generator
) -> Iterator[list[Some]]:
    """`steps` minibatches, each of about `passes` parts. A part is from one shard.

    Parts are copied only as they are needed, since a copy of all would double the memory.
    """
    cuts = math.ceil(steps * passes / len(shards))
    orders = [_usual_minibatches(len(each.decisions.observation), cuts, random) for each in shards]
    parts = itertools.chain.from_iterable(
        each_in_a_thread(lambda shard, rows: shard.take(rows), shards, cut)
        for cut in zip(*orders, strict=True)
    )
    for places in np.array_split(range(cuts * len(shards)), steps):
        yield list(itertools.islice(parts, len(places)))
