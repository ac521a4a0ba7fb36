"""How training uses the machine: its cores, and a device if there were one."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import numpy as np
import torch
import typer
from timing import Contender, chosen, print_table, race, ratio

from paizhuo import train
from paizhuo.train.algorithms import minibatches
from paizhuo.train.distributed.hardware import with_machine_noted
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

CPU = torch.device("cpu")
CONFIGS = ("banzipao", "shengji-standard", "gelin")
WARM_UP = 2
"""Updates, until the games are spread over all their phases."""


def warmed_up(name: str, threads: int) -> RunState:
    config = train.load_config(name, [f"threads={threads}", "start_from=best-0.3"])
    state = RunState(with_machine_noted(config, CPU), Ranks(CPU))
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

    def feed(play: Any, random: np.random.Generator) -> None:
        examples = ppo.collect(play, random).experience
        for part in minibatches(len(examples), ppo.settings.minibatches, random):
            examples.take(part)

    def update() -> int:
        batch._rows.view(np.uint8)[:], batch._episodes.progress[:] = start
        ppo.play._step = None
        ppo.in_shards(feed, np.random.default_rng(0))
        return state.config.games * state.config.steps

    return update


def one_and_two(title: str, contender: Callable[[str, int], Contender], rounds: int) -> None:
    rows = []
    for name in CONFIGS:
        one, two = race({str(n): contender(name, n) for n in (1, 2)}, rounds, 1).values()
        rows.append((f"`{name}`", f"{median(one):,.0f}", f"{median(two):,.0f}", ratio(two, one)))
    print_table((title, "One thread", "Two", "Ratio (range)"), *rows)


def transfers(rounds: int) -> None:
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


PARTS = {
    "cores": functools.partial(one_and_two, "Decisions a second in training", updating),
    "feed": functools.partial(one_and_two, "With networks that take no time", feeding),
    "transfers": transfers,
}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None,
    rounds: int = 7,
) -> None:
    for part in chosen(parts, PARTS):
        part(rounds)


if __name__ == "__main__":
    typer.run(main)
