"""The training loop: update, log, evaluate and save, until the budget is spent or Ctrl-C."""

import contextlib
import functools
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...agents.neural.torch_threads import torch_threads
from ..config.load import validated
from ..config.pinned_best import with_best_pinned, with_pinned_names
from ..config.schema import Config
from ..distributed.hardware import choose_device, on_noted_machine, with_machine_noted
from ..distributed.memory import check_fits, explaining_no_memory
from ..distributed.mirrors import mirrored, refresh
from ..distributed.ranks import Ranks, is_writer, joined
from .evaluation import Evaluator
from .folder import RunFolder, resumed
from .logs import CsvLog, Log, TensorBoardLog
from .reports import OnUpdate, Report
from .resume import HARDWARE
from .sources import checked_sources, digests
from .stages import check_stages, train_stages
from .state import RunState
from .stop_signals import Stop
from .warm_start import completed, completed_stages


def train(
    config: Config, out: str | Path, resume: bool = False, on_update: OnUpdate = None
) -> Report:
    """Train into the folder `out`. With `resume`, go on exactly where its checkpoint stands."""
    stop = Stop()
    with contextlib.ExitStack() as stack:
        stack.enter_context(explaining_no_memory(config))
        ranks = stack.enter_context(joined())
        with ranks.starting():
            folder = stack.enter_context(mirrored(ranks, RunFolder(out), resume))
            config = _checked(config, folder, resume)
            config = on_noted_machine(
                config, ranks.count, folder.saved_config() if resume else None
            )
            device = choose_device(config.device)
            if (whole := folder.whole()) is not folder:
                stack.enter_context(whole.locked())  # a stage is also its run's to write
        ranks.check_same("settings", config.model_dump_json(exclude=set(HARDWARE)))
        stack.enter_context(ranks.using(device))
        config = with_machine_noted(config, ranks.device, ranks.count)
        train_one = functools.partial(_train_one, ranks, stop)
        if config.stages is None:
            return train_one(config, folder, resume, on_update)
        ranks.wait()
        if ranks.writes:
            stack.enter_context(folder.claim(config, resume))

        def goes_on() -> bool:
            refresh(ranks, folder)
            return not any(ranks.largest([stop.requested]))

        return train_stages(config, folder, train_one, on_update, goes_on, ranks.writes)


def _train_one(
    ranks: Ranks,
    stop: Stop,
    config: Config,
    folder: RunFolder,
    resume: bool,
    on_update: OnUpdate,
) -> Report:
    with contextlib.ExitStack() as stack:
        with ranks.starting():
            state = _first_state(with_pinned_names(config), ranks, folder, resume)
            evaluate = Evaluator(config, state.agent()) if ranks.writes else None
            played = digests(state.algorithm.sources())
            if evaluate is not None:
                state.sources = checked_sources(folder, played | digests(evaluate.sources()))
        ranks.check_same("opponents, teachers or records", str([*played.values()]))
        stack.enter_context(stop.listening())
        if ranks.writes:
            stack.enter_context(folder.claim(config, resume))
        if resume:
            state.restore(folder)
        state.save(folder, is_last=_spent(state) >= 1)
        logs: list[Log] = []
        if evaluate is not None:
            columns = ["update", "decisions", "seconds", *evaluate.columns, *state.columns]
            table = CsvLog(folder, columns, state.updates)
            stack.callback(table.close)
            logs += [table.add, TensorBoardLog(folder, state.decisions).add]
        return _run(state, evaluate, folder, stop, logs, on_update if ranks.writes else None)


def _checked(config: Config, folder: RunFolder, resume: bool) -> Config:
    """The config with the `best` that it means, once sure that it fits the folder and memory."""
    config = resumed(config, folder) if resume else config
    # A program may have changed the config since it was validated.
    config = completed(validated(config.given()), folder if resume else None)
    config = with_best_pinned(config)
    if is_writer():
        folder.check(config, resume)
        if resume and config.stages is not None:
            check_stages(config, folder)
    for each in completed_stages(config, folder if resume else None) or [config]:
        check_fits(each)
    return config


def _first_state(config: Config, ranks: Ranks, folder: RunFolder, resume: bool) -> RunState:
    # A run that was killed before its first checkpoint has still to take its first weights.
    has_checkpoint = resume and folder.checkpoint.exists()
    return RunState(config, ranks, folder.checkpoint if has_checkpoint else None)


def _run(
    state: RunState,
    evaluate: Evaluator | None,
    folder: RunFolder,
    stop: Stop,
    logs: Sequence[Log],
    on_update: OnUpdate,
) -> Report:
    """If an evaluation or `on_update` raises, what has been learned is saved first."""
    config, ranks, report = state.config, state.ranks, _report(state, {})
    evaluated = saved = state.seconds
    ended = _spent(state) >= 1
    while not ended:
        started = time.perf_counter()
        figures, failure = state.update(), None
        # All ranks go by one clock and one request to stop, so that they act together.
        took, stopping = ranks.largest([time.perf_counter() - started, stop.requested])
        state.seconds += took
        finished = _spent(state) >= 1
        is_due = config.evaluation.is_due(state.updates, state.seconds - evaluated)
        if finished or (is_due and not stopping):
            try:
                with stop.interrupting(), torch_threads(1):
                    figures |= evaluate(state.agent()) if evaluate is not None else {}
            except Exception as error:
                failure = error
            ranks.wait()
            evaluated = state.seconds
        clock = {"update": state.updates, "decisions": state.decisions, "seconds": state.seconds}
        report = _report(state, figures | clock)
        for log in logs:  # before the checkpoint, which then never lacks its row
            log(report.figures)
        try:
            if on_update is not None:
                on_update(report)
        except BaseException as error:  # a search prunes so, and sys.exit() counts too
            failure = failure or error
        ended = finished or any(ranks.largest([stop.requested or failure is not None]))
        if ended or state.seconds - saved >= config.checkpoint_seconds:
            state.save(folder, is_last=ended)
            saved = state.seconds
        if failure is not None:
            ranks.wait()  # the others end as after Ctrl-C, and wait for this one as they leave
            raise failure
    return report


def _spent(state: RunState) -> float:
    """The share of the budget used: of `minutes`, or of `updates` if that runs out sooner."""
    config = state.config
    of_updates = state.updates / config.updates if config.updates else 0
    return max(state.seconds / (60 * config.minutes), of_updates)


def _report(state: RunState, figures: Mapping[str, float]) -> Report:
    fraction = min(_spent(state), 1)
    return Report(state.updates, state.decisions, state.seconds, fraction, figures)
