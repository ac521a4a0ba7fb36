"""`paizhuo solve`."""

from pathlib import Path
from typing import Annotated

import typer

from ..common import options
from ..common.output import stderr


def run(
    game: options.GameName,
    rules: options.RulesText = None,
    target: Annotated[float, typer.Option(help="Stop at this exploitability.")] = 0.015,
    out: Annotated[
        Path | None, typer.Option(help="Save the strategy as this weights file.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Solve a small game with CFR+: gelin --rules mini."""
    from ... import arena
    from ..common.reports import print_exact

    with stderr.status("Walking the game's tree") as status:

        def show(iterations: int, reached: arena.Exact) -> None:
            status.update(
                f"CFR+ iteration {iterations}: exploitability {reached.exploitability:.4f}"
            )

        result = arena.solve(game, options.read_rules(rules), target, show, out)
    print_exact(result, as_json)
