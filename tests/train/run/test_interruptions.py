"""Whatever stops a run, its last good checkpoint is kept and it goes on exactly."""

import errno
import functools
import os
import re
import signal

import pytest
import torch
from support import ROOT, python
from support.run_folders import assert_same_run, saved, stop_at, tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from paizhuo import agents, envs
from paizhuo.train import train
from paizhuo.train.algorithms.optimiser import Optimiser
from paizhuo.train.run.state import RunState


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """Gives the folder of a config's five updates, which nothing interrupted."""

    @functools.cache
    def run(name="banzipao"):
        train(tiny(name, "updates=5"), folder := tmp_path_factory.mktemp(name))
        return folder

    return run


def test_ctrl_c_leaves_a_checkpoint_that_resumes_exactly(unbroken, tmp_path):
    """It is also evaluated, which must not bear on what it learns."""
    config = tiny("banzipao", "updates=5", "evaluation={updates=3, opponents=['heuristic']}")
    handler = signal.getsignal(signal.SIGINT)
    report = train(config, tmp_path / "parts", on_update=stop_at(2))
    assert report.updates == 2 and report.fraction < 1
    assert signal.getsignal(signal.SIGINT) is handler
    train(config, tmp_path / "parts", resume=True)
    assert_same_run(unbroken(), tmp_path / "parts")


def crash_after(updates, monkeypatch):
    """An `on_update` that makes the next update fail, once."""

    def fail(_):
        monkeypatch.undo()
        raise MemoryError

    return lambda report: (
        report.updates == updates and monkeypatch.setattr(RunState, "update", fail)
    )


def test_after_a_crash_the_logs_drop_the_updates_that_were_lost(unbroken, tmp_path, monkeypatch):
    train(tiny("banzipao", "updates=2"), tmp_path / "parts")
    config = tiny("banzipao", "updates=5")
    with pytest.raises(MemoryError):
        train(config, tmp_path / "parts", resume=True, on_update=crash_after(4, monkeypatch))
    assert int(saved(tmp_path / "parts")["training.updates"]) == 2
    with (tmp_path / "parts" / "metrics.csv").open("a") as file:
        file.write("5,6")
    train(config, tmp_path / "parts", resume=True)
    assert_same_run(unbroken(), tmp_path / "parts")


@pytest.mark.parametrize("name", ["banzipao", "banzipao-dmc", "banzipao-sb3"])
def test_divergence_stops_the_run_and_keeps_a_good_checkpoint(name, tmp_path):
    with pytest.raises(FloatingPointError, match="diverged"):
        train(tiny(name, "updates=20", "learning_rate.start=1e30"), tmp_path)
    assert agents.load(tmp_path, "banzipao").move(envs.Table("banzipao", 0)) in ("solo", "pass")


def test_a_run_is_never_overwritten_or_shared(tmp_path):
    config = tiny("banzipao", "updates=1")

    def intrude(_):
        with pytest.raises(envs.InputError, match="another process"):
            train(config, tmp_path / "run", resume=True)

    train(config, tmp_path / "run", on_update=intrude)
    before = {path: path.read_bytes() for path in (tmp_path / "run").glob("*.*")}
    (tmp_path / "notes.txt").write_text("mine")
    for attempt, message in [
        (lambda: train(config, tmp_path / "run"), "holds a run"),
        (lambda: train(config, tmp_path), "not empty"),
        (lambda: train(config, tmp_path / "notes.txt"), "is a file"),
        (lambda: train(config, tmp_path / "new", resume=True), "no run to resume"),
        (lambda: train(tiny("banzipao", "seed=1"), tmp_path / "run", resume=True), "seed = 0"),
        (lambda: train(tiny("gelin"), tmp_path / "run", resume=True), "game = 'banzipao'"),
    ]:
        with pytest.raises(envs.InputError, match=message):
            attempt()
    assert {path: path.read_bytes() for path in (tmp_path / "run").glob("*.*")} == before
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_kills_lose_nothing_but_the_updates_since_a_checkpoint(tmp_path):
    report = python(ROOT / "tests" / "killing.py", tmp_path, "--kills=100")
    kills, _, inside_a_write = map(int, re.findall(r"\d+", report))
    assert kills == 100 and inside_a_write > 0


