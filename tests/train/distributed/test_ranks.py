"""Two ranks under torchrun, on the loopback address."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import ROOT, TINY, python
from support.run_folders import assert_same_run, logged, saved

from paizhuo.train import RunFolder

LOOPBACK = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
LOOPBACK["PYTHONPATH"] = os.pathsep.join([str(ROOT / "tests"), *sys.path])


def torchrun(ranks=2):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    return [
        "-m",
        "torch.distributed.run",
        f"--nproc-per-node={ranks}",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]


@pytest.mark.slow
def test_two_ranks_hold_identical_weights_and_see_different_deals(tmp_path):
    names = ["banzipao", "banzipao-dmc", "banzipao-sb3", "banzipao network.kind=test-awkward"]
    python(
        *torchrun(),
        ROOT / "tests" / "support" / "rank_report.py",
        tmp_path,
        *names,
        env=LOOPBACK,
        timeout=240,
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
    assert RunFolder(whole).saved_config().machine.ranks == 2
    assert logged(killed)[-1]["decisions"] == str(updates * 2 * 32 * 4)


@contextlib.contextmanager
def two_nodes(root, *arguments):
    """Each launcher has a working folder of its own, as it would on its own machine."""
    shared = [*torchrun(1), "--nnodes=2"]
    command = ["-m", "paizhuo.app", "train", "banzipao", "--out=run", *arguments]
    with contextlib.ExitStack() as stack:
        nodes = []
        for node in range(2):
            (folder := root / f"node-{node}").mkdir(parents=True, exist_ok=True)
            errors = stack.enter_context((folder / "errors").open("w"))
            launch = [sys.executable, *shared, f"--node-rank={node}", *command]
            nodes.append(subprocess.Popen(launch, cwd=folder, env=LOOPBACK, stderr=errors))
            stack.enter_context(nodes[-1])
            stack.callback(nodes[-1].terminate)
        yield nodes


@pytest.mark.slow
def test_two_nodes_train_lose_one_and_resume_exactly(tmp_path):
    settings = [f"--set={each}" for each in [*TINY, "device=cpu", "checkpoint_seconds=0.05"]]
    broken, whole = (tmp_path / name / "node-0" / "run" for name in ("broken", "whole"))
    with two_nodes(tmp_path / "broken", *settings) as (first, second):
        deadline = time.monotonic() + 200
        while not (broken / "metrics.csv").exists() or len(logged(broken)) < 10:
            assert first.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        for process in [*psutil.Process(second.pid).children(), psutil.Process(second.pid)]:
            process.kill()
        assert first.wait(100) != 0
    assert "lost another rank" in (broken.parent / "errors").read_text()
    settings.append(f"--set=updates={len(logged(broken)) + 3}")
    for name, flags in (("broken", ["--resume"]), ("whole", [])):
        with two_nodes(tmp_path / name, *settings, *flags) as nodes:
            said = [tmp_path / name / f"node-{node}" / "errors" for node in range(2)]
            assert [node.wait(200) for node in nodes] == [0, 0], [*map(Path.read_text, said)]
    assert_same_run(broken, whole)
    assert not (tmp_path / "broken" / "node-1" / "run").exists()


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
