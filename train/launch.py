"""`train`: joins the ranks, checks the config and the folder, takes the hardware, and trains."""

import contextlib
import functools
import warnings
from pathlib import Path

from .config.pinned_best import with_best_pinned
from .config.schema import Config, validated
from .distributed.hardware import choose_device, on_noted_machine, with_machine_noted
from .distributed.launcher import launched
from .distributed.memory import check_fits, explaining_no_memory
from .distributed.mirrors import mirrored
from .distributed.ranks import FailedToStart, Ranks, joined
from .run.folder import RunFolder, resumed
from .run.loop import OnUpdate, Report, train_one
from .run.processes import packed, processes_for
from .run.resume import HARDWARE
from .run.stages import check_begun_stages, planned_stages, train_stages
from .run.stop_signals import Stop
from .run.warm_start import completed


def train(
    config: Config, out: str | Path, resume: bool = False, on_update: OnUpdate = None
) -> Report:
    """Train by `config` into the folder `out`, which then loads as an agent.

    With `resume`, go on exactly where the folder's checkpoint stands. `on_update` is called with a
    `Report` after each update; if it raises, the run is saved first. Ctrl-C saves and returns.

    A long run on the CPU starts a process for each further core, unless `config.processes` is 1.
    This one takes part, and it alone evaluates, writes the folder and calls `on_update`.

    >>> config = load_config("gelin", ["updates=10"])  # doctest: +SKIP
    >>> train(config, "runs/mine").updates  # doctest: +SKIP
    10
    """
    with explaining_no_memory(config), joined() as ranks, contextlib.ExitStack() as stack:
        with ranks.starting():
            folder = stack.enter_context(mirrored(ranks, RunFolder(out), resume))
            config = _checked(config, folder, resume, ranks)
            stages = planned_stages(config, folder) or [config]
            for each in stages:
                check_fits(each)
            processes = processes_for(config, stages, choose_device(config.device), ranks)
            if (whole := folder.whole()) is not folder:
                stack.enter_context(whole.locked())  # a stage is also its run's to write
        ranks.check_same("settings", config.model_dump_json(exclude=set(HARDWARE)))
        if processes > 1:
            try:
                job = packed(functools.partial(_follow, config, resume), stages)
                with launched(processes, job) as started, mirrored(started, folder, resume):
                    return _run(config, folder, resume, started, on_update)
            except FailedToStart as failure:
                cause = failure.__cause__ or failure
            if config.processes:
                raise cause
            warnings.warn(f"the run stays in one process: {cause}", stacklevel=2)
            resume = resume or folder.has_trained  # as it has if a later stage failed
        return _run(config, folder, resume, ranks, on_update)


def _run(
    config: Config, folder: RunFolder, resume: bool, ranks: Ranks, on_update: OnUpdate
) -> Report:
    with ranks.using(choose_device(config.device)):
        by_torchrun = ranks.count // ranks.processes
        config = with_machine_noted(config, ranks.device, by_torchrun, ranks.processes)
        run = train_one if config.stages is None else train_stages
        return run(config, folder, resume, ranks, Stop(), on_update)


def _follow(config: Config, resume: bool, ranks: Ranks) -> None:
    """The part of a process that the run has started."""
    with mirrored(ranks, RunFolder("."), resume) as copy:
        _run(config, copy, resume, ranks, None)


def _checked(config: Config, folder: RunFolder, resume: bool, ranks: Ranks) -> Config:
    """The config with all that it left open, once sure that it fits the folder."""
    if resume:
        config = resumed(config, folder)
    config = validated(config.given())  # a program may have changed it since it was made
    config = with_best_pinned(completed(config, folder if resume else None))
    if ranks.writes:
        folder.check(config, resume)
        if resume and config.stages is not None:
            check_begun_stages(config, folder)
    return on_noted_machine(config, ranks.count, folder.saved_config() if resume else None)
