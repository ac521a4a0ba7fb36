"""`paizhuo record`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..common import options
from ..common.output import print_result


def run(
    game: options.GameName,
    agent: options.AgentName,
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="A new file.")],
    deals: options.Deals = 10_000,
    rules: options.RulesText = None,
    seed: options.DealSeed = 0,
    match: options.AsMatch = False,
    workers: options.Workers = None,
    allow_code: options.AllowCode = False,
    as_json: options.AsJson = False,
) -> None:
    """Write the deals of an agent that plays every seat, one record a line."""
    from ... import arena

    chosen = options.read_rules(rules)
    done = arena.record(
        game, agent, out, deals, seed, chosen, match=match, progress=True, workers=workers
    )
    print_result(as_json, asdict(done), done)
