"""Run by torchrun: each rank trains a little, and writes down its weights and its games."""

import sys
from pathlib import Path

import numpy as np
import torch

from paizhuo.train.distributed.ranks import joined
from paizhuo.train.run.state import RunState
from support import user_code  # noqa: F401 (it registers its models)
from support.run_folders import tiny

with joined() as ranks:
    for name in sys.argv[2:]:
        training = RunState(tiny(*name.split()), ranks)
        batch, parameters = training.algorithm.batch, list(training.algorithm.trained.parameters())
        deals = [str(batch.table(row).record()["deal"]) for row in range(batch.size)]
        before = torch.nn.utils.parameters_to_vector(parameters).detach().numpy()
        for _ in range(3):
            training.update()
        after = torch.nn.utils.parameters_to_vector(parameters).detach().numpy()
        buffers = [each.flatten().double() for each in training.algorithm.trained.buffers()]
        found = {"deals": deals, "before": before, "after": after}
        found["buffers"] = torch.cat([torch.zeros(0), *buffers]).numpy()
        np.savez(Path(sys.argv[1]) / f"{name}-{ranks.rank}.npz", **found)
