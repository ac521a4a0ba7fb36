"""Run by torchrun: rank 1 rounds as another machine would, and each rank writes its weights."""

import os
import sys
from pathlib import Path

import numpy as np
import torch

from paizhuo.train import train
from paizhuo.train.run import loop
from support.run_folders import tiny

folder, rank = Path(sys.argv[1]), int(os.environ["RANK"])
if rank == 1:
    eigh = torch.linalg.eigh
    torch.linalg.eigh = lambda matrix: eigh(matrix.bfloat16().float())


class Watched(loop.RunState):
    def save(self, run):
        super().save(run)
        weights = torch.nn.utils.parameters_to_vector(self.algorithm.trained.parameters())
        np.save(folder / f"{rank}-{self.updates}", weights.detach().numpy())


loop.RunState = Watched
precision = f"precision={['fp32', 'bf16'][rank]}"
train(tiny("gelin", "optimiser=soap", "updates=3", "device=cpu", precision), folder / "run")
