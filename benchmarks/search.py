"""Where a search gains, as the sum of one-move gains, and the time that its moves take.

`best` plays the deals. At some of its decisions the search chooses a move too. Where the two
differ, `best` plays both out: in the true deal, and in fresh worlds, which are less noisy but
trust the beliefs. The sums are for one seat, or for a team where there are teams.
"""

import time

import numpy as np
import pandas as pd
import typer
from positions import Position, positions
from timing import print_table

from paizhuo import agents, arena, envs
from paizhuo.agents.neural.torch_threads import torch_for_play

FRESH_WORLDS = 32


def gains(at: Position, best: agents.Agent, search: agents.Agent, key: int) -> dict:
    start = time.process_time()
    searched, seconds = search.move(at.view), time.process_time() - start
    figures = {"deal": at.deal, "stage": at.stage, "seconds": seconds, "true": 0.0, "fresh": 0.0}
    if at.view.actions_of(searched) == at.view.actions_of(usual := best.move(at.view)):
        return figures | {"differs": 0}
    worlds = envs.Worlds.joined([at.truth, best.worlds(at.view, FRESH_WORLDS, key)])
    both = [worlds.take(np.arange(len(worlds))) for _ in range(2)]
    for copies, move in zip(both, (searched, usual), strict=True):
        copies.play(move)
    after, before = np.split(best.play_out(envs.Worlds.joined(both))[:, at.view.seat], 2)
    return figures | {
        "differs": 1,
        "true": (after - before)[0],
        "fresh": (after - before)[1:].mean(),
    }


def main(
    game: str,
    rules: str | None = None,
    agent: str = "search",
    deals: int = 100,
    share: float = typer.Option(0.2, help="The share of the decisions that are searched."),
    stream: str = "tuning",
) -> None:
    best, search = agents.load("best", game, rules, 0), agents.load(agent, game, rules, 0)
    with torch_for_play():
        found = positions(best, rules, deals, share, stream)
        search.move(found[-1].view)  # compiles
        table = pd.DataFrame([gains(at, best, search, key) for key, at in enumerate(found)])
    rows = []
    for stage, part in pd.concat([table, table.assign(stage="all")]).groupby("stage"):
        sums = part.groupby("deal")[["fresh", "true"]].sum().reindex(range(deals), fill_value=0)
        sums /= share * len(best.game.lineups)
        estimates = [arena.Estimate.of_seeds(sums[name].to_numpy()) for name in sums]
        times = f"{part.seconds.mean():.2f}", f"{part.seconds.max():.2f}"
        rows.append((stage, len(part), f"{part.differs.mean():.0%}", *estimates, *times))
    head = "Stage", "Moves", "Changed", "On fresh worlds", "On the true deal", "Mean s", "Slowest s"
    print_table(head, *rows)


if __name__ == "__main__":
    typer.run(main)
