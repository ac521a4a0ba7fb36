"""`paizhuo train`."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

import typer

from ..arena import Estimate
from ..envs import InputError
from ..train import Config, Report, RunFolder, load_config, train
from ..train.evaluation import PARTS
from ..train.ranks import is_writer
from .terminal import errors, progress_bar, read_rules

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
    flags = {"minutes": minutes, "seed": seed}
    changes = [f"{key}={value}" for key, value in flags.items() if value is not None]
    chosen = sorted((read_rules(rules) or {}).items(), key=lambda option: option[0] != "preset")
    changes += [f"rules.{name}={json.dumps(value)}" for name, value in chosen]
    changes += settings
    names_run = resume and out is None and RunFolder(source).config.is_file()
    with RunFolder.chosen(Path(source).stem, Path(source) if names_run else out, resume) as folder:
        config = folder.saved_config(changes) if resume else load_config(source, changes)
        if resume and not names_run and (game := load_config(source).game) != config.game:
            raise InputError(f"the run in {folder.path} is of {config.game}, not of {game}")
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


def refuse_code(config: Config, typed: Sequence[str] = ()) -> None:
    """A config may have come from anyone, so only the functions that the user typed are run."""
    own = {word for setting in typed for word in re.findall(r"[\w.:]+", setting)}
    if others := [name for name in config.functions() if name not in own]:
        raise InputError(
            f"the config names the Python function {others[0]}, which training would import and "
            "run; add --allow-code if you trust it"
        )


def train_with_progress(config: Config, folder: RunFolder, resume: bool = False) -> Report:
    """Train, showing each evaluation. After Ctrl-C, say how to go on and exit."""
    with progress_bar(is_writer()) as bar:
        task = bar.add_task("Starting", total=1)
        started = False

        def show(report: Report) -> None:
            nonlocal started
            if not started:
                errors.print(f"Training {config.game} into {folder.path}. Ctrl-C saves and stops.")
                bar.reset(task)
                started = True
            speed = f"{report.decisions / report.seconds:,.0f} decisions/s"
            bar.update(task, completed=report.fraction, description=speed)
            if results := _results(config, report):
                left = _clock(report.seconds * (1 / report.fraction - 1))
                errors.print(f"{_clock(report.seconds)} ({left} left)  {'  '.join(results)}")

        report = train(config, folder.path, resume, show)
    if report.fraction < 1:
        where = shlex.quote(str(folder.path)) + " --allow-code" * bool(config.functions())
        if is_writer():
            errors.print(f"Stopped and saved. To go on: paizhuo train {where} --resume")
        raise typer.Exit(INTERRUPTED)
    return report


def _results(config: Config, report: Report) -> list[str]:
    figures = report.figures
    results = [
        f"vs {name} {Estimate(*(figures[f'vs_{name}/{part}'] for part in PARTS))}"
        for name in config.evaluation.opponents
        if f"vs_{name}/mean" in figures
    ]
    if "exploitability" in figures:
        results.append(f"exploitability {figures['exploitability']:.4f}")
    return results


def _clock(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02}"
