"""`paizhuo record`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from ... import arena
from ..common.output import read_rules


def run(
    game: str,
    agent: str,
    deals: int,
    out: Path,
    rules: str | None,
    seed: int,
    match: bool,
    as_json: bool,
) -> None:
    chosen, shown = read_rules(rules), sys.stderr.isatty()
    done = arena.record(game, agent, out, deals, seed, chosen, match=match, progress=shown)
    print(json.dumps(asdict(done)) if as_json else done)
