"""What a run takes from its machine, and what it leaves of torch's settings."""

import contextlib
import os
import random
import signal

import joblib
import numpy as np
import pytest
import torch
from support.run_folders import tiny

from paizhuo.envs.system import processes
from paizhuo.train import Config, launch, train
from paizhuo.train.distributed import hardware

CPU, GPU = torch.device("cpu"), torch.device("cuda")
BACKENDS = torch.backends
OPERATIONS = [BACKENDS.cuda.matmul, BACKENDS.mkldnn.matmul, BACKENDS.cudnn.conv, BACKENDS.cudnn.rnn]


def precisions():
    found = [each.fp32_precision for each in OPERATIONS]
    for getter in (
        torch.get_float32_matmul_precision,
        lambda: BACKENDS.cuda.matmul.allow_tf32,
        lambda: BACKENDS.cudnn.allow_tf32,
    ):
        try:
            found.append(getter())
        except RuntimeError:
            found.append("raises")
    return found


@pytest.fixture
def torch_put_back():
    yield
    torch.use_deterministic_algorithms(False)
    torch.set_float32_matmul_precision("highest")
    BACKENDS.cudnn.allow_tf32 = True
    for each in (BACKENDS, BACKENDS.cuda.matmul, BACKENDS.mkldnn.matmul):
        each.fp32_precision = "none"


@pytest.mark.parametrize(
    "users",
    [
        lambda: None,
        lambda: torch.set_float32_matmul_precision("high"),
        lambda: setattr(BACKENDS.cuda.matmul, "fp32_precision", "tf32"),
        lambda: setattr(BACKENDS.cudnn, "allow_tf32", False),
        lambda: setattr(BACKENDS, "fp32_precision", "tf32"),
    ],
)
def test_torchs_getters_answer_in_an_update_and_the_users_settings_return(users, torch_put_back):
    users()
    before = precisions()
    with hardware.matrix_precision("bf16", CPU):
        assert BACKENDS.mkldnn.matmul.fp32_precision == "bf16"
        assert torch.get_float32_matmul_precision() == "medium"
    assert precisions() == before
    with hardware.matrix_precision("fp32", GPU):
        assert precisions() == [*["ieee"] * 4, "highest", False, False]
    assert precisions() == before


def global_state():
    generators = [torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()]
    return [
        [*generators, random.getstate(), precisions(), dict(os.environ)],
        [torch.get_num_threads(), BACKENDS.mkldnn.enabled, BACKENDS.cudnn.deterministic],
        [torch.get_deterministic_debug_mode(), torch.is_grad_enabled()],
    ]


@pytest.mark.parametrize("name", ["gelin", "gelin-sb3"])
def test_a_run_leaves_the_global_state_as_it_was(name, tmp_path, torch_put_back):
    torch.use_deterministic_algorithms(True, warn_only=True)
    config = tiny(name, "updates=1", "threads=2", "precision=bf16")
    train(config, tmp_path / "imports")
    random.random(), np.random.random(), torch.rand(1)
    before = global_state()
    train(config, tmp_path / "run")
    assert global_state() == before


@pytest.fixture
def two_gpus(monkeypatch):
    """Only the second has bf16. Gives the current one, as the last of a list."""
    current = [0]

    @contextlib.contextmanager
    def device(chosen):
        current.append(chosen.index)
        yield
        current.pop()

    monkeypatch.setattr(torch.cuda, "device", device)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: current[-1] == 1)
    monkeypatch.setattr(launch, "choose_device", torch.device)
    return current


@pytest.mark.parametrize("determinism", ["default", "warn"])
def test_a_run_takes_the_chosen_gpu_and_the_users_determinism(
    determinism, two_gpus, torch_put_back, monkeypatch, tmp_path
):
    def seen(config, *_):
        return two_gpus[-1], config.precision, torch.get_deterministic_debug_mode()

    monkeypatch.setattr(launch, "train_one", seen)
    torch.set_deterministic_debug_mode(determinism)
    mode = torch.get_deterministic_debug_mode()
    assert train(tiny("gelin", "device=cuda:1", "precision=auto"), tmp_path) == (1, "bf16", mode)
    assert two_gpus == [0] and torch.get_deterministic_debug_mode() == mode


@pytest.mark.parametrize(("has", "precision"), [("avx512_bf16", "bf16"), ("avx512_f", "fp32")])
def test_x86_rounds_if_it_has_bf16(has, precision, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"amx_bf16": False, has: True})
    assert hardware.with_machine_noted(Config(game="gelin"), CPU).precision == precision


def test_ctrl_break_saves_a_run(tmp_path, monkeypatch, request):
    """Where there is no such signal, another stands in for it."""
    if not hasattr(signal, "SIGBREAK"):
        monkeypatch.setattr(signal, "SIGBREAK", signal.SIGUSR1, raising=False)
    before = signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    request.addfinalizer(lambda: signal.signal(signal.SIGBREAK, before))
    config = tiny("gelin", "updates=3")
    report = train(config, tmp_path, on_update=lambda _: signal.raise_signal(signal.SIGBREAK))
    assert report.updates == 1


@pytest.mark.parametrize(
    ("cores", "omp", "torchs", "threads"),
    [(4, "", 4, 4), (4, "1", 4, 1), (1, "", 4, 1), (4, "", 2, 2)],
)
def test_the_default_is_every_core_within_the_limits(
    cores, omp, torchs, threads, monkeypatch, request
):
    processes.cores.cache_clear()
    request.addfinalizer(processes.cores.cache_clear)
    monkeypatch.setattr(joblib, "cpu_count", lambda: cores)
    monkeypatch.setenv("OMP_NUM_THREADS", omp)
    monkeypatch.setattr(torch, "get_num_threads", lambda: torchs)
    assert hardware.threads_for(Config(game="gelin")) == threads
