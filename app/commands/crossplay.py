"""`paizhuo crossplay`."""

from pathlib import Path
from typing import Annotated

import typer

from ..common import options
from ..common.output import print_result


def run(
    game: options.GameName,
    agents: options.AgentNames,
    opponent: Annotated[str, typer.Option(help="The agent that each team plays.")] = "heuristic",
    deals: options.Deals = 10_000,
    rules: options.RulesText = None,
    seed: options.DealSeed = 0,
    match: options.AsMatch = False,
    out: Annotated[Path | None, typer.Option(help="Draw a heat map in this file.")] = None,
    journal: options.JournalFile = None,
    workers: options.Workers = None,
    allow_code: options.AllowCode = False,
    as_json: options.AsJson = False,
) -> None:
    """Measure every two of these agents as partners, against one opponent."""
    from ... import arena
    from ..common.pictures import checked_picture, save_picture

    picture, chosen = out and checked_picture(out), options.read_rules(rules)
    result = arena.crossplay(
        game, agents, opponent, deals, seed, chosen, match=match, journal=journal, workers=workers
    )
    try:  # Save first, since whoever reads the output may leave; and print even if that fails.
        if picture:
            from ...arena import plots

            save_picture(plots.crossplay(result), picture)
    finally:
        print_result(as_json, result.to_json(), result)
