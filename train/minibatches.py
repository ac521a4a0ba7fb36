"""Deals an update's examples out into minibatches."""

import math
from collections.abc import Sequence
from typing import Protocol, Self, TypeVar

import numpy as np

from ..agents.decisions import Decisions
from ..agents.layers import usual_size
from .sharding import each_in_a_thread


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
) -> list[list[Some]]:
    """`steps` minibatches, each of about `passes` parts. A part is from one shard."""
    cuts = math.ceil(steps * passes / len(shards))
    orders = [_usual_minibatches(len(each.decisions.observation), cuts, random) for each in shards]
    taken = each_in_a_thread(lambda shard, order: [*map(shard.take, order)], shards, orders)
    parts = [part for one_of_each in zip(*taken, strict=True) for part in one_of_each]
    return [[parts[i] for i in places] for places in np.array_split(range(len(parts)), steps)]
