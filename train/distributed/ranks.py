"""The processes of one run, which `torchrun` or the run itself has started. There may be one."""

import contextlib
import importlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor

from ...envs import InputError
from .boards import Boards
from .rendezvous import place_on_machine, rank_and_count, roll_call

Result = TypeVar("Result")

STEP_TIMEOUT = timedelta(minutes=30)
"""For the ranks' next exchange. One that dies is noticed at once, unless its machine is cut off."""
PATIENCE = timedelta(days=7)
"""For work that rank 0 does alone, such as an evaluation."""
DEALS_PER_RANK = 2**44
"""Each rank plays its own range of the seed's deals."""


class LostRank(ConnectionError):
    """Another rank has failed, or no longer answers."""


class FailedToStart(LostRank):
    """Another rank could not begin the run, or a stage of it."""


@dataclass
class Ranks:
    """This process among the run's. All must make the same calls, in the same order."""

    device: torch.device
    rank: int = 0
    count: int = 1
    shares_games: bool = False
    """Whether the run started them, and they share its games. Under `torchrun` each has as many."""
    boards: Boards | None = None
    """Only for such ranks, which are all on one machine."""
    patient_group: Any = None
    """For exchanges that may have to wait for rank 0."""
    gpu_group: Any = None
    """Only where each rank has a GPU to itself. Otherwise all goes through the CPU."""

    @property
    def writes(self) -> bool:
        return self.rank == 0

    @property
    def first_deal(self) -> int:
        return self.rank * DEALS_PER_RANK

    @property
    def processes(self) -> int:
        """How many ranks share this one's `games` and `threads`."""
        return self.count if self.shares_games else 1

    @torch.no_grad()
    def average_gradients(self, parameters: Iterable[Tensor]) -> None:
        if self.count == 1:
            return
        gradients = [each.grad for each in parameters if each.grad is not None]
        shown = self._shown(gradients)
        total = self._summed(gradients) if shown is None else shown.sum(0)
        _fill(gradients, total.div_(self.count))

    @torch.no_grad()
    def take_from_owners(self, owners: Mapping[Tensor, int]) -> None:
        """Give every rank the values that each tensor has in the rank that owns it, in place."""
        if self.count == 1:
            return
        if (shown := self._shown([*owners])) is None:
            own = [each if owners[each] == self.rank else torch.zeros_like(each) for each in owners]
            return _fill([*owners], self._summed(own))
        columns = shown.split([each.numel() for each in owners], 1)
        for (tensor, owner), of_each in zip(owners.items(), columns, strict=True):
            tensor.copy_(of_each[owner].view_as(tensor))

    @torch.no_grad()
    def broadcast(self, tensors: Iterable[Tensor]) -> None:
        """Give every rank the values of rank 0, in place."""
        if self.count == 1:
            return
        tensors = list(tensors)
        for dtype in dict.fromkeys(each.dtype for each in tensors):
            alike = [each for each in tensors if each.dtype == dtype]
            shown = self._shown(alike)
            flat = self._flat(alike) if shown is None else shown[0]
            if shown is None:
                with self._exchanging():
                    distributed.broadcast(flat, 0, group=self.gpu_group)
            _fill(alike, flat)

    def broadcast_bytes(self, data: bytes, source: int = 0) -> bytes:
        """The bytes that rank `source` gives, on every rank.

        Torch's own way to send objects unpickles them, which would run a false peer's code.
        """
        if self.count == 1:
            return data
        size = torch.tensor(len(data))
        with self._exchanging():
            distributed.broadcast(size, source, self.patient_group)
            buffer = np.frombuffer(bytearray(data if self.rank == source else int(size)), np.uint8)
            distributed.broadcast(torch.from_numpy(buffer), source, self.patient_group)
        return buffer.tobytes()

    def from_writer(self, make: Callable[[], Result]) -> Result:
        """A value that JSON can hold, which rank 0 makes for every rank."""
        value = make() if self.writes else None
        self.wait()  # here the others hear of it if that failed
        return self._of_each(value)[0]

    def wait(self, failure: str | None = None) -> None:
        """Wait for all ranks, however long one works alone. One may bring a `failure`."""
        failures = self._of_each(failure)
        first = next((each for each in failures if each is not None), None)
        if first != failure:
            raise FailedToStart(f"rank {failures.index(first)} failed to start: {first}")

    @contextlib.contextmanager
    def starting(self) -> Iterator[None]:
        """If this fails on any rank, it fails on all of them, and each says why."""
        try:
            yield
        except Exception as error:
            if not isinstance(error, LostRank):  # of that one, all have heard
                self.wait(str(error))
            raise
        self.wait()

    def check_same(self, what: str, text: str) -> None:
        if len(set(self._of_each(text))) > 1:
            raise InputError(f"the ranks have different {what}: give each the same command")

    def _of_each(self, own: object) -> list[Any]:
        data = json.dumps(own).encode()
        return [json.loads(self.broadcast_bytes(data, rank)) for rank in range(self.count)]

    @contextlib.contextmanager
    def using(self, device: torch.device) -> Iterator[None]:
        """Meanwhile this rank works on that device, or on its own one of that kind."""
        place = (self.rank, self.count) if self.shares_games else place_on_machine()
        self.device, has_own_gpu = own_device(device, *place) if self.count > 1 else (device, False)
        with torch.cuda.device(self.device if device.type == "cuda" else -1):
            if self.totals([has_own_gpu and distributed.is_nccl_available()]) == [self.count]:
                self.gpu_group = distributed.new_group(backend="nccl", timeout=STEP_TIMEOUT)
            yield

    def largest(self, values: Sequence[float]) -> list[float]:
        shown = self._shown([own := torch.tensor(values, dtype=torch.float64)])
        return (self._reduced(own, "MAX") if shown is None else shown.amax(0)).tolist()

    def totals(self, values: Sequence[float]) -> list[float]:
        shown = self._shown([own := torch.tensor(values, dtype=torch.float64)])
        return (self._reduced(own, "SUM") if shown is None else shown.sum(0)).tolist()

    def gathered(self, tensor: Tensor) -> Tensor:
        """Every rank's integers, stacked. Shorter axes are padded with zeros."""
        stacked = torch.zeros(self.count, *map(int, self.largest(tensor.shape)), dtype=torch.int64)
        stacked[self.rank, *map(slice, tensor.shape)] = tensor
        return self._reduced(stacked, "SUM").to(tensor.dtype)

    def _reduced(self, tensor: Tensor, operation: str) -> Tensor:
        if self.count > 1:
            with self._exchanging():
                distributed.all_reduce(tensor, getattr(distributed.ReduceOp, operation))
        return tensor

    def _shown(self, tensors: Sequence[Tensor]) -> Tensor | None:
        """[ranks, values] Every rank's, if they can go through shared memory."""
        if self.boards is None or not self.boards.can_hold(tensors):
            return None
        with self._exchanging((EOFError, ConnectionError)):
            return self.boards.shown(tensors)

    def _summed(self, tensors: Sequence[Tensor]) -> Tensor:
        flat = self._flat(tensors)
        with self._exchanging():
            distributed.all_reduce(flat, group=self.gpu_group)
        return flat

    def _flat(self, tensors: Sequence[Tensor]) -> Tensor:
        flat = torch.cat([each.flatten() for each in tensors])
        return flat.cpu() if self.gpu_group is None else flat

    @contextlib.contextmanager
    def _exchanging(self, losses: Any = RuntimeError) -> Iterator[None]:
        try:
            yield
        except losses as error:
            raise LostRank(
                f"rank {self.rank} lost another rank; start them all again with --resume"
            ) from error


