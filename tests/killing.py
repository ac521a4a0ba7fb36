"""Kills training at random moments, and checks that it always goes on as if it had not been.

python tests/killing.py FOLDER [--kills N] [--seed S]

Each attempt is a fork of this process, so that it does not spend seconds on imports.
"""

import multiprocessing
import os
import random
import signal
import time
from collections import Counter
from pathlib import Path

import torch
import typer
from support.run_folders import assert_same_run, tiny

from paizhuo import agents, arena, envs
from paizhuo.agents.weights import files as weights
from paizhuo.train import RunFolder, train
from paizhuo.train.run import snapshots

CONFIGS = ("banzipao", "shengji", "gelin", "banzipao-dmc", "banzipao-sb3")
AGAINST_SNAPSHOTS = ("gelin", "banzipao-dmc")
KEEP = 3
"""So few that kills often fall where snapshots are pruned."""
KILLS_A_RUN = 10
PATIENCE = 120


def wait_for(child, pattern):
    deadline = time.monotonic() + PATIENCE
    while not any(pattern.parent.glob(pattern.name)):
        assert child.is_alive() and time.monotonic() < deadline, f"{pattern} never appeared"
        time.sleep(1e-4)


def kill_once(config, folder, chance):
    """Early in a new run, as a checkpoint is being written, or after any delay."""
    is_new, updating = not folder.config.exists(), multiprocessing.Event()
    child = multiprocessing.get_context("fork").Process(
        target=train, args=(config, folder.path, not is_new, lambda _: updating.set()), daemon=True
    )
    child.start()
    if is_new:
        wait_for(child, chance.choice([folder.path, folder.config]))
    elif (moment := chance.random()) < 0.2:
        time.sleep(chance.uniform(0, 0.2))
    else:
        assert updating.wait(PATIENCE), "training did not resume"
        time.sleep(chance.uniform(0, 0.06))
        if moment < 0.6:
            wait_for(child, folder.path / "*.safetensors.*.partial")
    os.kill(child.pid, signal.SIGKILL)
    child.join()
    assert child.exitcode == -signal.SIGKILL, "training stopped by itself"


def updates_kept(folder, game):
    """It fails unless the weights and the checkpoint are whole, and it has all its snapshots."""
    files = arena.snapshot_files(folder.path)
    for file in (folder.weights, folder.checkpoint, *list(files.values())[-1:]):
        if file.exists():
            agents.load(file, game)
    if not folder.checkpoint.exists():
        return 0
    updates = int(weights.read(folder.checkpoint, envs.get_game(game))[2]["updates"])
    assert set(snapshots.kept(updates, KEEP)) <= set(files) and len(files) <= 2 * KEEP
    return updates


def break_one_run(name, root, chance, tally):
    train(tiny(name, "threads=1", "updates=1", "seed=1"), root / "source")
    settings = ["threads=1", "checkpoint_seconds=1e-9", f"start_from='{root / 'source'}'"]
    settings += [f"snapshots.keep={KEEP}", f"snapshots.share={0.25 * (name in AGAINST_SNAPSHOTS)}"]
    config, folder, kept = tiny(name, *settings), RunFolder(root / "broken"), 0
    for _ in range(KILLS_A_RUN):
        started = time.time()
        kill_once(config, folder, chance)
        kept, before = updates_kept(folder, config.game), kept
        assert kept >= before, "a checkpoint was lost"
        tally["kills"] += 1
        tally["before the first checkpoint"] += not folder.checkpoint.exists()
        tally["inside a write"] += any(
            each.stat().st_mtime > started for each in folder.path.rglob("*.partial")
        )
    config = tiny(name, *settings, f"updates={kept + 2}")
    train(config, folder.path, resume=True)
    train(config, root / "whole")
    assert_same_run(root / "whole", folder.path)
    assert not any(folder.path.rglob("*.partial"))


def main(folder: Path, kills: int = 100, seed: int = 0):
    # On Arm a fork runs without oneDNN, which rounds otherwise, so this process does too.
    torch.backends.mkldnn.enabled = False
    chance, tally = random.Random(seed), Counter()
    for run in range(-(-kills // KILLS_A_RUN)):
        break_one_run(CONFIGS[run % len(CONFIGS)], folder / str(run), chance, tally)
    print(", ".join(f"{count} {what}" for what, count in tally.items()))


if __name__ == "__main__":
    typer.run(main)
