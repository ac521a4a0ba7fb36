"""Decisions from an agent's play on the benchmark deals, for the benchmarks of the search."""

import itertools
from typing import NamedTuple

import numpy as np

from paizhuo import agents, envs
from paizhuo.arena.play.games import play_steps

HAND_SIZES = (4, 8, 12, 18, 33)


class Position(NamedTuple):
    deal: int
    view: envs.View
    truth: envs.Worlds
    """The one world that was dealt."""

    @property
    def stage(self) -> str:
        if self.view.phase not in ("lead", "follow", "play"):
            return self.view.phase
        return next(f"up to {size:2} cards" for size in HAND_SIZES if len(self.view.hand) <= size)


def positions(
    agent: agents.Agent, rules: str | None, deals: int, share: float, stream: str
) -> list[Position]:
    """A random share of the moves at which there was a choice."""
    game, found, random = agent.game, [], np.random.default_rng(0)
    batch = envs.Batch(game.name, deals, 0, rules, stream=stream)
    for rows, _, _ in play_steps(batch, [agent] * game.seats):
        for row in rows[random.random(len(rows)) < share].tolist():
            view = batch.view(row)
            if not view.picks and [*itertools.islice(view.legal_moves(), 1, 2)]:
                truth = view.worlds(1, 0, history=True)
                truth.rows = batch.true_rows([row])
                found.append(Position(row, view, truth))
    return found
