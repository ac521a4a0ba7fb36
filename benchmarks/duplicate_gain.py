"""How much narrower duplicate deals make an interval than as many games on separate deals."""

import numpy as np
import typer
from timing import print_table

from paizhuo import agents, envs
from paizhuo.arena.play.duplicate import DealSet, duplicate_returns


def main(agent: str = "best-0.3", opponent: str = "heuristic", deals: int = 2000) -> None:
    rows = []
    for game in envs.GAMES:
        players = (
            agents.load(name, game, seed=seed) for seed, name in enumerate((agent, opponent))
        )
        deal_set = DealSet(game, {}, deals, 0, "benchmark", False)
        returns = duplicate_returns(deal_set, *players, lambda _: None)
        separate = returns.var(axis=0).mean() / returns.shape[1]
        fewer = separate / returns.mean(axis=1).var()
        rows.append((game, f"{np.sqrt(fewer):.1f}×", f"{fewer:.1f}×"))
    print_table(("Game", "Narrower", "Fewer games for the same width"), *rows)


if __name__ == "__main__":
    typer.run(main)
