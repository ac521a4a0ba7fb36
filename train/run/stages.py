"""A run in stages. Each is an ordinary run in its own folder, and starts from the one before."""

import contextlib
from pathlib import Path

from ...agents.weights.run_folder import STAGES, Clock
from ...envs import InputError
from ..config.inheritance import in_sequence
from ..config.schema import Config
from ..distributed.mirrors import refresh
from ..distributed.ranks import Ranks
from .folder import RunFolder
from .logs import CsvLog
from .loop import OnUpdate, Report, spent, train_one
from .resume import forbidden_change
from .stop_signals import Stop
from .warm_start import completed


def train_stages(
    config: Config, folder: RunFolder, resume: bool, ranks: Ranks, stop: Stop, on_update: OnUpdate
) -> Report:
    """Train each stage for its `updates`. They share the run's `minutes`, and report as one run."""
    stages, total = _stages(config, folder), Report(0, 0, 0.0, 0.0, {})
    updates = sum(stage.updates or 0 for stage, _ in stages)

    def with_earlier(report: Report) -> Report:
        updates_made, decisions = total.updates + report.updates, total.decisions + report.decisions
        clock = Clock(updates_made, decisions, total.seconds + report.seconds)
        figures = report.figures or total.figures
        return Report(*clock, spent(clock, config.minutes, updates), figures)

    def tell(report: Report) -> None:
        if on_update is not None:
            on_update(with_earlier(report))

    ranks.wait()
    with folder.claim(config, resume) if ranks.writes else contextlib.nullcontext():
        for stage, own in stages:
            stage = _completed(stage, own)
            stage.minutes = (60 * config.minutes - total.seconds) / 60
            if _is_finished(stage, own):
                report = Report(*own.clock(), 1.0, {})
                if ranks.writes:  # what a kill or a reader kept it from writing
                    CsvLog(own, (), report.updates).close()
                    with contextlib.suppress(PermissionError):
                        folder.copy_weights_up()
            else:
                report = train_one(stage, own, own.has_trained, ranks, stop, tell)
            total = with_earlier(report)
            if report.updates < (stage.updates or 0) or total.fraction >= 1:
                break
            refresh(ranks, folder)
            if any(ranks.largest([stop.requested])):
                break
    return total


def planned_stages(config: Config, folder: RunFolder) -> list[Config]:
    """Each stage with the network that it will have, so that a bad one is refused at the start."""
    stages: dict[str, Config] = {}
    for stage, own in _stages(config, folder):
        can_be_known = not stages or own.has_trained
        stages[own.path.name] = _completed(stage, own) if can_be_known else stage
    return in_sequence(stages)


def check_begun_stages(config: Config, folder: RunFolder) -> None:
    """Refuse a change to the order or the settings of the stages that have begun."""
    begun = [stage.path.name for stage in folder.stages() if stage.has_trained]
    if [*(config.stages or {})][: len(begun)] != begun:
        raise InputError(f"the run in {folder.path} must keep its stages {', '.join(begun)} first")
    saved = folder.saved_config().stages or {}
    for name, (stage, own) in zip(begun, _stages(config, folder), strict=False):
        change = forbidden_change(own.saved_config(), _completed(stage, own))
        if name != begun[-1] and stage.updates != (updates := saved[name].get("updates")):
            change = "updates", updates, stage.updates
        if change is not None:
            key, was, now = change
            raise folder.refusal((f"stages.{name}.{key}", was, now))


def _stages(config: Config, folder: RunFolder) -> list[tuple[Config, RunFolder]]:
    folders = [folder.stage(name) for name in config.stages or {}]
    configs = config.stage_configs([str(each.path) for each in folders])
    return list(zip(configs, folders, strict=True))


def _completed(stage: Config, own: RunFolder) -> Config:
    """The stage with what it inherits. One that has begun has that in its own folder."""
    if not own.has_trained:
        return completed(stage)
    saved = own.saved_config()
    kept = {"best": stage.best or saved.best}
    if Path(saved.start_from or "").parent.name == STAGES:  # the run may have moved since
        kept["start_from"] = saved.start_from
    return completed(stage.model_copy(update=kept), own)


def _is_finished(stage: Config, own: RunFolder) -> bool:
    """Whether it has nothing left to learn or to save."""
    is_saved = own.checkpoint.exists() and own.weights.exists()
    return is_saved and own.updates() == own.clock().updates >= (stage.updates or 0)
