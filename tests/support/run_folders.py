"""Shared by the tests of training: tiny runs, and what their folders hold."""

import csv
import signal

import safetensors.torch
import torch

from paizhuo.envs.system.dotted_keys import flattened
from paizhuo.train import RunFolder, load_config, train
from paizhuo.train.config.keys import is_inherited
from support import TINY


def tiny_settings(name, *changes):
    """A config refuses the settings of an algorithm or a model that it does not use."""
    config = load_config(name, changes)
    keys = flattened(config.model_dump(exclude_none=True))
    if load_config(name).start_from:  # it has the sizes of those weights
        keys = [key for key in keys if not is_inherited(key)]
    if config.network.kind == "table" or config.repeats > 1:
        keys = [key for key in keys if key != "ppo.critic_width"]
    return [*(setting for setting in TINY if setting.partition("=")[0] in keys), *changes]


def tiny(name, *changes):
    """Evaluating, and setting up products in bf16, would take most of such a run's time."""
    cheap = ["evaluation.opponents=[]", "precision=fp32"]
    return load_config(name, [*cheap, *tiny_settings(name, *changes)])


def stop_at(updates):
    """An `on_update` that presses Ctrl-C."""
    return lambda report: report.updates == updates and signal.raise_signal(signal.SIGINT)


def saved(folder):
    tensors = safetensors.torch.load((folder / "checkpoint.safetensors").read_bytes())
    del tensors["training.seconds"]
    return tensors


def logged(folder):
    with (folder / "metrics.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def snapshots(folder):
    return {
        f"{path.name}/{name}": tensor
        for path in folder.glob("snapshots/*")
        for name, tensor in safetensors.torch.load(path.read_bytes()).items()
    }


def assert_same_run(folder, other):
    ours, theirs = (saved(each) | snapshots(each) for each in (folder, other))
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if not torch.equal(ours[name], theirs[name])] == []
    learned = [
        [
            {key: row[key] for key in row if key != "seconds" and "vs_" not in key}
            for row in logged(each)
        ]
        for each in (folder, other)
    ]
    assert learned[0] == learned[1]


def assert_resumes_exactly(settings, folder):
    """Gives the checkpoint that `folder / "parts"` was resumed from."""
    train(tiny(*settings, "updates=3"), folder / "whole")
    train(tiny(*settings, "updates=2"), parts := folder / "parts")
    halfway = saved(parts)
    train(RunFolder(parts).saved_config(["updates=3"]), parts, resume=True)
    assert_same_run(folder / "whole", parts)
    return halfway
