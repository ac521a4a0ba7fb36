"""Run by torchrun. Each rank trains in several ways, and writes down what became of it."""

import sys
from pathlib import Path
from unittest import mock

import numpy as np
import torch
import user_code  # noqa: F401 (it registers its models)
from torch.nn.utils import parameters_to_vector

from paizhuo.train import train
from paizhuo.train.distributed.ranks import is_writer, joined
from paizhuo.train.run.state import RunState
from support.run_folders import tiny


def refuse_pickles(*_):
    raise AssertionError("a rank was sent a pickle")


def three_updates(config, ranks):
    state = RunState(config, ranks)
    batch, trained = state.algorithm.batch, state.algorithm.trained
    found = {"deals": [str(batch.table(row).record()["deal"]) for row in range(batch.size)]}
    found["before"] = parameters_to_vector(trained.parameters()).detach().numpy()
    for _ in range(3):
        state.update()
    found["after"] = parameters_to_vector(trained.parameters()).detach().numpy()
    buffers = [each.flatten().double() for each in trained.buffers()]
    return found | {"buffers": torch.cat([torch.zeros(0), *buffers]).numpy()}


def prune(report):
    if report.updates == 3:
        raise LookupError


folder, eigh = Path(sys.argv[1]), torch.linalg.eigh
mock.patch("torch.distributed.distributed_c10d._tensor_to_object", refuse_pickles).start()
with joined() as ranks:
    if not is_writer():  # it rounds as another machine would
        torch.linalg.eigh = lambda matrix: eigh(matrix.bfloat16().float())
    for name in sys.argv[2:]:
        config = tiny(*name.split(), f"precision={['fp32', 'bf16'][ranks.rank]}")
        np.savez(folder / f"{name}-{ranks.rank}.npz", **three_updates(config, ranks))

try:
    config = tiny("gelin", "device=cpu", "updates=9", "snapshots.share=0.5")
    outcome = f"stopped at {train(config, folder / 'run', on_update=prune).updates}"
except LookupError:
    outcome = "pruned"
(folder / f"outcome-{ranks.rank}").write_text(outcome)