def test_a_run_killed_before_its_first_checkpoint_still_starts_from_its_source(tiny_run, tmp_path):
    config = tiny("banzipao", "updates=2", "seed=5", f"start_from='{tiny_run}'")
    train(config, tmp_path / "whole")
    (tmp_path / "early").mkdir()
    (tmp_path / "early" / "config.toml").write_text(
        (tmp_path / "whole" / "config.toml").read_text()
    )
    train(config, tmp_path / "early", resume=True)
    assert_same_run(tmp_path / "whole", tmp_path / "early")


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "weights.safetensors"])
def test_a_full_disk_stops_the_run_and_keeps_its_checkpoint(unbroken, name, tmp_path, monkeypatch):
    train(tiny("banzipao", "updates=2"), folder := tmp_path / "parts")
    config = tiny("banzipao", "updates=5")

    def sync(_):
        if any(folder.glob(f"{name}.*.partial")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match=r"No space left.*checkpoint is kept") as stopped:
        train(config, folder, resume=True)
    assert stopped.value.__cause__.errno == errno.ENOSPC
    monkeypatch.undo()
    train(config, folder, resume=True)
    assert_same_run(unbroken(), folder)


@pytest.mark.parametrize("room", [0, 1000, 20_000])
def test_room_that_runs_out_in_the_middle_of_a_file_loses_nothing(unbroken, room, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_up(report):
        if report.updates == 2:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))

    config = tiny("banzipao", "updates=5", "checkpoint_seconds=1e-9")
    with pytest.raises(OSError, match="checkpoint is kept, so make room and --resume"):
        try:
            train(config, tmp_path / "parts", on_update=fill_up)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert int(saved(tmp_path / "parts")["training.updates"]) == 1
    train(config, tmp_path / "parts", resume=True)
    assert_same_run(unbroken(), tmp_path / "parts")


@pytest.mark.parametrize("name", ["banzipao", "banzipao-dmc"])
def test_a_nan_loss_stops_the_run_at_the_checkpoint_before_it(
    unbroken, name, tmp_path, monkeypatch
):
    step = Optimiser.step

    def poison(report):
        if report.updates == 2:  # a constant, which leaves the gradients finite
            monkeypatch.setattr(
                Optimiser, "step", lambda self, loss, at: step(self, loss + torch.nan, at)
            )

    config = tiny(name, "updates=5", "checkpoint_seconds=1e-9")
    with pytest.raises(FloatingPointError, match="last checkpoint is kept"):
        train(config, tmp_path / "parts", on_update=poison)
    assert int(saved(tmp_path / "parts")["training.updates"]) == 2
    monkeypatch.undo()
    train(config, tmp_path / "parts", resume=True)
    assert_same_run(unbroken(name), tmp_path / "parts")


@pytest.mark.parametrize("seconds", [1e-9, 1000])
def test_weights_that_blow_up_in_an_updates_last_step_are_not_saved(seconds, tmp_path):
    changes = ["updates=3", "ppo.minibatches=1", f"checkpoint_seconds={seconds}"]
    with pytest.raises(FloatingPointError, match="diverged"):
        train(tiny("banzipao", *changes, "learning_rate.start=1e30"), tmp_path)
    assert int(saved(tmp_path)["training.updates"]) == 0


def test_tensorboard_forgets_the_updates_that_a_crash_lost(tmp_path, monkeypatch):
    with pytest.raises(MemoryError):
        train(tiny("banzipao", "updates=5"), tmp_path, on_update=crash_after(3, monkeypatch))
    train(tiny("banzipao", "updates=2"), tmp_path, resume=True)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Scalars("update")
    assert [event.value for event in events] == [1, 2]


def test_a_run_removes_what_a_kill_left_of_its_check_that_the_folder_is_writable(tmp_path):
    (left := tmp_path / "probe.0123abcd.partial").mkdir()
    (left / "byte").touch()
    train(tiny("banzipao", "updates=1"), tmp_path)
    assert not left.exists()
