"""Names the tests' bot, and reads what its processes noted in the working directory."""

import json
import shlex
import sys
from pathlib import Path

import psutil

from . import ROOT

COMMAND = shlex.join([sys.executable, "-IS", str(ROOT / "tests" / "support" / "bot.py")])
BOT = f"exec:{COMMAND}"


def requests():
    """Those of each process, by its id."""
    logs = Path("asked").glob("*")
    return {int(log.name): [*map(json.loads, log.read_text().splitlines())] for log in logs}


def still_running():
    assert requests(), "no bot has run"
    alive = [psutil.Process(pid) for pid in requests() if psutil.pid_exists(pid)]
    return [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
