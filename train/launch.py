"""`train`: joins the ranks, checks the config and the folder, takes the hardware, and trains."""

import contextlib
from pathlib import Path

from .config.pinned_best import with_best_pinned
from .config.schema import Config, validated
from .distributed.hardware import choose_device, on_noted_machine, with_machine_noted
from .distributed.memory import check_fits, explaining_no_memory
from .distributed.mirrors import mirrored
from .distributed.ranks import Ranks, joined
from .run.folder import RunFolder, resumed
from .run.loop import OnUpdate, Report, train_one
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

    >>> config = load_config("gelin", ["updates=10"])  # doctest: +SKIP
    >>> train(config, "runs/mine").updates  # doctest: +SKIP
    10
    """
    with explaining_no_memory(config), joined() as ranks, contextlib.ExitStack() as stack:
        with ranks.starting():
            folder = stack.enter_context(mirrored(ranks, RunFolder(out), resume))
            config = _checked(config, folder, resume, ranks)
            device = choose_device(config.device)
            if (whole := folder.whole()) is not folder:
                stack.enter_context(whole.locked())  # a stage is also its run's to write
        ranks.check_same("settings", config.model_dump_json(exclude=set(HARDWARE)))
        stack.enter_context(ranks.using(device))
        config = with_machine_noted(config, ranks.device, ranks.count)
        run = train_one if config.stages is None else train_stages
        return run(config, folder, resume, ranks, Stop(), on_update)


def _checked(config: Config, folder: RunFolder, resume: bool, ranks: Ranks) -> Config:
    """The config with all that it left open, once sure that it fits the folder and the memory."""
    if resume:
        config = resumed(config, folder)
    config = validated(config.given())  # a program may have changed it since it was made
    config = with_best_pinned(completed(config, folder if resume else None))
    if ranks.writes:
        folder.check(config, resume)
        if resume and config.stages is not None:
            check_begun_stages(config, folder)
    for each in planned_stages(config, folder) or [config]:
        check_fits(each)
    return on_noted_machine(config, ranks.count, folder.saved_config() if resume else None)
