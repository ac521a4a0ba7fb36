"""PPO, deep Monte Carlo and MaskablePPO on Banzipao: strength against wall-clock time.

For each seed the three train at once, one thread each, so that they meet the same machine.
Run it again after an interruption, and it goes on where it stopped.
"""

import os
import subprocess
import sys
from pathlib import Path

import typer
from matplotlib.axes import Axes

from paizhuo import arena
from paizhuo.arena import plots

CONFIGS = {"PPO": "banzipao", "Deep Monte Carlo": "banzipao-dmc", "MaskablePPO": "banzipao-sb3"}


def train_side_by_side(folders: dict[str, Path], seed: int, minutes: float) -> None:
    processes = []
    for name, folder in folders.items():
        command = [sys.executable, "-m", "paizhuo.app", "train", CONFIGS[name], f"--out={folder}"]
        command += [f"--seed={seed}", f"--minutes={minutes}"]
        command += ['--set=evaluation.opponents=["heuristic"]'] + ["--resume"] * folder.exists()
        processes.append(subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))
    if any([process.wait() for process in processes]):  # noqa: C419 (wait for all of them)
        sys.exit("a training run failed")


@plots.styled
def curves(runs: list[dict[str, Path]]) -> Axes:
    title = "Banzipao: a line for each seed, with 95% intervals; logarithmic below −1"
    axes = plots.new_axes(title, "minutes of training", "return a deal against three heuristics")
    for colour, name in enumerate(CONFIGS):
        for seed, folders in enumerate(runs):
            style = {"color": f"C{colour}", "label": None if seed else name}
            plots.add_curve(axes, folders[name], "vs_heuristic", "minutes", **style)
    axes.set_yscale("symlog", linthresh=1, linscale=2)
    ticks = [-8, -4, -2, -1, -0.5, 0, 0.5]
    axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_xlim(left=0)
    axes.legend()
    return axes


def main(
    minutes: float = 10, seeds: int = 3, deals: int = 5000, out: Path = Path("runs/algorithms")
) -> None:
    runs = [{name: out / f"{CONFIGS[name]}-{seed}" for name in CONFIGS} for seed in range(seeds)]
    for seed, folders in enumerate(runs):
        train_side_by_side(folders, seed, minutes)

    print("| Algorithm | Seed | Decisions | Against `heuristic` |\n|---|--:|--:|---|")
    for name in CONFIGS:
        for seed, folders in enumerate(runs):
            decisions = plots.read_metrics(folders[name])["decisions"].max()
            result = arena.compare("banzipao", folders[name], "heuristic", deals, both_ways=False)
            print(f"| {name} | {seed} | {decisions / 1e6:.1f} M | {result} |")
    curves(runs).savefig(out / "algorithms.png", dpi=120)
    print(f"Drew {out / 'algorithms.png'}")


if __name__ == "__main__":
    typer.run(main)
