"""Run as each of two ranks: it is refused in several ways, then trains, and tells all as JSON."""

import json
import os
import sys
from pathlib import Path

from paizhuo import envs
from paizhuo.app.commands import train as training
from paizhuo.train import train
from support.run_folders import tiny

rank, excepthook = int(os.environ["RANK"]), sys.excepthook


def outcome(*changes, out="run", resume=False, by_command=False):
    try:
        if by_command:
            training.run("gelin", settings=[*changes])
        config = tiny("gelin", f"precision={['fp32', 'bf16'][rank]}", *changes)
        return train(config, out, resume).updates
    except (envs.InputError, ConnectionError) as error:
        return str(error)


if rank == 0:
    Path("taken/notes").mkdir(parents=True)
told = {
    "folder": outcome(out="taken"),
    "no run": outcome(out="absent", resume=True),
    "device": outcome(f"device={['cpu', 'abacus'][rank]}"),
    "command": outcome(["steps=1", "stpes=1"][rank], by_command=True),
    "opponent": outcome("evaluation.opponents=['heuristik']"),
    "seed": outcome(f"seed={rank}"),
    "good": outcome("updates=1"),
    "resumed": outcome("updates=2", resume=True),
    "staged": outcome("stages.a.updates=1", "stages.b.updates=1", out="staged"),
    "third stage": outcome(
        *(f"stages.{each}.updates=1" for each in "abc"), out="staged", resume=True
    ),
}
assert sys.excepthook is excepthook
print(json.dumps(told))
