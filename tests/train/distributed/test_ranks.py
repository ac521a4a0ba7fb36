"""Two ranks under torchrun, on the loopback address."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import ROOT, TINY, python
from support.ranks import LOOPBACK, torchrun
from support.run_folders import assert_same_run, logged, saved

from paizhuo.train import RunFolder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ranks")]

COMMAND = ["-m", "paizhuo.app", "train", "banzipao"]
RUNS = ["gelin", "gelin-dmc", "gelin-sb3", "banzipao network.kind=test-awkward"]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """The folder where the ranks of one launch wrote down all their cases."""
    folder, script = tmp_path_factory.mktemp("ranks"), ROOT / "tests" / "support" / "rank_cases.py"
    python(*torchrun(), script, folder, *RUNS, env=LOOPBACK, timeout=800)
    return folder


@pytest.mark.parametrize("name", RUNS)
def test_ranks_see_different_deals_and_hold_equal_weights_however_they_round(cases, name):
    first, second = (np.load(cases / f"{name}-{rank}.npz") for rank in range(2))
    assert np.array_equal(first["after"], second["after"])
    assert np.array_equal(first["buffers"], second["buffers"])
    assert not np.array_equal(first["after"], first["before"])
    assert not set(first["deals"]) & set(second["deals"])


def test_an_exception_from_on_update_saves_and_stops_all_ranks(cases):
    outcomes = [(cases / f"outcome-{rank}").read_text() for rank in range(2)]
    assert outcomes == ["pruned", "stopped at 3"]
    assert int(saved(cases / "run")["training.updates"]) == 3


@contextlib.contextmanager
def two_nodes(root, *arguments):
    """Each launcher has a working folder of its own, as it would on its own machine."""
    shared = [*torchrun(1), "--nnodes=2"]
    command = [*COMMAND, "--out=run", *arguments]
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


def test_two_nodes_lose_one_and_resume_to_what_one_launcher_trains(tmp_path):
    changes = ["device=cpu", "precision=fp32", "evaluation.opponents=[]", "checkpoint_seconds=0.05"]
    changes += ["snapshots.keep=4", "snapshots.share=0.25"]
    settings = [f"--set={each}" for each in [*TINY, *changes]]
    broken, whole = tmp_path / "node-0" / "run", tmp_path / "whole"
    with two_nodes(tmp_path, *settings) as (first, second):
        deadline = time.monotonic() + 200
        while not (broken / "metrics.csv").exists() or len(logged(broken)) < 10:
            assert first.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)
        for process in [*psutil.Process(second.pid).children(), psutil.Process(second.pid)]:
            process.kill()
        assert first.wait(100) != 0
    assert "lost another rank" in (broken.parent / "errors").read_text()
    updates = len(logged(broken)) + 3
    settings.append(f"--set=updates={updates}")
    with two_nodes(tmp_path, *settings, "--resume") as nodes:
        said = [tmp_path / f"node-{node}" / "errors" for node in range(2)]
        assert [node.wait(200) for node in nodes] == [0, 0], [*map(Path.read_text, said)]
    assert not (tmp_path / "node-1" / "run").exists()
    python(*torchrun(), *COMMAND, f"--out={whole}", *settings, env=LOOPBACK, timeout=200)
    assert_same_run(broken, whole)
    assert RunFolder(whole).saved_config().machine.ranks == 2
    assert logged(broken)[-1]["decisions"] == str(updates * 2 * 32 * 4)
