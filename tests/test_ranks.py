"""Two ranks under torchrun, on the loopback address."""

import os
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from run_folders import saved
from support import ROOT, TINY, python
from test_training import assert_same_run, logged

LOOPBACK = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}


def torchrun():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]


@pytest.mark.slow
def test_two_ranks_hold_identical_weights_and_see_different_deals(tmp_path):
    names = ["banzipao", "banzipao-dmc", "banzipao-sb3", "banzipao network.kind=test-awkward"]
    python(
        *torchrun(), ROOT / "tests" / "rank_report.py", tmp_path, *names, env=LOOPBACK, timeout=240
    )
    for name in names:
        first, second = (np.load(tmp_path / f"{name}-{rank}.npz") for rank in range(2))
        assert np.array_equal(first["after"], second["after"])
        assert np.array_equal(first["buffers"], second["buffers"])
        assert not np.array_equal(first["after"], first["before"])
        assert not set(first["deals"]) & set(second["deals"])


@pytest.mark.slow
def test_a_run_resumes_exactly_after_a_rank_is_killed(tmp_path):
    changes = ["device=cpu", "checkpoint_seconds=0.05", "snapshots.keep=4", "snapshots.share=0.25"]
    settings = [f"--set={each}" for each in [*TINY, *changes]]
    command = ["-m", "paizhuo.app", "train", "banzipao", *settings]
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    arguments = [sys.executable, *torchrun(), *command, f"--out={killed}"]
    with subprocess.Popen(arguments, env=LOOPBACK, stderr=subprocess.PIPE, text=True) as launcher:
        try:
            deadline = time.monotonic() + 200
            while not (killed / "metrics.csv").exists() or len(logged(killed)) < 10:
                assert launcher.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            ranks = psutil.Process(launcher.pid).children()
            next(each for each in ranks if each.environ().get("RANK") == "1").send_signal(
                signal.SIGKILL
            )
            launcher.communicate(timeout=100)
        finally:
            launcher.terminate()
    assert launcher.returncode != 0
    updates = len(logged(killed)) + 3
    for folder, flags in ((killed, ["--resume"]), (whole, [])):
        python(
            *torchrun(),
            *command,
            f"--out={folder}",
            f"--set=updates={updates}",
            *flags,
            env=LOOPBACK,
            timeout=200,
        )
    assert_same_run(killed, whole)
    assert logged(killed)[-1]["decisions"] == str(updates * 2 * 32 * 4)


PRUNING = """
import sys
from paizhuo.train import Config, train

def prune(report):
    if report.updates == 3:
        raise LookupError

brief = {"games": 16, "steps": 4, "updates": 9, "evaluation": {"opponents": []}}
config = Config(game="gelin", device="cpu", snapshots={"share": 0.5}, **brief)
try:
    print(f"stopped at {train(config, sys.argv[1], on_update=prune).updates}")
except LookupError:
    print("pruned")
"""


@pytest.mark.slow
def test_an_exception_from_on_update_saves_and_stops_all_ranks(tmp_path):
    (script := tmp_path / "pruning.py").write_text(PRUNING)
    said = python(*torchrun(), script, tmp_path / "run", env=LOOPBACK, timeout=800)
    assert "pruned" in said and "stopped at 3" in said
    assert int(saved(tmp_path / "run")["training.updates"]) == 3
