"""How fast the heuristic's deals are recorded and read back, and in how much memory."""

import tempfile
import time
from pathlib import Path

import psutil
import typer

from paizhuo import arena, envs

MEGABYTE = 1e6


class Meter:
    """CPU time, and the most memory in use during each half of the work."""

    def __init__(self) -> None:
        self.start, self.memory = time.process_time(), [0.0, 0.0]

    def __call__(self, done: int, total: int) -> None:
        half = int(done > total / 2)
        self.memory[half] = max(self.memory[half], psutil.Process().memory_info().rss / MEGABYTE)

    def report(self, work: str, deals: int) -> None:
        rate, (early, late) = deals / (time.process_time() - self.start), self.memory
        print(f"{work}: {rate:,.0f} deals a CPU second, in {early:.0f} MB and then {late:.0f} MB")


def main(game: str, deals: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        arena.record(game, "heuristic", first := Path(folder, "first.jsonl"), 1)
        list(envs.read_decisions(first))  # compiles, before the clock starts
        meter, path = Meter(), Path(folder, "deals.jsonl")
        arena.record(game, "heuristic", path, deals, progress=meter, workers=1)
        meter.report(f"{game}, recording {path.stat().st_size / deals:,.0f} bytes a deal", deals)
        meter, decisions = Meter(), 0
        for batch in envs.read_decisions(path):
            decisions += len(batch.action)
            meter(int(batch.record[-1]) + 1, deals)
        meter.report(f"{game}, reading {decisions / deals:.1f} decisions a deal", deals)


if __name__ == "__main__":
    typer.run(main)
