"""Where and in what precision the networks run."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any, cast

import torch

from ..envs import InputError
from .config import Config


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"cannot use device {name!r}: {str(error).splitlines()[0]}") from error
    return device


def settled(config: Config, device: torch.device) -> Config:
    """The config with the precision and threads that this machine gives it, to be kept."""
    capabilities = torch.cpu.get_capabilities()
    has_bf16 = any(capabilities.get(name) for name in ("bf16", "amx_bf16"))
    fast = "bf16" if has_bf16 and device.type == "cpu" else "fp32"
    precision = fast if config.precision == "auto" else config.precision
    threads = config.threads or min(torch.get_num_threads(), 4)
    return config.model_copy(update={"precision": precision, "threads": threads})


@contextlib.contextmanager
def matrix_precision(precision: str) -> Iterator[None]:
    """With bf16, only the CPU's matrix products round; tensors stay fp32, which is faster here."""
    matmul = cast(Any, torch.backends.mkldnn).matmul
    before = matmul.fp32_precision
    matmul.fp32_precision = "bf16" if precision == "bf16" else "ieee"
    try:
        yield
    finally:
        matmul.fp32_precision = before


@contextlib.contextmanager
def one_dnn(enabled: bool) -> Iterator[None]:
    backend = cast(Any, torch.backends.mkldnn)
    before = backend.enabled
    backend.enabled = before and enabled  # a forked process must leave it off
    try:
        yield
    finally:
        backend.enabled = before


@contextlib.contextmanager
def torch_settings(threads: int, device: torch.device) -> Iterator[None]:
    """Set torch up for a run that can be repeated exactly, and put it back afterwards."""
    before = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
    torch.set_num_threads(threads)
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.set_num_threads(before[0])
        if device.type == "cuda":
            torch.use_deterministic_algorithms(before[1])
