"""How training uses the machine: its cores, and a device if there were one."""

import contextlib
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import numpy as np
import psutil
import torch
import typer
from footprint import training_peak
from timing import Contender, chosen, print_table, race, rate, ratio

from paizhuo import train
from paizhuo.train.algorithms import minibatches
from paizhuo.train.distributed.hardware import with_machine_noted
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

CPU = torch.device("cpu")
CONFIGS = ("banzipao", "shengji-standard", "gelin")
WARM_UP = 3
"""Updates, until the games are spread over all their phases."""
SECONDS = 1.0
"""The least that a turn takes."""


def config_of(name: str, *changes: str) -> train.Config:
    """From trained weights where its model has them, since they play deals of a usual length."""
    is_trained = train.load_config(name).network.kind == "summary"
    return train.load_config(name, ["device=cpu", *["start_from=best-0.3"] * is_trained, *changes])


def warmed_up(name: str, threads: int) -> RunState:
    state = RunState(with_machine_noted(config_of(name, f"threads={threads}"), CPU), Ranks(CPU))
    for _ in range(WARM_UP):
        state.update()
    return state


def updating(name: str, threads: int) -> Contender:
    state = warmed_up(name, threads)

    def update() -> int:
        before = state.decisions
        state.update()
        return state.decisions - before

    return update


def cpu_seconds() -> float:
    """Of this process and its children."""
    everyone = [psutil.Process(), *psutil.Process().children()]
    return sum(sum(each.cpu_times()[:2]) for each in everyone)


def against_the_default(name: str, rounds: int) -> tuple[object, ...]:
    """A real run, with its logs and checkpoints. The others take their turns in its `on_update`."""
    one, two = updating(name, 1), updating(name, 2)
    turns, began = [], (0, 0.0, 0.0)

    def take_turns(report: train.Report) -> None:
        nonlocal began
        now = report.decisions, time.perf_counter(), cpu_seconds()
        if report.updates > WARM_UP:
            decisions, wall, cpu = np.subtract(now, began)
            if wall < SECONDS:
                return
            start, single = time.perf_counter(), rate(one, SECONDS)
            busy = (cpu_seconds() - now[2]) / (time.perf_counter() - start)
            work = cpu / decisions * single / busy
            turns.append((single, rate(two, SECONDS), decisions / wall, work))
        if len(turns) == rounds:
            raise StopIteration
        began = report.decisions, time.perf_counter(), cpu_seconds()

    with tempfile.TemporaryDirectory() as folder:
        with contextlib.suppress(StopIteration):
            train.train(config_of(name, "evaluation.opponents=[]"), folder, on_update=take_turns)
        machine: Any = train.RunFolder(folder).saved_config().machine
    single, threads, default, work = map(list, zip(*turns, strict=True))
    rates = (f"{median(each):,.0f}" for each in (single, default))
    ratios = ratio(default, single), f"{median(work):.2f}×", ratio(threads, single)
    return f"`{name}`", machine.processes, *rates, *ratios


def cores(names: Sequence[str], rounds: int) -> None:
    head = ("Decisions a second", "Processes", "One thread", "Default", "Against one thread")
    rows = [against_the_default(name, rounds) for name in names]
    print_table((*head, "CPU time a decision", "Two threads in one process"), *rows)


def memory(names: Sequence[str], rounds: int) -> None:
    settings = [["processes=1", "threads=1"], ["processes=2", "threads=2"]]
    rows = [(f"`{name}`", *(training_peak(name, 3, *each) for each in settings)) for name in names]
    print_table(("Peak memory, MB", "One process", "Two"), *rows)


def feeding(name: str, threads: int) -> Contender:
    """All of an update but the networks, whose answers are looked up from a first time through."""
    state = warmed_up(name, threads)
    ppo: Any = state.algorithm
    batch, answers = ppo.batch, {}
    start = [each.copy() for each in (batch._rows.view(np.uint8), batch._episodes.progress)]

    def remembered(network: Callable[..., Any]) -> Callable[..., Any]:
        def answer(decisions: Any, *more: Any) -> Any:
            if (key := (network, decisions.observation[::97].tobytes())) not in answers:
                answers[key] = network(decisions, *more)
            return answers[key]

        return answer

    ppo.network.legal_logits = remembered(ppo.network.legal_logits)
    ppo.critic = remembered(ppo.critic)

    def gather(play: Any, random: np.random.Generator) -> None:
        examples = ppo.collect(play, random).experience
        for part in minibatches(len(examples), ppo.settings.minibatches, random):
            examples.take(part)

    def update() -> int:
        batch._rows.view(np.uint8)[:], batch._episodes.progress[:] = start
        ppo.play._step = None
        ppo.in_shards(gather, np.random.default_rng(0))
        return state.config.games * state.config.steps

    return update


def feed(names: Sequence[str], rounds: int) -> None:
    rows = []
    for name in names:
        one, two = race({str(n): feeding(name, n) for n in (1, 2)}, rounds, SECONDS).values()
        rows.append((f"`{name}`", f"{median(one):,.0f}", f"{median(two):,.0f}", ratio(two, one)))
    print_table(("With networks that take no time", "One thread", "Two", "Ratio (range)"), *rows)


def transfers(names: Sequence[str], rounds: int) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.pretend_gpu import transfers_in_an_update

    rows = []
    for threads in (1, 2):
        config = train.load_config("banzipao", [f"threads={threads}"])
        counts = transfers_in_an_update(config)
        rows.append(
            (threads, config.steps, counts.reads, counts.reads_while_learning, counts.uploads)
        )
    head = ("Threads", "Steps of a `banzipao` update", "Waits for the device", "In minibatches")
    print_table((*head, "Uploads"), *rows)


PARTS = {"cores": cores, "memory": memory, "feed": feed, "transfers": transfers}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None,
    rounds: int = 7,
    configs: Annotated[list[str] | None, typer.Option("--config")] = None,
) -> None:
    """For a short run, give `cores memory --rounds 4`."""
    for part in chosen(parts, PARTS):
        part(configs or CONFIGS, rounds)


if __name__ == "__main__":
    typer.run(main)
