"""Runs updates on torch's `meta` device, whose tensors have shapes and no values.

So an operation fails there if it mixes in a tensor of the CPU's, or needs a value in order to go
on. Those are what would break a GPU, or make it wait. Whole reads are counted, and give zeros.
"""

import contextlib
from dataclasses import dataclass
from unittest import mock

import torch

from paizhuo.train.algorithms import Algorithm, soap
from paizhuo.train.algorithms.optimiser import Optimiser
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

META = torch.device("meta")


@dataclass
class Transfers:
    reads: int
    reads_while_learning: int
    uploads: int


def transfers_in_an_update(config):
    config = config.model_copy(
        update={"snapshots": config.snapshots.model_copy(update={"keep": 0})}
    )
    events = []
    with pretending(events):
        state = RunState(config, Ranks(META))
        state.update()
        events.clear()
        state.update()
    # From the first minibatch's passes to the last one's step.
    learning = events[events.index("learn") : len(events) - events[::-1].index("step")]
    return Transfers(events.count("read"), learning.count("read"), events.count("upload"))


@contextlib.contextmanager
def pretending(events):
    cpu, to, adam = torch.Tensor.cpu, torch.Tensor.to, torch.optim.Adam

    def read(tensor):
        if not tensor.is_meta:
            return cpu(tensor)
        events.append("read")
        return torch.zeros(tensor.shape, dtype=tensor.dtype)

    def send(tensor, *arguments, **settings):
        sent = to(tensor, *arguments, **settings)
        if sent.is_meta and not tensor.is_meta:
            events.append("upload")
        return sent

    def noting(event, method):
        def noted(*arguments, **settings):
            events.append(event)
            return method(*arguments, **settings)

        return noted

    with (
        mock.patch.object(torch.Tensor, "cpu", read),
        mock.patch.object(torch.Tensor, "to", send),
        mock.patch.object(torch.optim, "Adam", lambda *a, fused, **k: adam(*a, **k)),
        mock.patch.object(soap, "_principal_axes", noting("axes", torch.clone)),
        mock.patch.object(Algorithm, "learn", noting("learn", Algorithm.learn)),
        mock.patch.object(Optimiser, "step", noting("step", Optimiser.step)),
    ):
        yield
