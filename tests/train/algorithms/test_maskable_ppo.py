"""Stable-Baselines3's MaskablePPO, as an algorithm of a run."""

import torch
from support.run_folders import assert_same_run, saved, tiny

from paizhuo import agents
from paizhuo.train import train
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState


def test_maskable_ppo_starts_from_earlier_weights(tmp_path):
    train(tiny("gelin-sb3", "updates=1"), tmp_path)
    first = RunState(
        tiny("gelin-sb3", "seed=1", f"start_from='{tmp_path}'"), Ranks(torch.device("cpu"))
    ).algorithm
    assert torch.equal(first.model.policy.action_net.weight, saved(tmp_path)["head.weight"])


def test_maskable_ppo_resumes_exactly_once_its_pool_is_full(tmp_path):
    settings = ["sb3.pool=2", "sb3.snapshot_updates=2"]
    train(tiny("gelin-sb3", *settings, "updates=6"), tmp_path / "parts")
    train(tiny("gelin-sb3", *settings, "updates=8"), tmp_path / "parts", resume=True)
    train(tiny("gelin-sb3", *settings, "updates=8"), tmp_path / "whole")
    assert_same_run(tmp_path / "whole", tmp_path / "parts")
    assert agents.load(tmp_path / "parts", "gelin")
