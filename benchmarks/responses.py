"""The share of an agent's exact exploitability that the reading response finds, on `mini`."""

from typing import Annotated

import typer
from timing import print_table

from paizhuo import arena


def main(agents: Annotated[list[str] | None, typer.Argument()] = None, deals: int = 1000) -> None:
    rows = []
    for agent in agents or ["heuristic", "random", "best"]:
        exact = arena.exploit("gelin", agent, "mini").exploitability
        found = arena.respond("gelin", agent, "mini", minutes=60, deals=deals)
        share = (
            f"{found.mean / exact:.0%}" if exact > found.high - found.low else "too small to tell"
        )
        rows.append((f"`{agent}`", f"{exact:.3f}", found, share))
    print_table(("Agent", "Exact", f"Found, on {deals:,} deals", "Share"), *rows)


if __name__ == "__main__":
    typer.run(main)
