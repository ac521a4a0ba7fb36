"""`paizhuo solve`, and `paizhuo exploit` for a game that is small enough to walk."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ... import arena
from ...arena import Exact
from ...arena.stats.scores import rules_in_short
from ...envs import InputError, Rules
from ..common.output import errors, read_rules


def solve(game: str, rules: str | None, target: float, out: Path | None, as_json: bool) -> None:
    with errors.status("Walking the game's tree") as status:

        def show(iterations: int, reached: Exact) -> None:
            status.update(
                f"CFR+ iteration {iterations}: exploitability {reached.exploitability:.4f}"
            )

        result = arena.solve(game, read_rules(rules), target, show, out)
    _print(result, as_json)


def exploit(
    game: str, agent: str, rules: Rules, learning: Mapping[str, Any], as_json: bool
) -> None:
    """`learning` has the options of a learned response, which are None unless they were given."""
    if given := [f"--{name}" for name, value in learning.items() if value is not None]:
        raise InputError(
            "under these rules the best response is found exactly, with no training and no deals, "
            f"so leave out {' and '.join(given)}"
        )
    with errors.status("Walking the game's tree"):
        result = arena.exploit(game, agent, rules)
    _print(result, as_json)


def _print(result: Exact, as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(result)))
    else:
        print(f"{result.game} ({rules_in_short(result.game, result.rules)}), exactly")
        print(f"value           {result.value:+.5f}  the first player's, in self-play")
        print(f"exploitability  {result.exploitability:8.5f}  a best response's gain a deal")
