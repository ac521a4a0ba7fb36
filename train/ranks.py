"""The processes of one run, as `torchrun` starts them. Without it, there is one."""

import contextlib
import importlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
import torch.distributed as distributed
from torch import Tensor

DEALS_PER_RANK = 2**44
"""Each rank plays its own stretch of the seed's deals."""


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def writes(self) -> bool:
        return self.rank == 0

    @property
    def first_deal(self) -> int:
        return self.rank * DEALS_PER_RANK

    def average_gradients(self, parameters: Iterable[Tensor]) -> None:
        if self.count == 1:
            return
        gradients = [each.grad for each in parameters if each.grad is not None]
        flat = self._reduced(torch.cat([each.flatten() for each in gradients]), "SUM") / self.count
        for gradient, mean in zip(
            gradients, flat.split([each.numel() for each in gradients]), strict=True
        ):
            gradient.copy_(mean.view_as(gradient))

    def largest(self, values: Sequence[float]) -> list[float]:
        return self._reduced(torch.tensor(values, dtype=torch.float64), "MAX").tolist()

    def total(self, value: int) -> int:
        return int(self._reduced(torch.tensor(value), "SUM"))

    def gathered(self, tensor: Tensor) -> Tensor:
        """Every rank's integers, stacked; a shorter last axis is padded with zeros."""
        (longest,) = self.largest([tensor.shape[-1]])
        stacked = torch.zeros(self.count, *tensor.shape[:-1], int(longest), dtype=torch.int64)
        stacked[self.rank, ..., : tensor.shape[-1]] = tensor
        return self._reduced(stacked, "SUM").to(tensor.dtype).cpu()

    def _reduced(self, tensor: Tensor, operation: str) -> Tensor:
        if self.count == 1:
            return tensor
        tensor = tensor.to(self.device)
        try:
            distributed.all_reduce(tensor, getattr(distributed.ReduceOp, operation))
        except RuntimeError as error:
            raise ConnectionError(
                f"rank {self.rank} lost another rank; start them all again with --resume"
            ) from error
        return tensor


def is_writer() -> bool:
    return int(os.environ.get("RANK", 0)) == 0


@contextlib.contextmanager
def joined(device: torch.device) -> Iterator[Ranks]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Ranks(device)
        return
    if device.type == "cuda" and device.index is None:
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    # An optimiser imports this. Done later, that would pin the group in its default arguments,
    # and the group's threads could abort the process as the interpreter shuts down.
    importlib.import_module("torch.distributed.nn")
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Ranks(device, distributed.get_rank(), distributed.get_world_size())
        distributed.barrier()  # nobody leaves while the others still read from it
    finally:
        distributed.destroy_process_group()
