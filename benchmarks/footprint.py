"""Start-up times with the kernels cached, and memory in long play and in training."""

import contextlib
import subprocess
import sys
import tempfile
import time
from statistics import median

import psutil
import typer
from timing import print_table

from paizhuo import envs
from paizhuo.train.config.load import load_config, shipped_configs

STEPS, SIZE = 10_000_000, 256
MEGABYTE = 1e6


def seconds(*arguments: str) -> str:
    times = []
    for _ in range(6):  # the first may compile
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return f"{median(times[1:]):.2f}"


def first_step(game: str) -> str:
    return (
        "import pettingzoo, paizhuo.envs;"
        f"env = pettingzoo.make('aec', 'paizhuo/{game}-v0'); env.reset(seed=0);"
        "env.step(env.last()[0]['action_mask'].argmax())"
    )


def growth(game: str) -> str:
    """Megabytes that ten million steps add, after a first tenth of a million."""
    batch, sizes = envs.Batch(game, SIZE, seed=0), []
    batch.reset()
    for steps in (STEPS // 100, STEPS):
        for _ in range(steps // SIZE):
            batch.step(batch.sample())
        sizes.append(psutil.Process().memory_info().rss)
    return f"{(sizes[1] - sizes[0]) / MEGABYTE:+.1f}"


def training_peak(config: str, updates: int, *settings: str) -> str:
    """Of all its processes together. Pages that they share count once for each."""
    changes = [f"--set={each}" for each in (f"updates={updates}", *settings)]
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "paizhuo.app", "train", config, "--out", folder, *changes]
        run, peak = psutil.Popen([sys.executable, *command], stdout=subprocess.DEVNULL), 0
        while run.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (run, *run.children())))
            time.sleep(0.05)
    return f"{peak / MEGABYTE:,.0f}" if run.returncode == 0 else "failed"


def _in_one_stage() -> list[str]:
    return [name for name in sorted(shipped_configs()) if load_config(name).stages is None]


def main(training: bool = False, updates: int = 5) -> None:
    """With --training, the peak memory of each shipped config instead."""
    if training:
        peaks = [(f"`{name}`", training_peak(name, updates)) for name in _in_one_stage()]
        print_table(("Config", "Peak, MB"), *peaks)
        return
    print(f"`paizhuo --help`: {seconds('-m', 'paizhuo.app', '--help')} s\n")
    rows = [(game, seconds("-c", first_step(game)), growth(game)) for game in envs.GAMES]
    print_table(("Game", "Seconds to a first step", "MB added by ten million steps"), *rows)


if __name__ == "__main__":
    typer.run(main)
