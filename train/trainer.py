"""The training loop: update, log, evaluate and save, until the budget is spent or Ctrl-C."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..envs import InputError
from .config import Config
from .evaluation import Evaluator
from .hardware import choose_device, settled, torch_settings
from .logs import Logs
from .runs import RunFolder
from .training import Training


class Report(NamedTuple):
    """Where a run stands."""

    updates: int
    decisions: int
    seconds: float
    fraction: float
    """Of the budget. Below 1 at the end, the run was interrupted."""
    figures: Mapping[str, float]
    """The latest update's row of the logs."""


def train(
    config: Config,
    out: str | Path,
    resume: bool = False,
    on_update: Callable[[Report], None] | None = None,
) -> Report:
    """Train into the folder `out`. With `resume`, go on exactly where its checkpoint stands."""
    folder, config, device = RunFolder(out), settled(config), choose_device(config.device)
    evaluate = Evaluator(config)
    with (
        _stop_requests() as stop,
        folder.claim(config, resume),
        torch_settings(config.threads, device),
    ):
        training = Training(config, device)
        if folder.checkpoint.exists():
            training.restore(folder)
        elif folder.weights.exists():
            raise InputError(f"{folder.path} has lost its {folder.checkpoint.name}")
        training.play.warm_up()
        columns = ["update", "decisions", "seconds", *evaluate.columns, *training.columns]
        with contextlib.closing(Logs(folder, columns, training.decisions)) as logs:
            report = _report(training, {})
            training.save(folder)
            for report in _updates(training, evaluate, folder, logs, stop):
                if on_update is not None:
                    on_update(report)
        return report


def _updates(
    training: Training, evaluate: Evaluator, folder: RunFolder, logs: Logs, stop: threading.Event
) -> Iterator[Report]:
    config = training.config
    started = time.monotonic() - training.seconds
    evaluated = saved = training.seconds
    ended = _spent(training) >= 1 or stop.is_set()
    while not ended:
        figures = training.update()
        training.seconds = now = time.monotonic() - started
        finished = _spent(training) >= 1
        if finished or now - evaluated >= config.evaluation.seconds:
            figures, evaluated = figures | evaluate(training.agent()), now
        figures |= {"update": training.updates, "decisions": training.decisions, "seconds": now}
        logs.write(figures)
        yield _report(training, figures)
        ended = finished or stop.is_set()
        if ended or now - saved >= config.checkpoint_seconds:
            training.save(folder)
            saved = now


def _spent(training: Training) -> float:
    """The share of the budget used: of `minutes`, or of `updates` if that runs out sooner."""
    config = training.config
    of_updates = training.updates / config.updates if config.updates else 0
    return max(training.seconds / (60 * config.minutes), of_updates)


def _report(training: Training, figures: Mapping[str, float]) -> Report:
    fraction = min(_spent(training), 1)
    return Report(training.updates, training.decisions, training.seconds, fraction, figures)


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a request to stop after this update, at a whole checkpoint."""
    stop = threading.Event()
    can_listen = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if can_listen else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
