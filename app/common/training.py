"""Training as `train`, `demo` and `exploit` do it: with a progress bar, and stopped by Ctrl-C."""

import contextlib
from collections.abc import Sequence

import typer

from ...agents.core.names import code_in, is_program
from ...arena import Estimate
from ...arena.play.progress import progress_bar
from ...arena.stats.text import caveats, with_note
from ...envs import InputError
from ...envs.system.dotted_keys import flattened
from ...train import Config, Report, RunFolder, train
from ...train.config.overrides import split_setting
from ...train.distributed.ranks import is_writer
from ...train.run.evaluation import PARTS, shares_of_rules
from .output import stderr

INTERRUPTED = 130
"""What a shell reports for any program that Ctrl-C has stopped."""


def refuse_code(config: Config, typed: Sequence[str] = ()) -> None:
    """Refuse a config that names code which the user did not type: it may be anyone's."""
    for name in config.functions():
        if name not in typed:
            what = f"the Python function {name}, which training would import and run"
            what = f"the program {name!r}, which training would run" if is_program(name) else what
            raise InputError(f"the config names {what}; add --allow-code if you trust it")


def code_typed(settings: Sequence[str]) -> list[str]:
    """The functions and programs among the values of `--set`."""
    values = flattened({str(index): split_setting(it)[1] for index, it in enumerate(settings)})
    listed = (it for each in values.values() for it in (each if isinstance(each, list) else [each]))
    return [name for each in listed if isinstance(each, str) for name in code_in(each)]


def train_with_progress(
    config: Config, folder: RunFolder, resume: bool = False, to_go_on: str | None = None
) -> Report:
    """Train, showing each evaluation. After Ctrl-C, say how to go on and exit."""
    bar = progress_bar(stderr, "{task.percentage:.0f}%", "{task.description}")
    with bar if is_writer() and stderr.is_terminal else contextlib.nullcontext():
        task = bar.add_task("Starting", total=1)
        started = False

        def show(report: Report) -> None:
            nonlocal started
            if not started:
                rules = shares_of_rules(folder.saved_config())  # they may be `start_from`'s
                game = f"{config.game} ({'; '.join(rules)})"
                stderr.print(f"Training {game} into {folder.path}. Ctrl-C saves and stops.")
                bar.reset(task)
                started = True
            speed = f"{report.decisions / report.seconds:,.0f} decisions/s"
            bar.update(task, completed=report.fraction, description=speed)
            if results := _results(config, report):
                left = clock(report.seconds * (1 / report.fraction - 1))
                stderr.print(f"{clock(report.seconds)} ({left} left)  {'  '.join(results)}")

        report = train(config, folder.path, resume, show)
    if report.fraction < 1:
        if is_writer():
            stderr.print(
                f"Stopped and saved. To go on: {to_go_on or folder.resume_command(config)}"
            )
        raise typer.Exit(INTERRUPTED)
    return report


def _results(config: Config, report: Report) -> list[str]:
    figures = report.figures
    results = [
        with_note(
            f"vs {name} {Estimate(*(figures[f'vs_{name}/{part}'] for part in PARTS))}",
            caveats({"void_rate": figures[f"vs_{name}/void_rate"]}),
        )
        for name in config.evaluation.opponents
        if f"vs_{name}/mean" in figures
    ]
    if "exploitability" in figures:
        results.append(f"exploitability {figures['exploitability']:.4f}")
    return results


def clock(seconds: float) -> str:
    """Minutes and seconds, such as 2:05."""
    return f"{round(seconds) // 60}:{round(seconds) % 60:02}"
