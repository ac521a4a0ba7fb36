"""What an algorithm learns from, and how that is split into minibatches."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self, TypeVar

import numpy as np
from torch import Tensor

from ...agents.neural.decisions import Decisions
from ...agents.neural.layers import usual_size


class Sliceable(Protocol):
    """All that minibatches need of an algorithm's examples."""

    @property
    def decisions(self) -> Decisions: ...

    def take(self, rows: np.ndarray) -> Self: ...


Part = TypeVar("Part", bound=Sliceable)


@dataclass(frozen=True)
class Examples:
    """Decisions to learn from. A subclass adds the arrays that its loss needs."""

    PER_ACTION: ClassVar[tuple[str, ...]] = ()
    """The arrays that have a row for each legal action. The others have one for each decision."""

    decisions: Decisions
    hidden: np.ndarray
    """The cards that the mover cannot see, for a critic or a model's side loss."""

    def __len__(self) -> int:
        return len(self.hidden)

    def take(self, rows: np.ndarray) -> Self:
        decisions, legal = self.decisions.take_with_legal(rows)
        _, *arrays = vars(self).items()
        taken = (
            array.take(legal if name in self.PER_ACTION else rows, 0) for name, array in arrays
        )
        return type(self)(decisions, *taken)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        decisions, *arrays = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(Decisions.joined(decisions), *map(np.concatenate, arrays))

    def mean(self, losses: Tensor) -> Tensor:
        """Of one loss for each decision."""
        return losses.mean()


def minibatches(count: int, parts: int, random: np.random.Generator) -> list[np.ndarray]:
    """The numbers below `count`, shuffled by `random` and split into `parts` arrays.

    There are always that many, since every rank must take as many steps, and each has at least two
    numbers, as batch norm needs. So a small `count` has repeats.

    >>> [len(each) for each in minibatches(10, 3, np.random.default_rng(0))]
    [4, 3, 3]
    """
    return np.array_split(np.resize(random.permutation(count), max(count, 2 * parts)), parts)


def _usual_minibatches(count: int, parts: int, random: np.random.Generator) -> list[np.ndarray]:
    """Large ones are made up to a usual size, by taking a few examples twice."""
    most = -(-count // parts)
    if usual_size(most) == most:
        return minibatches(count, parts, random)
    return np.split(np.resize(random.permutation(count), parts * usual_size(most)), parts)


def dealt_out(
    shards: Sequence[Part], steps: int, passes: int, random: np.random.Generator
) -> Iterator[list[Part]]:
    """`steps` minibatches, each of about `passes` parts. A part is from one shard.

    Parts are copied only as they are needed, since a copy of all would double the memory.
    """
    cuts = math.ceil(steps * passes / len(shards))
    orders = [_usual_minibatches(len(each.decisions.observation), cuts, random) for each in shards]
    turns = zip(itertools.cycle(shards), itertools.chain(*zip(*orders, strict=True)))
    parts = (shard.take(rows) for shard, rows in turns)
    for group in np.array_split(range(cuts * len(shards)), steps):
        yield list(itertools.islice(parts, len(group)))
