"""A run in stages: each is a run of its own, and starts from the one before it."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from ...agents.weights.run_folder import STAGES
from ...envs import InputError
from ..config.schema import Config
from .folder import RunFolder
from .logs import CsvLog
from .reports import OnUpdate, Report
from .resume import forbidden_change
from .warm_start import completed

TrainOne = Callable[[Config, RunFolder, bool, OnUpdate], Report]
"""(config, folder, resume, on_update)"""


def stage_folders(config: Config, folder: RunFolder) -> list[RunFolder]:
    return [folder.stage(name) for name in config.stages or {}]


def stage_configs(config: Config, folder: RunFolder) -> list[Config]:
    return config.stage_configs([str(each.path) for each in stage_folders(config, folder)])


def check_stages(config: Config, folder: RunFolder) -> None:
    """A stage that has begun keeps its place and its settings. Those after it may change."""
    begun = [stage.path.name for stage in folder.stages() if stage.has_trained]
    if [*(config.stages or {})][: len(begun)] != begun:
        raise InputError(f"the run in {folder.path} must keep its stages {', '.join(begun)} first")
    saved = folder.saved_config().stages or {}
    pairs = zip(begun, stage_configs(config, folder), stage_folders(config, folder), strict=False)
    for name, stage, own in pairs:
        change = forbidden_change(own.saved_config(), _as_begun(stage, own))
        if name != begun[-1] and stage.updates != (updates := saved[name].get("updates")):
            change = "updates", updates, stage.updates
        if change is not None:
            key, was, now = change
            raise folder.refusal((f"stages.{name}.{key}", was, now))


def _as_begun(stage: Config, folder: RunFolder) -> Config:
    """The run may have moved since, and `start_from` is a path."""
    before = folder.saved_config()
    kept = {"start_from": before.start_from} if _follows_a_stage(before) else {}
    return completed(stage.model_copy(update=kept | {"best": stage.best or before.best}), folder)


def _follows_a_stage(stage: Config) -> bool:
    return stage.start_from is not None and Path(stage.start_from).parent.name == STAGES


def train_stages(
    config: Config,
    folder: RunFolder,
    train_one: TrainOne,
    on_update: OnUpdate,
    goes_on: Callable[[], bool],
    writes: bool,
) -> Report:
    """`minutes` is for all the stages together, and each ends by its `updates`.

    `goes_on` is asked between them.
    """
    stages, total = stage_configs(config, folder), Report(0, 0, 0.0, 0.0, {})
    updates, budget = sum(each.updates or 0 for each in stages), 60 * config.minutes

    def with_earlier(report: Report) -> Report:
        done, seconds = total.updates + report.updates, total.seconds + report.seconds
        fraction = min(max(done / updates, seconds / budget), 1)
        figures = report.figures or total.figures
        return Report(done, total.decisions + report.decisions, seconds, fraction, figures)

    def tell(report: Report) -> None:
        if on_update is not None:
            on_update(with_earlier(report))

    for stage, own in zip(stages, stage_folders(config, folder), strict=True):
        has_begun = own.has_trained
        stage = _as_begun(stage, own) if has_begun else completed(stage)
        stage.minutes = (budget - total.seconds) / 60
        if report := _finished(own, stage):
            if writes:
                _catch_up(folder, own, report.updates)
        else:
            report = train_one(stage, own, has_begun, tell)
        total = with_earlier(report)
        if report.updates < (stage.updates or 0) or total.fraction >= 1 or not goes_on():
            break
    return total


def _finished(folder: RunFolder, stage: Config) -> Report | None:
    """Where a stage stands that has nothing left to learn or to save."""
    if not (folder.checkpoint.exists() and folder.weights.exists()):
        return None
    clock = folder.clock()
    is_finished = folder.updates() == clock.updates >= (stage.updates or 0)
    return Report(*clock, 1.0, {}) if is_finished else None


def _catch_up(folder: RunFolder, stage: RunFolder, updates: int) -> None:
    """Write what a kill or a reader kept a finished stage from writing."""
    CsvLog(stage, (), updates).close()
    with contextlib.suppress(PermissionError):
        folder.copy_weights_up()
