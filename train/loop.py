"""The training loop: update, log, evaluate and save, until the budget is spent or Ctrl-C."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from .config import Config
from .evaluation import Evaluator
from .hardware import choose_device, settled, torch_settings
from .logs import csv_log, tensorboard_log
from .ranks import joined
from .runs import RunFolder
from .state import RunState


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
    folder, stop = RunFolder(out), threading.Event()
    with contextlib.ExitStack() as stack:
        ranks = stack.enter_context(joined(choose_device(config.device)))
        config = settled(config, ranks.device)
        stack.enter_context(torch_settings(config.threads, ranks.device))
        training = RunState(config, ranks)
        # A run that was killed before its first checkpoint has still to take its first weights.
        if config.start_from is not None and not (resume and folder.has_trained):
            training.start_from(config.start_from)
        evaluate = Evaluator(config) if ranks.writes else None
        stack.enter_context(_stop_requests(stop))
        if ranks.writes:
            stack.enter_context(folder.claim(config, resume))
        if resume:
            training.restore(folder)
        training.save(folder)
        logs = []
        if evaluate is not None:
            columns = ["update", "decisions", "seconds", *evaluate.columns, *training.columns]
            logs.append(stack.enter_context(csv_log(folder, columns, training.decisions)))
            logs.append(stack.enter_context(tensorboard_log(folder, training.decisions)))
        report = _report(training, {})
        for figures in _updates(training, evaluate, folder, stop):
            report = _report(training, figures)
            for log in logs:
                log(figures)
            if ranks.writes and on_update is not None:
                on_update(report)
        return report


def _updates(
    training: RunState, evaluate: Evaluator | None, folder: RunFolder, stop: threading.Event
) -> Iterator[dict[str, float]]:
    """Each update's row of the logs. A checkpoint is written after its row."""
    config, ranks = training.config, training.ranks
    started = time.monotonic() - training.seconds
    evaluated = saved = training.seconds
    ended = _spent(training) >= 1
    while not ended:
        figures = training.update()
        # All ranks go by one clock and one request to stop, so that they act together.
        now, stopping = ranks.largest([time.monotonic() - started, stop.is_set()])
        training.seconds = now
        finished = _spent(training) >= 1
        if evaluate is not None and (finished or now - evaluated >= config.evaluation.seconds):
            figures, evaluated = figures | evaluate(training.agent()), now
        yield figures | {
            "update": training.updates,
            "decisions": training.decisions,
            "seconds": now,
        }
        ended = finished or stopping
        if ended or now - saved >= config.checkpoint_seconds:
            training.save(folder)
            saved = now


def _spent(training: RunState) -> float:
    """The share of the budget used: of `minutes`, or of `updates` if that runs out sooner."""
    config = training.config
    of_updates = training.updates / config.updates if config.updates else 0
    return max(training.seconds / (60 * config.minutes), of_updates)


def _report(training: RunState, figures: Mapping[str, float]) -> Report:
    fraction = min(_spent(training), 1)
    return Report(training.updates, training.decisions, training.seconds, fraction, figures)


@contextlib.contextmanager
def _stop_requests(stop: threading.Event) -> Iterator[None]:
    """Turn Ctrl-C and SIGTERM into a request to stop after this update, at a whole checkpoint."""
    can_listen = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if can_listen else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
