"""Ranks on one machine show each other tensors in shared memory.

Gloo's sockets are served by threads of their own, which must wait for a core when ranks have all.
"""

import itertools
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

import torch
from torch import Tensor

from ...envs import InputError

MOST_BYTES = 2**26
"""Of all ranks' tensors together. Beyond this it costs too much that each must read them all."""


class Boards:
    """Files in `folder` that all ranks map. Rank 0 has a pipe to each other rank, to keep time."""

    def __init__(self, folder: Path, rank: int, count: int, pipes: Sequence[Connection]) -> None:
        self._folder, self._rank, self._count, self._pipes = folder, rank, count, pipes
        self._boards: dict[str, Iterator[Tensor]] = {}

    def can_hold(self, tensors: Sequence[Tensor]) -> bool:
        is_plain = all(each.is_cpu and each.dtype == tensors[0].dtype for each in tensors)
        return is_plain and 0 < self._count * sum(each.nbytes for each in tensors) <= MOST_BYTES

    def shown(self, tensors: Sequence[Tensor]) -> Tensor:
        """[ranks, values] Each rank's tensors, flattened. Read it before the next call."""
        size, dtype = sum(each.numel() for each in tensors), tensors[0].dtype
        if (name := f"{size}-{dtype}") not in self._boards:
            # Two take turns, so that no rank writes on the one that a slower rank still reads.
            both = self._mapped(self._folder / name, 2 * self._count * size, dtype)
            self._boards[name] = itertools.cycle(both.view(2, self._count, size))
        board = next(self._boards[name])
        torch.cat([each.flatten() for each in tensors], out=board[self._rank])
        self._meet(name)
        return board

    def _mapped(self, path: Path, size: int, dtype: torch.dtype) -> Tensor:
        if self._rank == 0:  # written out, since on a full disk a mapped hole kills the process
            path.write_bytes(bytes(size * dtype.itemsize))
        self._meet(path.name)
        return torch.from_file(str(path), shared=True, size=size, dtype=dtype)

    def _meet(self, board: str) -> None:
        """Wait until all ranks have come to this board."""
        if self._rank > 0:
            self._pipes[0].send_bytes(board.encode())
        if {pipe.recv_bytes().decode() for pipe in self._pipes} != {board}:
            raise InputError(
                "the run's processes took different numbers of steps in an update: make the "
                "algorithm take as many in each, or set processes=1"
            )
        for pipe in self._pipes if self._rank == 0 else ():
            pipe.send_bytes(board.encode())
