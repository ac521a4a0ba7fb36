"""Training shares its work between threads, and would keep a GPU busy."""

import threading

import numpy as np
import pytest
import torch
from support import user_code
from support.pretend_gpu import transfers_in_an_update
from support.run_folders import assert_resumes_exactly, assert_same_run, logged, stop_at, tiny

from paizhuo import agents, envs
from paizhuo.agents import models
from paizhuo.agents.neural import devices
from paizhuo.envs.core.inputs import Inputs
from paizhuo.envs.system.threads import at_once
from paizhuo.train import RunFolder, train
from paizhuo.train.distributed import hardware
from paizhuo.train.distributed import shards as sharding
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.distributed.shards import Sharding
from paizhuo.train.run.state import RunState

CPU, GPU = torch.device("cpu"), torch.device("cuda")


class Stashing(models.Plain):
    def forward(self, inputs):
        self.latest = super().forward(inputs)
        self.latest = tuple(each.clone() for each in self.latest)
        return self.latest


models.register("test-stashing", Stashing)


@pytest.fixture(autouse=True)
def four_cores_and_small_shards(monkeypatch):
    monkeypatch.setattr(hardware, "cores", lambda: 4)
    monkeypatch.setattr(sharding, "FEWEST_GAMES", 8)


def state_of(name, *changes):
    return RunState(tiny(name, *changes), Ranks(CPU))


@pytest.mark.parametrize(
    "run",
    [
        "banzipao network.kind=signals without_history=0.25",
        "banzipao snapshots.share=0.75",
        "banzipao opponent=best",
        "gelin network.kind=test-recall",
        "gelin precision=bf16",
        "gelin-dmc",
        "banzipao algorithm=imitate imitate.teacher=heuristic",
    ],
)
def test_a_run_in_threads_resumes_exactly(run, tmp_path):
    settings = [*run.split(), "threads=3"]
    assert state_of(*settings).algorithm.sharding == Sharding(2, 1)
    assert_resumes_exactly(settings, tmp_path)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("run", ["shengji network.kind=signals", "gelin network.kind=duels"])
def test_a_run_on_a_gpu_resumes_exactly_with_deterministic_algorithms(run, tmp_path, request):
    torch.use_deterministic_algorithms(True)
    request.addfinalizer(lambda: torch.use_deterministic_algorithms(False))
    assert_resumes_exactly([*run.split(), "threads=2", "device=cuda"], tmp_path)


def test_an_update_that_ends_very_many_deals_logs_a_sample_of_them(monkeypatch):
    whole = state_of("banzipao", "games=64", "steps=64").update()
    monkeypatch.setattr("paizhuo.train.run.state.MOST_DEALS_IN_STATISTICS", 40)
    sample = state_of("banzipao", "games=64", "steps=64").update()
    assert sample != whole
    assert sample["play/solo"] == pytest.approx(whole["play/solo"], abs=0.2)


def test_shards_learn_what_their_examples_together_would_teach():
    stepped = []
    for shards in (1, 2):
        ppo = state_of("gelin", "threads=1", "optimiser=adam").algorithm
        ((examples, *_),) = ppo.in_shards(ppo.collect, np.random.default_rng(0))
        uneven = np.split(np.arange(len(examples.choices)), [5] * (shards - 1))
        loss_of = lambda part, ppo=ppo: ppo.loss(part, 0.1)  # noqa: E731
        (figures,) = ppo.learn(
            loss_of, [*map(examples.take, uneven)], 1, 0, np.random.default_rng()
        )
        used = (each.grad for each in ppo.trained.parameters() if each.grad is not None)
        gradients = torch.cat([each.flatten() for each in used])
        stepped.append((figures, gradients))
    assert stepped[0][0] == pytest.approx(stepped[1][0], abs=1e-5)
    assert stepped[0][1].any() and torch.allclose(stepped[0][1], stepped[1][1], atol=1e-6)


def test_the_shards_play_at_the_same_time_and_each_game_once():
    ppo, together = state_of("gelin", "threads=3").algorithm, threading.Barrier(2, timeout=60)
    rows = ppo.in_shards(lambda play, _: (together.wait(), play.rows)[1], np.random.default_rng())
    assert np.concatenate(rows).tolist() == list(range(32))


@pytest.mark.parametrize(
    "run",
    [
        "banzipao network.kind=test-awkward",
        "banzipao network.kind=test-stashing",
        "banzipao opponent=test_shards:first_legal",
        "banzipao algorithm=test-reinforce",
    ],
)
def test_code_that_may_not_bear_threads_is_called_from_one(run):
    assert user_code.Awkward
    assert state_of(*run.split(), "threads=2").algorithm.sharding == Sharding(1, 2)


def first_legal(observation, mask):
    return mask.argmax(axis=1)


@pytest.fixture
def machine_with(monkeypatch, request):
    before = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(before))

    def set_cores(count):
        monkeypatch.setattr(hardware, "cores", lambda: count)
        monkeypatch.setattr(hardware, "default_workers", lambda: count)
        torch.set_num_threads(count)

    return set_cores


