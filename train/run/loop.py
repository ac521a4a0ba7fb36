"""The training loop: update, evaluate, log and save, until the budget is spent or Ctrl-C."""

import contextlib
import time
from collections.abc import Callable
from typing import NamedTuple

from ...agents.neural.torch_threads import torch_threads
from ...agents.weights.run_folder import Clock
from ..config.pinned_best import with_pinned_names
from ..config.schema import Config
from ..distributed.ranks import Ranks
from .evaluation import Evaluator
from .folder import RunFolder
from .logs import CLOCK_COLUMNS, Figures, opened_logs
from .sources import checked_sources, digests
from .state import RunState
from .stop_signals import Stop


class Report(NamedTuple):
    """Where a run stands, through all its stages. `train` returns one, and `on_update` gets one."""

    updates: int
    """Made so far, those before a resumption included."""
    decisions: int
    """Made by all ranks together."""
    seconds: float
    """Spent on updates. Evaluating, logging and saving are not counted."""
    fraction: float
    """The share of the budget that is spent. Below 1 at the end, the run was interrupted."""
    figures: Figures
    """The latest update's row of the logs, by column. It is empty if no update was made."""


OnUpdate = Callable[[Report], object] | None


def spent(clock: Clock, minutes: float, updates: int | None) -> float:
    """The share of a budget that is used: of its minutes, or its updates if they run out sooner."""
    return min(max(clock.seconds / (60 * minutes), clock.updates / updates if updates else 0), 1)


def train_one(
    config: Config, folder: RunFolder, resume: bool, ranks: Ranks, stop: Stop, on_update: OnUpdate
) -> Report:
    """Train a run that has no stages, or one stage. Only rank 0 evaluates, logs and reports."""
    with ranks.starting():
        # A run that was killed before its first checkpoint has still to take its first weights.
        checkpoint = folder.checkpoint if resume and folder.checkpoint.exists() else None
        state = RunState(with_pinned_names(config), ranks, checkpoint)
        evaluate = Evaluator(config, state.agent()) if ranks.writes else None
        # Ranks that the run started have rank 0's code, and read the same files.
        played = (
            digests(state.algorithm.sources()) if ranks.writes or not ranks.shares_games else {}
        )
        if evaluate is not None:
            state.sources = checked_sources(folder, played | digests(evaluate.sources()))
    if not ranks.shares_games:
        ranks.check_same("opponents, teachers or records", str([*played.values()]))

    def report_of(figures: Figures) -> Report:
        return Report(*state.clock, spent(state.clock, config.minutes, config.updates), figures)

    with stop.listening(), contextlib.ExitStack() as stack:
        if ranks.writes:
            stack.enter_context(folder.claim(config, resume))
        if resume:
            state.restore(folder)
        report, log = report_of({}), None
        state.save(folder, is_last=(ended := report.fraction >= 1))
        if evaluate is not None:
            columns = [*evaluate.columns, *state.columns]
            log = stack.enter_context(opened_logs(folder, columns, state.clock))

        evaluated_at = saved_at = state.seconds
        while not ended:
            # Update. All ranks go by one clock and one request to stop, so they act together.
            started = time.perf_counter()
            figures, failure = state.update(), None
            took, stopping = ranks.largest([time.perf_counter() - started, stop.requested])
            state.seconds += took
            finished = spent(state.clock, config.minutes, config.updates) >= 1

            # Evaluate. If this or `on_update` raises, what has been learned is saved first.
            is_due = config.evaluation.is_due(state.updates, state.seconds - evaluated_at)
            if finished or (is_due and not stopping):
                try:
                    with stop.interrupting(), torch_threads(1):
                        figures |= evaluate(state.agent()) if evaluate is not None else {}
                except Exception as error:
                    failure = error
                ranks.wait()
                evaluated_at = state.seconds

            # Log, before the checkpoint, which then never lacks its row.
            report = report_of(figures | dict(zip(CLOCK_COLUMNS, state.clock, strict=True)))
            if log is not None:
                log(report.figures)
            try:
                if on_update is not None and ranks.writes:
                    on_update(report)
            except BaseException as error:  # a search prunes so, and sys.exit() counts too
                failure = failure or error

            # Save.
            ended = finished or any(ranks.largest([stop.requested or failure is not None]))
            if ended or state.seconds - saved_at >= config.checkpoint_seconds:
                state.save(folder, is_last=ended)
                saved_at = state.seconds
            if failure is not None:
                ranks.wait()  # the others end as after Ctrl-C, and wait for this one as they leave
                raise failure
        return report
