"""`paizhuo exploit` for a game that is too large to walk."""

import json
import sys
from pathlib import Path

from .. import arena
from ..envs import Rules
from ..envs.errors import whole_number
from ..train import RunFolder, response_config
from .training import train_with_progress


def run(
    game: str,
    agent: str,
    rules: Rules,
    minutes: float,
    deals: int,
    seed: int,
    out: Path | None,
    resume: bool,
    as_json: bool,
) -> None:
    whole_number("deals", deals, 2)
    config = response_config(game, agent, rules, minutes, seed)
    with RunFolder.chosen(f"exploit-{game}", out, resume) as folder:
        if resume:  # more minutes must not stretch the schedules
            config.anneal_decisions = folder.saved_config().anneal_decisions
        report = train_with_progress(config, folder, resume)
    shown = sys.stderr.isatty()
    gain = arena.compare(
        game, folder.path, agent, deals, 0, config.rules, both_ways=False, progress=shown
    )
    if as_json:
        bound = {"exploitability": gain.mean, "low": gain.low, "high": gain.high, "exact": False}
        run = {"deals": deals, "decisions": report.decisions, "run": str(folder.path)}
        print(json.dumps(bound | run))
    else:
        print(
            f"A response trained on {report.decisions:,} decisions wins {gain} a deal from {agent}"
        )
        print(f"on {deals:,} duplicate deals. That is a lower bound: a better one may win more.")
