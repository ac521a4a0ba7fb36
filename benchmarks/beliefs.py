"""How well the worlds of `best` place the hidden cards, beside even worlds."""

import numpy as np
import pandas as pd
import typer
from positions import Position, positions
from timing import print_table

from paizhuo import agents, arena, envs
from paizhuo.agents.knowledge import knowledge_of
from paizhuo.agents.neural.torch_threads import torch_for_play

WORLDS = 64
BINS = np.linspace(0, 1, 6)


def holdings(worlds: envs.Worlds, seat: int) -> np.ndarray:
    """[worlds, places, cards]"""
    whereabouts = knowledge_of(worlds.engine.game).whereabouts
    assert whereabouts is not None
    return np.stack([*whereabouts(worlds.rows, seat)[1].values()], axis=1)


def measured(at: Position, believer: agents.Agent, key: int) -> tuple[dict, np.ndarray]:
    """Some figures, and for each card and place the chance that it is there, and whether it is."""
    view, truth = at.view, holdings(at.truth, at.view.seat)
    even = holdings(view.worlds(WORLDS, key), view.seat)
    believed = holdings(believer.worlds(view, WORLDS, key), view.seat)
    figures = {"deal": at.deal, "stage": at.stage}
    for name, held in (("even", even), ("believed", believed)):
        copies = np.unique(held, axis=0, return_counts=True)[1]
        figures[f"{name} worth"] = WORLDS**2 / np.square(copies).sum()
        figures[f"{name} right"] = np.minimum(held, truth).sum() / WORLDS / truth.sum()
        figures[f"{name} error"] = np.square(held.mean(0) - truth).sum() / truth.sum()
    is_open = even.std(0) > 0
    return figures, np.stack([(believed > 0).mean(0)[is_open], truth[0][is_open] > 0])


def main(
    game: str,
    rules: str | None = None,
    players: str = "best",
    deals: int = 300,
    share: float = 0.05,
) -> None:
    believer = agents.load("best", game, rules)
    with torch_for_play():
        found = positions(agents.load(players, game, rules, 0), rules, deals, share, "benchmark")
        rows, chances = zip(
            *(measured(at, believer, key) for key, at in enumerate(found)), strict=True
        )
    table = pd.DataFrame(rows)
    means = (
        pd.concat([table, table.assign(stage="all")]).groupby("stage").mean().drop(columns="deal")
    )
    print("worth: distinct worlds of 64; right: share of the unseen cards; error: mean square")
    print_table(("Stage", *means), *means.round(3).itertuples())
    by_deal = table.groupby("deal")[["even right", "believed right"]].mean()
    gain = arena.Estimate.of_seeds(by_deal.diff(axis=1).to_numpy()[:, 1])
    print(
        f"{len(table)} positions of {len(by_deal)} deals; share placed rightly, over even: {gain}\n"
    )
    believed, true = np.hstack(chances)
    bins = pd.DataFrame({"believed": believed, "true": true}).groupby(
        np.digitize(believed, BINS[1:-1])
    )
    print_table(
        ("Chance believed", "How often true"), *bins.mean().round(3).itertuples(index=False)
    )


if __name__ == "__main__":
    typer.run(main)
