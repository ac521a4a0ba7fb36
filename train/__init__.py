"""Trains agents. `train(load_config("gelin"), "runs/mine")` is a whole run.

Each room uses only those above it:

    settings.py   the keys that every run has
    distributed/  memory, devices, threads, ranks and their launcher
    rollouts/     plays games with the network, and makes minibatches
    algorithms/   PPO and the others, with their critic and optimiser
    config/       reads a config, and checks it against its algorithm
    run/          the loop, with its folder, checkpoints, logs and stages
    launch.py     `train`
"""

from . import algorithms
from .config.load import load_config
from .config.schema import Config
from .launch import train
from .response import response_config
from .run.folder import RunFolder
from .run.loop import Report

__all__ = ["Config", "Report", "RunFolder", "algorithms", "load_config", "response_config", "train"]
