"""`paizhuo snapshots`."""

import io
from pathlib import Path
from typing import Annotated

import typer

from ..common import options
from ..common.output import print_result, stderr

PICTURES = (".png", ".svg", ".pdf")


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
    from ...envs.errors import InputError, unknown
    from ...envs.system.files import check_writable, write_whole

    picture = (run / "snapshots.png" if out is None else out).expanduser()
    if (kind := picture.suffix.lower()) not in PICTURES:
        raise InputError(f"--out has an {unknown('ending', kind, PICTURES)}")
    if picture.is_dir():
        raise InputError(f"cannot save to {picture}: it is a folder")
    check_writable(picture.parent)
    result = arena.snapshots(run, deals, most, options.read_rules(rules), seed=seed, progress=True)
    try:  # Save first, since whoever reads the output may leave; and print even if that fails.
        result.figure.savefig(drawn := io.BytesIO(), format=kind[1:], dpi=150)
        picture.parent.mkdir(parents=True, exist_ok=True)
        write_whole(picture, drawn.getvalue())
    finally:
        print_result(as_json, result.to_json(), result)
    stderr.print(f"Drawn in {picture}")
