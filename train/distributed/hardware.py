"""Where and in what precision the networks run."""

import contextlib
from collections.abc import Iterator
from typing import Any, TypeVar, cast

import torch

from ...agents.neural.devices import rounding_on_gpus
from ...envs import InputError
from ...envs.system.processes import cores, default_workers
from ...envs.system.threads import MOST_THREADS
from ..settings import Machine, RunSettings
from .ranks import Ranks
from .rendezvous import place_on_machine

Settings = TypeVar("Settings", bound=RunSettings)

OPEN = {"device": "auto", "processes": 0, "threads": 0}
"""These leave the choice to the machine, again whenever a run resumes."""
BF16_INSTRUCTIONS = ("bf16", "avx512_bf16", "amx_bf16")


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"cannot use device {name!r} ({reason}): try device=cpu") from error
    return device


def on_noted_machine(config: Settings, ranks: int, resumed: Settings | None) -> Settings:
    """A new run from a stored config takes the hardware that its `machine` notes."""
    if (machine := config.machine) is None:
        return config
    if resumed is None and machine.ranks > ranks == 1:
        raise InputError(
            f"the config is of a run with {machine.ranks} ranks: start as many with torchrun, "
            "or set machine.ranks=1"
        )
    noted = [key for key in OPEN if getattr(config, key) == OPEN[key] and getattr(machine, key)]
    update = {key: getattr(resumed or machine, key) for key in noted}
    if "processes" in update and resumed is None:  # torchrun and a limit on threads come first
        most = config.threads or MOST_THREADS
        update["processes"] = min(update["processes"], most) if ranks == 1 else 0
    return config.model_copy(update=update)


def with_machine_noted(
    config: Settings, device: torch.device, ranks: int = 1, processes: int = 1
) -> Settings:
    """The config to store: with its precision, and a note of what else the machine decided."""
    found = {"device": device.type, "processes": processes, "threads": threads_for(config)}
    machine = {key: found[key] for key in OPEN if getattr(config, key) == OPEN[key]}
    update: dict[str, Any] = {"machine": Machine(**machine, ranks=ranks)}
    if config.precision == "auto":
        update["precision"] = "bf16" if _has_bf16(device) else "fp32"
    return config.model_copy(update=update)


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, BF16_INSTRUCTIONS))


def threads_for(config: RunSettings) -> int:
    """Threads bear on what is learned, so a number that is given holds even on fewer cores."""
    share = max(cores() // place_on_machine()[1], 1)
    return config.threads or min(torch.get_num_threads(), default_workers(), share, MOST_THREADS)


def own_share(config: Settings, ranks: Ranks) -> Settings:
    """The config as this rank's algorithm sees it: with its part of the games and the threads."""
    if not ranks.shares_games:
        return config
    size = config.block_size
    blocks = config.games // size
    games = [size * ((blocks + rank) // ranks.count) for rank in range(ranks.count)]
    games[0] += config.games % size
    threads = max(threads_for(config) // ranks.count, 1)
    return config.model_copy(update={"games": games[ranks.rank], "threads": threads})


@contextlib.contextmanager
def matrix_precision(precision: str, device: torch.device) -> Iterator[None]:
    """With bf16, matrix products round. On the CPU tensors stay fp32, which is faster there.

    Torch's getters raise unless its overall settings agree with those of each backend. So the
    overall ones are set, which sets both.
    """
    backends, rounds = cast(Any, torch.backends), precision == "bf16"
    with contextlib.ExitStack() as stack:
        stack.enter_context(_unrounded(backends.cuda.matmul, backends.mkldnn.matmul))
        stack.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
        rounds_here = rounds and device.type == "cpu"
        torch.set_float32_matmul_precision("medium" if rounds_here else "highest")
        if device.type == "cuda":
            stack.enter_context(_cudnn_without_tf32())
        if rounds:
            stack.enter_context(rounding_on_gpus())
        yield


@contextlib.contextmanager
def _cudnn_without_tf32() -> Iterator[None]:
    cudnn = cast(Any, torch.backends.cudnn)
    with _unrounded(cudnn.conv, cudnn.rnn):
        try:
            allowed = cudnn.allow_tf32
        except RuntimeError:  # it disagrees with those two
            allowed = True
        cudnn.allow_tf32 = False
        cudnn.conv.fp32_precision = cudnn.rnn.fp32_precision = "ieee"
        try:
            yield
        finally:
            cudnn.allow_tf32 = allowed


@contextlib.contextmanager
def _unrounded(*operations: Any) -> Iterator[None]:
    """Afterwards each has the user's setting again, or inherits it as before."""
    before = [each.fp32_precision for each in operations]
    for each in operations:
        each.fp32_precision = "ieee"
    try:
        yield
    finally:
        for each, setting in zip(operations, before, strict=True):
            each.fp32_precision = "none"
            if each.fp32_precision != setting:
                each.fp32_precision = setting
