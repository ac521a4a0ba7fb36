"""What a config has learned after given amounts of CPU time on one thread, evaluations apart."""

import time
from typing import Annotated

import torch
import typer

from paizhuo import arena, train
from paizhuo.agents.neural.torch_threads import torch_threads
from paizhuo.train.distributed.hardware import with_machine_noted
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

CPU = torch.device("cpu")


def main(
    config: str,
    seconds: Annotated[list[float], typer.Argument(help="When to measure, in rising order.")],
    settings: Annotated[list[str] | None, typer.Option("--set")] = None,
    opponents: Annotated[list[str] | None, typer.Option("--against")] = None,
    deals: int = 2000,
) -> None:
    chosen = with_machine_noted(train.load_config(config, ["threads=1", *(settings or [])]), CPU)
    with torch_threads(1):
        RunState(chosen, Ranks(CPU)).update()  # compiles, before the clock starts
        state, used = RunState(chosen, Ranks(CPU)), 0.0
        for check in seconds:
            start = time.process_time() - used
            while (used := time.process_time() - start) < check:
                state.update()
            for opponent in opponents or ["heuristic"]:
                result = arena.compare(
                    chosen.game, state.agent(), opponent, deals, 0, chosen.rules, both_ways=False
                )
                print(f"{used:.1f} s, {state.decisions:,} decisions: {result}", flush=True)


if __name__ == "__main__":
    typer.run(main)
