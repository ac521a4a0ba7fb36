"""Files, minutes and rows that a user already has are not lost."""

import contextlib
import io
import os
import shutil
import signal
import stat
import subprocess
import sys
from types import SimpleNamespace

import pytest
import safetensors.torch
import torch
from support import ROOT, TINY, finished
from support.run_folders import logged, saved, tiny

from paizhuo import envs
from paizhuo.app.cli import main
from paizhuo.envs.system.files import write_whole
from paizhuo.train import RunFolder, train
from paizhuo.train.run import loop
from paizhuo.train.run.evaluation import Evaluator
from paizhuo.train.run.state import RunState
from paizhuo.train.run.stop_signals import SIGNALS


@pytest.mark.parametrize("name", ["deal.json", "table.svg", "table.png"])
def test_a_save_that_fails_leaves_the_file_that_was_there(tmp_path, name):
    table, file = finished(envs.Table("gelin", 0)), tmp_path / name
    record, picture = table.record(), table.picture()
    file.write_text("mine")
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(OSError, match=f"{name}'"):
            envs.save_record(record, file) if name == "deal.json" else picture.save(file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert file.read_text() == "mine" and list(tmp_path.iterdir()) == [file]


def test_a_save_follows_a_link_and_keeps_permissions(tmp_path):
    (file := tmp_path / "file").write_text("old")
    file.chmod(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_whole(link, "牌")
    assert link.is_symlink() and file.read_text(encoding="utf-8") == "牌"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/fd and no mkfifo")
def test_a_save_adds_to_an_open_stream(tmp_path):
    with (file := tmp_path / "log").open("a") as stream:
        print("before", file=stream, flush=True)
        write_whole(f"/dev/fd/{stream.fileno()}", "record\n")
        print("after", file=stream)
    assert file.read_text().split() == ["before", "record", "after"]
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_whole(pipe, "record")
        assert reader.read() == "record" and pipe.is_fifo()


def test_only_updates_use_up_a_runs_minutes(tmp_path, monkeypatch):
    clock, taken = SimpleNamespace(now=0.0), {"update": [], "__call__": [], "save": []}

    def slow(owner, name, seconds):
        work = getattr(owner, name)

        def timed(*arguments, **more):
            clock.now += seconds
            taken[name].append(clock.now)
            return work(*arguments, **more)

        monkeypatch.setattr(owner, name, timed)

    slow(RunState, "update", 3)
    slow(RunState, "save", 100)
    slow(Evaluator, "__call__", 100)
    monkeypatch.setattr(loop, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    evaluation = "evaluation={seconds=15, opponents=['random']}"
    config = tiny("gelin", "minutes=1", "ppo.minibatches=1", evaluation, "checkpoint_seconds=30")
    assert train(config, tmp_path).seconds == 60
    assert [len(each) for each in taken.values()] == [20, 4, 3]
    assert [row["seconds"] for row in logged(tmp_path) if row["vs_random/mean"]] == [
        "15",
        "30",
        "45",
        "60",
    ]


def test_an_evaluation_that_fails_loses_no_update(tmp_path, monkeypatch):
    monkeypatch.setattr(Evaluator, "__call__", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(tiny("gelin", "updates=3"), tmp_path)
    assert int(saved(tmp_path)["training.updates"]) == len(logged(tmp_path)) == 3


@pytest.mark.parametrize("number", [each for each in signal.Signals if each.name in SIGNALS])
def test_a_request_to_stop_does_not_wait_for_an_evaluation(tmp_path, monkeypatch, number):
    def endless(*_):
        signal.raise_signal(number)
        pytest.fail("the evaluation went on")

    monkeypatch.setattr(Evaluator, "__call__", endless)
    before = signal.signal(number, signal.SIG_DFL)  # the tests may be under nohup
    try:
        report = train(tiny("gelin", "evaluation.seconds=1e-9"), tmp_path)
    finally:
        signal.signal(number, before)
    assert int(saved(tmp_path)["training.updates"]) == report.updates == 1


def test_a_run_with_a_damaged_checkpoint_can_still_be_started_from(tiny_run, tmp_path):
    source = RunFolder(shutil.copytree(tiny_run, tmp_path / "source"))
    source.checkpoint.write_bytes(source.checkpoint.read_bytes()[:5000])
    with pytest.raises(envs.InputError, match="start_from"):
        train(source.saved_config(), source.path, resume=True)
    changes = [f"start_from='{source.path}'", "seed=9", "learning_rate.start=1e-12", "updates=1"]
    with pytest.warns(UserWarning, match="holds no critic"):
        train(tiny("banzipao", *changes), new := tmp_path / "new")
    ours, theirs = (
        safetensors.torch.load_file(RunFolder(each).weights) for each in (new, tiny_run)
    )
    torch.testing.assert_close(ours, theirs)


def test_output_is_utf8_whatever_the_code_page(monkeypatch):
    record = ROOT / "tests" / "fixtures" / "0.3.0" / "shengji-standard" / "record.json"
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    arguments = ["replay", str(record), "--language=zh", "--agent=random"]
    monkeypatch.setattr(sys, "argv", ["paizhuo", *arguments])
    with contextlib.suppress(SystemExit):
        main()
    assert "主" in written.getvalue().decode()


def with_a_closed_pipe(streams, *arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        settings = {"stderr": subprocess.PIPE} | dict.fromkeys(streams, pipe)
        return subprocess.run([sys.executable, "-m", "paizhuo.app", *arguments], **settings)


@pytest.mark.slow
@pytest.mark.parametrize("streams", [["stdout"], ["stdout", "stderr"]], ids=" ".join)
def test_a_run_outlives_whoever_reads_its_output(tmp_path, streams):
    settings = [f"--set={each}" for each in [*TINY, "updates=3"]]
    done = with_a_closed_pipe(streams, "train", "gelin", *settings, f"--out={tmp_path}")
    assert int(saved(tmp_path)["training.updates"]) == 3
    assert done.returncode in (1, 141) and b"Broken" not in (done.stderr or b"")