@pytest.mark.parametrize(("first", "second"), [(1, 2), (2, 1)])
def test_a_stored_config_repeats_its_run_on_other_cores(first, second, machine_with, tmp_path):
    machine_with(first)
    train(tiny("gelin", "threads=0", "device=cpu", "updates=2"), tmp_path / "first")
    machine_with(second)
    stored = RunFolder(tmp_path / "first").saved_config
    assert stored().machine.threads == first
    train(stored(["updates=1"]), tmp_path / "second")
    train(stored(), tmp_path / "second", resume=True)
    assert_same_run(tmp_path / "first", tmp_path / "second")


def test_a_resumed_run_takes_the_machine_that_it_finds(machine_with, tmp_path):
    machine_with(4)
    train(tiny("gelin", "threads=0", "device=auto", "updates=1"), tmp_path)
    machine_with(1)
    larger = ["machine.device=cuda:7", "machine.ranks=8", "updates=2"]
    assert train(RunFolder(tmp_path).saved_config(larger), tmp_path, resume=True).updates == 2
    assert len(logged(tmp_path)) == 2
    stored = RunFolder(tmp_path).saved_config()
    assert (stored.threads, stored.machine.threads, stored.machine.ranks) == (0, 1, 1)
    assert stored.machine.device == hardware.choose_device("auto").type


@pytest.mark.parametrize(
    ("noted", "message"), [("ranks=2", "with 2 ranks"), ("device=cuda:99", "cannot use device")]
)
def test_a_stored_config_is_refused_where_it_cannot_repeat_its_run(noted, message, tmp_path):
    with pytest.raises(envs.InputError, match=message):
        train(tiny("gelin", "device=auto", f"machine.{noted}"), tmp_path)


def test_a_setting_that_is_given_comes_before_the_note():
    config = tiny("gelin", "threads=3", "device=cpu", "machine={threads=2, device='cuda'}")
    assert hardware.on_noted_machine(config, 1, None) == config


def test_ctrl_c_saves_a_run_in_threads(tmp_path):
    settings = ["gelin", "threads=2", "updates=3"]
    assert train(tiny(*settings), tmp_path / "parts", on_update=stop_at(2)).updates == 2
    train(tiny(*settings), tmp_path / "parts", resume=True)
    train(tiny(*settings), tmp_path / "whole")
    assert_same_run(tmp_path / "whole", tmp_path / "parts")


def test_no_thread_is_left_running_when_another_fails():
    failed, finished = threading.Event(), []

    def fail():
        failed.set()
        raise LookupError

    with pytest.raises(LookupError):
        at_once([fail, lambda: finished.append(failed.wait(60) and sum(range(10**6)))])
    assert finished


@pytest.mark.parametrize(
    "run",
    [
        "banzipao threads=1",
        "banzipao threads=4 network.kind=signals",
        "gelin threads=2 network.kind=options",
        "gelin-sequence threads=2",
        "gelin threads=2 algorithm=guide start_from={}",
    ],
)
def test_an_update_waits_for_a_gpu_once_a_shards_step_and_never_in_a_minibatch(run, tmp_path):
    if "guide" in run:
        train(tiny("gelin", "updates=1"), tmp_path)
    config = tiny(*run.format(f"'{tmp_path}'").split(), "steps=8")
    counted, shards = transfers_in_an_update(config), min(config.threads, 2)
    # One more judges where the games stand at the end; two fetch the logs and check the weights.
    assert counted.reads == shards * (config.steps + 1) + 2
    assert counted.reads_while_learning == 0
    assert 0 < counted.uploads <= 8 * shards * (config.steps + 1)


@pytest.mark.parametrize("name", ["gelin-dmc", "shengji-imitate"])
def test_the_other_algorithms_never_wait_for_a_gpu_in_a_minibatch(name):
    counted = transfers_in_an_update(tiny(name, "threads=2", "games=16"))
    assert counted.reads > 0 and counted.reads_while_learning == 0


def test_arrays_that_are_sent_together_arrive_as_they_were():
    arrays = [np.arange(7, dtype=np.int8), np.zeros((3, 0), np.int8), np.eye(3, dtype="f4")[:, :2]]
    arrays += [np.arange(6).reshape(2, 3) - 2**40, np.array([True, False])]
    sent = devices.sent_together(CPU, [*map(torch.from_numpy, arrays)])
    for tensor, array in zip(sent, arrays, strict=True):
        assert tensor.numpy().dtype == array.dtype and np.array_equal(tensor, array)


@pytest.mark.parametrize("precision", ["bf16", "fp32"])
def test_a_gpu_multiplies_in_the_precision_that_is_set(precision, monkeypatch):
    """The CPU's autocast stands in for the GPU's."""
    batch = envs.Batch("shengji", 8, seed=0)
    step = batch.reset()
    network = agents.load("best", "shengji").network
    decisions = network.encode(Inputs.of_batch(batch, np.arange(8), step))
    exact, autocast = network(decisions).logits, torch.autocast
    monkeypatch.setattr(torch, "autocast", lambda _, dtype: autocast("cpu", dtype))
    with hardware.matrix_precision(precision, GPU), devices.in_set_precision(GPU):
        assert torch.is_autocast_enabled("cpu") == (precision == "bf16")
        rounded = network(decisions).logits
    assert rounded.dtype == torch.float32
    assert torch.allclose(rounded.softmax(1), exact.softmax(1), atol=0.1)
