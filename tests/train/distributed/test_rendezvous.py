"""Ranks that are unlike, absent or short of GPUs. All of it is on the loopback address."""

import contextlib
import json
import socket
import subprocess
import sys

import pytest
import torch
from support import ROOT
from support.ranks import LOOPBACK
from support.run_folders import tiny

from paizhuo import envs
from paizhuo.train import launch, train
from paizhuo.train.distributed import rendezvous
from paizhuo.train.distributed.ranks import Ranks, own_device
from paizhuo.train.run.evaluation import Evaluator


@pytest.fixture
def two_nodes(monkeypatch):
    """The environment and the store that `torchrun` gives to its ranks."""
    store = torch.distributed.TCPStore("127.0.0.1", 0, is_master=True, wait_for_workers=False)
    given = {"WORLD_SIZE": 2, "RANK": 0, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": store.port}
    for name, value in (given | {"TORCHELASTIC_USE_AGENT_STORE": True}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(rendezvous, "SECONDS_TO_JOIN", 1)
    monkeypatch.setattr(rendezvous, "SECONDS_OF_SILENCE", 1)
    rendezvous._store.cache_clear()
    yield store
    rendezvous._store.cache_clear()


@pytest.mark.slow
def test_all_ranks_hear_why_one_failed_and_can_then_train(tmp_path):
    """Without a launcher, rank 0 keeps the store. No rank sees the other's folder."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    given = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "USE_LIBUV": "0"}
    with contextlib.ExitStack() as stack:
        ranks = []
        for rank in "01":
            (tmp_path / rank).mkdir()
            command = [sys.executable, ROOT / "tests" / "support" / "refused_ranks.py"]
            place = {"cwd": tmp_path / rank, "env": LOOPBACK | given | {"RANK": rank}}
            ranks.append(subprocess.Popen(command, **place, stdout=subprocess.PIPE, text=True))
            stack.enter_context(ranks[-1])
            stack.callback(ranks[-1].kill)
        first, second = (json.loads(each.communicate(timeout=400)[0]) for each in ranks)
    for case, failed, other, rank, reason in [
        ("folder", first, second, 0, "taken is not empty"),
        ("no run", first, second, 0, "no run to resume in absent"),
        ("device", second, first, 1, "cannot use device"),
        ("command", second, first, 1, "did you mean 'steps'"),
        ("opponent", first, second, 0, "heuristik"),
    ]:
        assert reason in failed[case]
        assert other[case] == f"rank {rank} failed to start: {failed[case]}"
    assert "different settings" in first["seed"] and "different settings" in second["seed"]
    for case, updates in {"good": 1, "resumed": 2, "staged": 2, "third stage": 3}.items():
        assert first[case] == second[case] == updates
    assert not list((tmp_path / "1").iterdir())


def test_the_store_heeds_use_libuv(two_nodes, monkeypatch):
    monkeypatch.delenv("TORCHELASTIC_USE_AGENT_STORE")
    monkeypatch.setenv("MASTER_PORT", "0")
    monkeypatch.setenv("USE_LIBUV", "0")
    assert not rendezvous._store().libuvBackend


def test_a_node_that_never_joins_is_named(two_nodes, capsys):
    with pytest.raises(ConnectionError, match="rank 1 did not join"):
        rendezvous.roll_call()
    assert "waiting for rank 1" in capsys.readouterr().err


@pytest.mark.slow
def test_a_first_node_that_is_not_there_is_named(two_nodes, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("MASTER_PORT", str(deaf.getsockname()[1]))
        with pytest.raises(ConnectionError, match="cannot reach the node of rank 0"):
            rendezvous.roll_call()


def test_ranks_without_torchrun_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.delenv("MASTER_ADDR", raising=False)
    with pytest.raises(envs.InputError, match="with torchrun"):
        train(tiny("gelin"), tmp_path)


@pytest.mark.parametrize(
    ("asked", "gpus", "given", "alone"),
    [("cuda", 2, "cuda:1", True), ("cuda", 1, "cuda:0", False), ("cuda:0", 2, "cuda:0", False)],
)
def test_ranks_share_a_gpu_where_they_must(monkeypatch, asked, gpus, given, alone):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert own_device(torch.device(asked), *rendezvous.place_on_machine()) == (
        torch.device(given),
        alone,
    )


def test_the_others_wait_for_an_evaluation_without_a_steps_timeout(tmp_path, monkeypatch):
    events = []

    class Watched(Ranks):
        def wait(self):
            events.append("wait")

        def _reduced(self, tensor, operation):
            events.append("exchange")
            return tensor

    monkeypatch.setattr(
        launch, "joined", lambda: contextlib.nullcontext(Watched(torch.device("cpu")))
    )
    monkeypatch.setattr(Evaluator, "__call__", lambda *_: events.append("evaluate") or {})
    train(tiny("gelin", "updates=2", "evaluation.seconds=1e-9"), tmp_path)
    assert " ".join(events).count("evaluate wait") == events.count("evaluate") == 2
