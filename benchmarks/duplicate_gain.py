"""How much narrower duplicate deals make an interval than as many games on separate deals."""

import functools

import numpy as np
import typer
from timing import print_table

from paizhuo import envs
from paizhuo.arena.play.deals import DealSet
from paizhuo.arena.play.duplicate import play_pairs
from paizhuo.arena.play.entrants import load_entrants
from paizhuo.arena.play.results import AgentResults


def main(agent: str = "best-0.3", opponent: str = "heuristic", deals: int = 2000) -> None:
    rows = []
    for game in envs.GAMES:
        players = load_entrants([agent, opponent], game, None)
        deal_set = DealSet.checked(game, None, deals)
        summarise = functools.partial(AgentResults.of, deal_set)
        returns = play_pairs(deal_set, players, [(0, 1)], summarise)[0].returns
        separate = returns.var(axis=0).mean() / returns.shape[1]
        fewer = separate / returns.mean(axis=1).var()
        rows.append((game, f"{np.sqrt(fewer):.1f}×", f"{fewer:.1f}×"))
    print_table(("Game", "Narrower", "Fewer games for the same width"), *rows)


if __name__ == "__main__":
    typer.run(main)
