"""What Green Poker's `search` wins from other agents, and how long it takes.

Solving takes far longer than playing, so each deal is played many times in each seat.
"""

import time

import numpy as np
import typer
from timing import print_table

from paizhuo import agents, arena, envs
from paizhuo.agents.core.composite import BySeat
from paizhuo.agents.neural.torch_threads import torch_for_play

PLAYINGS = 100


def move_times(search: agents.Agent, other: agents.Agent, table: envs.Table, seat: int) -> list:
    table, seconds = table.copy(), []
    while not table.over:
        start = time.process_time()
        move = (search if table.seat == seat else other).move(table)
        seconds += [time.process_time() - start] * (table.seat == seat)
        table.play(move)
    return seconds


def mean_return(search: agents.Agent, other: agents.Agent, table: envs.Table, seat: int) -> float:
    seated = BySeat([search if each == seat else other for each in range(2)])
    return seated.play_out(table.view().worlds(PLAYINGS, 0, history=True))[:, seat].mean()


def main(deals: int = 60, agent: str = "search", stream: str = "benchmark") -> None:
    search = agents.load(agent, "gelin", seed=0).under(None)
    others = [agents.load(name, "gelin", seed=1) for name in ("best-0.4", "heuristic")]
    returns, seconds = np.zeros((len(others), deals, 2)), []
    with torch_for_play():
        move_times(search, others[0], envs.Table("gelin", 0), 0)  # compiles
        for deal, seat in np.ndindex(deals, 2):
            table = envs.Table("gelin", 0, stream=stream, number=deal)
            seconds.append(move_times(search, others[0], table, seat))
            returns[:, deal, seat] = [mean_return(search, each, table, seat) for each in others]
    wins = map(arena.Estimate.of_seeds, returns.mean(2))
    print_table(
        ("Against", f"On {deals} deals"), *zip([it.name for it in others], wins, strict=True)
    )
    deal, move = max(map(sum, seconds)), max(map(max, seconds))
    print(f"A deal takes at most {deal:.1f} s, and a move {move:.1f} s.")


if __name__ == "__main__":
    typer.run(main)
