"""Where and in what precision the networks run."""

import contextlib
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import torch

from ..agents.devices import rounding_on_gpus
from ..arena.workers import cores, default_workers
from ..envs import InputError
from ..envs.threads import MOST_THREADS

if TYPE_CHECKING:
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


def settled(config: "Config", device: torch.device) -> "Config":
    """The config with the precision that this machine gives it, to be kept."""
    precision = "bf16" if _has_bf16(device) else "fp32"
    is_open = config.precision == "auto"
    return config.model_copy(update={"precision": precision} if is_open else {})


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(capabilities.get(name) for name in ("bf16", "amx_bf16"))


def threads_for(config: "Config") -> int:
    """Never more than the cores, since a run may have come from a larger machine."""
    neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    own = min(torch.get_num_threads(), default_workers(), max(cores() // neighbours, 1))
    return min(config.threads or own, cores(), MOST_THREADS)


@contextlib.contextmanager
def matrix_precision(precision: str) -> Iterator[None]:
    """With bf16, matrix products round. On the CPU tensors stay fp32, which is faster there."""
    matmul = cast(Any, torch.backends.mkldnn).matmul
    before, rounds = matmul.fp32_precision, precision == "bf16"
    matmul.fp32_precision = "bf16" if rounds else "ieee"
    try:
        with rounding_on_gpus() if rounds else contextlib.nullcontext():
            yield
    finally:
        matmul.fp32_precision = before


@contextlib.contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """Set torch up for a run that can be repeated exactly, and put it back afterwards."""
    settings = cast(Any, torch.utils).deterministic
    before, filled = (
        torch.are_deterministic_algorithms_enabled(),
        settings.fill_uninitialized_memory,
    )
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
        settings.fill_uninitialized_memory = False  # it would write every upload twice
    try:
        yield
    finally:
        if device.type == "cuda":
            torch.use_deterministic_algorithms(before)
            settings.fill_uninitialized_memory = filled
