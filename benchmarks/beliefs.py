"""How well a seat guesses Banzipao's hidden partner: by counting, by learned beliefs, and by
weighting worlds with the policy's own likelihood of the moves seen."""

import time
from collections import defaultdict

import numpy as np
import typer
from timing import print_table

from paizhuo import agents, arena, envs
from paizhuo.agents.search.agent import believed_worlds
from paizhuo.agents.search.particle_filter import likely_worlds
from paizhuo.arena.play.games import play_steps

WORLDS = 256


def secret_positions(agent: agents.Agent, deals: int) -> list[tuple[envs.View, np.ndarray]]:
    """One from each deal that has any, with the true partner."""
    game, found, random = agent.game, defaultdict(list), np.random.default_rng(0)
    batch = envs.Batch(game.name, deals, 0, stream="benchmark")
    for rows, step, _ in play_steps(batch, [agent] * game.seats):
        seen, truth = game.observation.split(step.observation), batch.hidden(rows)
        secret = seen["called"].any(axis=1) & (seen["called_out"] + seen["holds_called"] == 0)
        for place in np.flatnonzero(secret):
            found[rows[place]].append((batch.view(int(rows[place])), truth[place]))
    return [each[random.integers(len(each))] for each in found.values()]


def main(agent: str = "best", deals: int = 500) -> None:
    player = agents.load(agent, "banzipao").under(None)
    hidden, random = player.game.hidden, np.random.default_rng(0)
    guessers = {
        "counting": lambda view, key: (view.worlds(WORLDS, key), np.full(WORLDS, 1 / WORLDS)),
        "learned beliefs": lambda view, key: believed_worlds(player, view, WORLDS, key),
        "likelihood": lambda view, _: likely_worlds(view, [player] * 4, WORLDS, random),
    }
    positions, rows = secret_positions(player, deals), []
    for name, guess in guessers.items():
        guess(positions[0][0], 0)  # compiles
        right, start = [], time.process_time()
        for key, (view, truth) in enumerate(positions):
            worlds, belief = guess(view, key)
            partners = hidden.records(worlds.hidden())["partner"]
            right.append(belief @ partners @ hidden.records(truth)["partner"])
        each = 1000 * (time.process_time() - start) / len(positions)
        share = arena.Estimate.of_share(np.array(right), np.ones(len(right)))
        rows.append((name, share, f"{each:.1f}"))
    print_table((f"{len(positions)} positions", "Chance given to the partner", "ms each"), *rows)


if __name__ == "__main__":
    typer.run(main)
