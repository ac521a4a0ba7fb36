"""`paizhuo train`."""

import contextlib
import itertools
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import typer

from ...arena import Estimate
from ...arena.stats.scores import undecided, with_note
from ...envs import InputError
from ...train import Config, Report, RunFolder, load_config, train
from ...train.config.load import config_file, shipped_configs, split_setting
from ...train.distributed.mirrors import mirrored
from ...train.distributed.ranks import is_writer, joined
from ...train.run.evaluation import PARTS, shares_of_rules
from ...train.run.folder import resumed
from ...train.run.warm_start import completed
from ..common.output import errors, progress_bar, read_rules

INTERRUPTED = 130


def run(
    source: str,
    minutes: float | None,
    out: Path | None,
    settings: list[str],
    resume: bool,
    rules: str | None,
    seed: int | None,
    allow_code: bool,
    as_json: bool,
) -> None:
    changes = _changes({"minutes": minutes, "seed": seed}, rules, settings)
    with contextlib.ExitStack() as stack:
        with joined() as ranks, ranks.starting():
            is_run = RunFolder(source).config.is_file
            names_run = resume and out is None and ranks.from_writer(is_run)
            chosen = RunFolder.chosen(Path(source).stem, Path(source) if names_run else out, resume)
            folder = stack.enter_context(mirrored(ranks, stack.enter_context(chosen), resume))
            if not resume:
                config = load_config(source, changes)
            elif names_run:
                config = folder.saved_config(changes)
            elif config_file(source) in shipped_configs().values():
                config = _resumed_by_name(source, folder, changes, picked_by_name=out is None)
            else:
                config = resumed(load_config(source, changes), folder)
            if not allow_code:
                refuse_code(config, typed=settings)
        report = train_with_progress(config, folder, resume)
    if not is_writer():
        return
    if as_json:
        print(json.dumps({"run": str(folder.path), **report._asdict()}))
    elif not report.figures:
        print(
            f"{folder.path} has used its budget; raise --minutes (or updates) to train it further."
        )
    else:
        print(
            f"Trained on {report.decisions:,} decisions in {_clock(report.seconds)}: {folder.path}"
        )


def _changes(flags: Mapping[str, Any], rules: str | None, settings: Sequence[str]) -> list[str]:
    """All that the command line changes, in the form of `--set`."""
    changes = {f"--{key}": [f"{key}={each}"] for key, each in flags.items() if each is not None}
    if rules is not None and rules.lstrip().startswith(("[", "［")):
        changes["--rules"] = [f"rules={rules}"]
    elif rules is not None:
        options = (read_rules(rules) or {}).items()
        changes["--rules"] = [f"rules.{name}={json.dumps(each)}" for name, each in options]
    keys = [split_setting(setting)[0] for setting in settings]
    for flag, its_changes in changes.items():
        for key in (split_setting(change)[0] for change in its_changes):
            if key in keys or key[:1] in keys:
                raise InputError(f"{flag} and --set both give {key[0]}: use one of them")
    return [*itertools.chain(*changes.values()), *settings]


def _resumed_by_name(
    name: str, folder: RunFolder, changes: Sequence[str], picked_by_name: bool
) -> Config:
    """A release may retune a shipped config, so its name only says which kind of run is meant."""
    shipped, saved = load_config(name), folder.saved_config()
    if shipped.game != saved.game:
        raise InputError(f"the run in {folder.path} is of {saved.game}, not of {shipped.game}")
    config = folder.saved_config(changes)
    if not picked_by_name:
        meant = completed(load_config(name, changes), folder)
        for key in ("algorithm", "rules"):
            if getattr(meant, key) != getattr(config, key):
                raise folder.refusal((key, getattr(config, key), getattr(meant, key)))
    return config


def refuse_code(config: Config, typed: Sequence[str] = ()) -> None:
    """A config may have come from anyone, so only the functions that the user typed are run."""
    own = {word for setting in typed for word in re.findall(r"[\w.:]+", setting)}
    if others := [name for name in config.functions() if name not in own]:
        raise InputError(
            f"the config names the Python function {others[0]}, which training would import and "
            "run; add --allow-code if you trust it"
        )


def train_with_progress(
    config: Config, folder: RunFolder, resume: bool = False, to_go_on: str | None = None
) -> Report:
    """Train, showing each evaluation. After Ctrl-C, say how to go on and exit."""
    with progress_bar(is_writer()) as bar:
        task = bar.add_task("Starting", total=1)
        started = False

        def show(report: Report) -> None:
            nonlocal started
            if not started:
                rules = shares_of_rules(folder.saved_config())  # they may be `start_from`'s
                game = f"{config.game} ({'; '.join(rules)})"
                errors.print(f"Training {game} into {folder.path}. Ctrl-C saves and stops.")
                bar.reset(task)
                started = True
            speed = f"{report.decisions / report.seconds:,.0f} decisions/s"
            bar.update(task, completed=report.fraction, description=speed)
            if results := _results(config, report):
                left = _clock(report.seconds * (1 / report.fraction - 1))
                errors.print(f"{_clock(report.seconds)} ({left} left)  {'  '.join(results)}")

        report = train(config, folder.path, resume, show)
    if report.fraction < 1:
        if is_writer():
            errors.print(
                f"Stopped and saved. To go on: {to_go_on or folder.resume_command(config)}"
            )
        raise typer.Exit(INTERRUPTED)
    return report


def _results(config: Config, report: Report) -> list[str]:
    figures = report.figures
    results = [
        with_note(
            f"vs {name} {Estimate(*(figures[f'vs_{name}/{part}'] for part in PARTS))}",
            undecided(figures[f"vs_{name}/void_rate"]),
        )
        for name in config.evaluation.opponents
        if f"vs_{name}/mean" in figures
    ]
    if "exploitability" in figures:
        results.append(f"exploitability {figures['exploitability']:.4f}")
    return results


def _clock(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02}"
