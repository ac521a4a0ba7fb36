"""What a config has learned after given amounts of CPU time on one thread, evaluations apart."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import torch
import typer

from paizhuo import arena, train
from paizhuo.agents.neural.torch_threads import torch_threads
from paizhuo.train.distributed.hardware import with_machine_noted
from paizhuo.train.distributed.ranks import Ranks
from paizhuo.train.run.state import RunState

CPU = torch.device("cpu")


def trained_for(seconds: list[float], config: train.Config) -> Iterator[RunState]:
    RunState(config, Ranks(CPU)).update()  # compiles, before the clock starts
    state, used = RunState(config, Ranks(CPU)), 0.0
    for check in seconds:
        start = time.process_time() - used
        while (used := time.process_time() - start) < check:
            state.update()
        yield state


def main(
    config: str,
    seconds: Annotated[list[float], typer.Argument(help="When to measure, in rising order.")],
    settings: Annotated[list[str] | None, typer.Option("--set")] = None,
    seeds: Annotated[list[int] | None, typer.Option("--seed", help="Each is a run.")] = None,
    against: str = "heuristic",
    deals: int = 2000,
    out: Annotated[Path | None, typer.Option(help="A CSV file to add the figures to.")] = None,
) -> None:
    for seed in seeds or [0]:
        changes = ["threads=1", "processes=1", f"seed={seed}", *(settings or [])]
        chosen = with_machine_noted(train.load_config(config, changes), CPU)
        with torch_threads(1):
            for check, state in zip(seconds, trained_for(seconds, chosen), strict=True):
                options: dict[str, Any] = {"both_ways": False, "workers": 1}
                result = arena.compare(
                    chosen.game, state.agent(), against, deals, 0, chosen.rules, **options
                )
                print(f"seed {seed}, {check:g} s, {state.decisions:,} decisions: {result}")
                row = {"config": config, "seed": seed, "seconds": check}
                row |= {"decisions": state.decisions, "deals": deals}
                row |= {name: round(getattr(result, name), 4) for name in ("mean", "low", "high")}
                if out is not None:
                    pd.DataFrame([row]).to_csv(out, mode="a", header=not out.exists(), index=False)


if __name__ == "__main__":
    typer.run(main)
