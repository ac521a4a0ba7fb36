"""`paizhuo snapshots`."""

from pathlib import Path
from typing import Annotated

import typer

from ..common import options
from ..common.output import print_result, stderr


def run(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    deals: Annotated[int, typer.Option(help="How many deals for each pair.")] = 1000,
    most: Annotated[int, typer.Option(help="Play at most this many, evenly spread.")] = 8,
    rules: options.RulesText = None,
    seed: options.DealSeed = 0,
    out: Annotated[
        Path | None, typer.Option(help="The picture's file.", show_default="RUN/snapshots.png")
    ] = None,
    allow_code: options.AllowCode = False,
    as_json: options.AsJson = False,
) -> None:
    """Play a run's snapshots against each other, and draw its progress and any cycling."""
    from ... import arena
    from ..common.pictures import checked_picture, save_picture

    picture = checked_picture(run / "snapshots.png" if out is None else out)
    result = arena.snapshots(run, deals, most, options.read_rules(rules), seed=seed, progress=True)
    try:  # Save first, since whoever reads the output may leave; and print even if that fails.
        save_picture(result.figure, picture)
    finally:
        print_result(as_json, result.to_json(), result)
    stderr.print(f"Drawn in {picture}")