def _fill(tensors: Sequence[Tensor], flat: Tensor) -> None:
    for tensor, values in zip(tensors, flat.split([each.numel() for each in tensors]), strict=True):
        tensor.copy_(values.view_as(tensor))


def is_writer() -> bool:
    return rank_and_count()[0] == 0


def own_device(device: torch.device, place: int, neighbours: int) -> tuple[torch.device, bool]:
    """This rank's device, and whether it is a GPU that no other rank on the machine uses."""
    if device.type != "cuda":
        return device, False
    if device.index is not None:
        return device, neighbours == 1
    gpus = torch.cuda.device_count()
    return torch.device("cuda", place % gpus), neighbours <= gpus


def joined() -> contextlib.AbstractContextManager[Ranks]:
    """The ranks that `torchrun` started. Join before anything may fail, so that all can be told."""
    ranks = Ranks(torch.device("cpu"), *rank_and_count())
    return in_group(ranks, roll_call()) if ranks.count > 1 else contextlib.nullcontext(ranks)


@contextlib.contextmanager
def in_group(ranks: Ranks, store: Any) -> Iterator[Ranks]:
    """Meanwhile the ranks that share this store can exchange values."""
    # An optimiser imports this. Done later, that would pin the group in its default arguments,
    # and the group's threads could abort the process as the interpreter shuts down.
    importlib.import_module("torch.distributed.nn")
    excepthook = sys.excepthook
    distributed.init_process_group(
        "gloo", store=store, rank=ranks.rank, world_size=ranks.count, timeout=STEP_TIMEOUT
    )
    sys.excepthook = excepthook  # torch wraps it once more at every joining, and for good
    try:
        ranks.patient_group = distributed.new_group(timeout=PATIENCE)
        yield ranks
        ranks.wait()  # nobody leaves while the others still read from it
    finally:
        ranks.patient_group = ranks.gpu_group = None  # or their threads would outlive the run
        distributed.destroy_process_group()
