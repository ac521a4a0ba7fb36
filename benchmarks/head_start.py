"""How soon self-play is as strong as MaskablePPO is after ten minutes.

Both train on one thread and are timed by the CPU time that they use, without the evaluations.
"""

import time
from collections.abc import Iterable, Iterator

import torch
import typer
from timing import print_table

from paizhuo import arena, train
from paizhuo.train.hardware import settled, torch_settings
from paizhuo.train.ranks import Ranks
from paizhuo.train.state import RunState

CPU = torch.device("cpu")
CHECKS = (1, 2, 3, 5, 8, 12, 20, 30, 45, 60)
"""Seconds of self-play."""


def strengths(
    name: str, checks: Iterable[float], deals: int
) -> Iterator[tuple[float, arena.Estimate]]:
    """The return against the heuristic after each of these times."""
    config = settled(train.load_config(name, ["threads=1"]), CPU)
    training, used = RunState(config, Ranks(CPU)), 0.0
    for check in checks:
        if used >= check:
            continue
        start = time.process_time() - used
        while (used := time.process_time() - start) < check:
            training.update()
        game, agent = config.game, training.agent()
        result = arena.compare(game, agent, "heuristic", deals, 0, config.rules, both_ways=False)
        print(f"{name}: {used:.1f} s, {training.decisions:,} decisions, {result}", flush=True)
        yield used, result


def main(games: list[str], minutes: float = 10, deals: int = 2000) -> None:
    rows = []
    for game in games:
        with torch_settings(1, CPU):
            ((allowed, target),) = strengths(f"{game}-sb3", [60 * minutes], deals)
            curve = list(strengths(game, CHECKS, deals))
        # It counts from when it is clearly stronger, and stays so.
        behind = [place for place, (_, result) in enumerate(curve) if result.low <= target.high]
        ahead = curve[max(behind, default=-1) + 1 :]
        if ahead:
            seconds, result = ahead[0]
            rows.append((game, target, f"{seconds:.1f} s: {result}", f"{allowed / seconds:.0f}×"))
        else:
            rows.append((game, target, f"not in {CHECKS[-1]} s", ""))
    print_table(("Game", f"MaskablePPO, {minutes:g} minutes", "Self-play", "Sooner"), *rows)


if __name__ == "__main__":
    typer.run(main)
