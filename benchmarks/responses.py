"""What the reading response wins from Green Poker agents; on `mini`, beside the exact figure."""

from typing import Annotated

import typer
from timing import print_table

from paizhuo import arena

PARTS = "own policy", "hide", "assassinate", "bet"


def main(
    agents: Annotated[list[str] | None, typer.Argument()] = None,
    rules: str = "house",
    minutes: Annotated[float, typer.Option(help="For each agent.")] = 10,
    deals: Annotated[int, typer.Option(help="The most for each agent.")] = 10_000,
    budget: Annotated[int, typer.Option(help="The reader's worlds for each move.")] = 128,
    stream: str = "benchmark",
) -> None:
    rows, is_small = [], rules == "mini"
    for agent in agents or (["heuristic", "random", "best"] if is_small else ["best", "search"]):
        found = arena.respond("gelin", agent, rules, minutes, deals, stream=stream, budget=budget)
        exact = f"{arena.exploit('gelin', agent, rules).exploitability:.3f}" if is_small else ""
        parts = [found.parts.get(name, "") for name in PARTS]
        rows.append((f"`{agent}`", found.deals, exact, found, *parts, found.played))
    print_table(("Agent", "Deals", "Exact", "Found", *PARTS, "Plain mean"), *rows)


if __name__ == "__main__":
    typer.run(main)
