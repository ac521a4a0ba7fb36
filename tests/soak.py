"""Random deals of each game under all its rules, with bounds checking on and every step checked.

python tests/soak.py [GAME ...] [--deals N] [--seed S] [--agents]
"""

import os

if __name__ == "__main__":
    os.environ["NUMBA_BOUNDSCHECK"] = "1"  # before Numba is imported

import functools
import itertools
import time
from typing import Annotated

import numpy as np
import typer
from support.invariants import INVARIANTS

from paizhuo import envs
from paizhuo.agents import load
from paizhuo.agents.neural.decisions import Decisions
from paizhuo.agents.neural.features import describer
from paizhuo.envs.kernels.compiling import compile_loop
from paizhuo.envs.text.scene_text import write_table

SIZE = 1024
"""Rows of a batch. Each mix of a game's options needs one."""
THOROUGH_EVERY = 211
"""Steps between the slower checks. It is prime, so that it falls on every part of a deal."""
PRESETS_SHARE = 0.5
MATCH_LENGTH = 40


def plan(game, deals):
    """(name, settings, deals): the presets, then every mix of the options, in deals and matches."""
    book = game.rulebook
    free = book.resolve(None)
    choices = itertools.product(*(book.options[name].choices for name in free))
    mixes = [dict(zip(free, mix, strict=True)) for mix in choices]
    presets = {name: {"rules": name} for name in book.presets}
    others = {"every mix": {"rules": mixes}}
    if game.max_deals:
        others["matches of every mix"] = {"rules": mixes, "match": True, "max_deals": MATCH_LENGTH}
    for group, share in ((presets, PRESETS_SHARE), (others, 1 - PRESETS_SHARE)):
        for name, settings in group.items():
            yield name, settings, max(share * deals / len(group), SIZE)


@functools.cache
def row_checker(game):
    check = INVARIANTS[game.name]

    def invariants(rows, reached):
        for i in range(len(rows)):
            reached[0] = i
            check(rows[i])

    return compile_loop(invariants, game.name)


def check_rows(game, rows):
    reached = np.zeros(1, np.int64)
    try:
        row_checker(game)(rows, reached)
    except AssertionError as error:
        error.add_note(f"in row {reached[0]}:\n{write_table(game.scene(rows[reached[0]], None))}")
        raise


def check_range(layout, vectors):
    inside = (layout.low <= vectors.min(axis=0)) & (vectors.max(axis=0) <= layout.high)
    assert inside.all(), f"the value at offset {inside.argmin()} is outside its field's range"


def check_step(batch, step):
    game = batch.game
    check_rows(game, batch._rows)
    check_range(game.observation, step.observation)
    assert step.action_mask.any(axis=1).all(), "a dead end"
    assert not step.rewards[~step.done].any(), "a reward before the end"


def check_endings(batch, step):
    """Returns how many deals the episodes that have just ended had."""
    finals, rewards = batch.finals(np.flatnonzero(step.done)), step.rewards[step.done]
    check_rows(batch.game, finals)
    lowest, highest = batch.game.returns
    assert finals["over"].all() and (rewards == finals["episode"]["returns"]).all()
    for returns in (rewards, finals["returns"]):
        assert not returns.sum(axis=1).any(), "the returns do not cancel"
        assert ((lowest <= returns) & (returns <= highest)).all(), "a return is out of range"
    return int(finals["episode"]["deals"].sum())


def check_hidden_cards(batch, step, key):
    worlds = batch.worlds(1, key)
    check_rows(batch.game, worlds.rows)
    observation, mask = worlds.look()
    assert (observation == step.observation).all(), "a hidden card shows in an observation"
    assert (mask == step.action_mask).all(), "a hidden card shows in a mask"
    check_range(batch.game.hidden, batch.hidden())
    if batch.game.history and (history := batch.history()[0]).size:
        check_range(batch.game.history, history.max(axis=1))
        assert history.min() >= 0, "an event has a value below zero"


def check_agents(game, step):
    actions = load("heuristic", game.name).act(step.observation, step.action_mask)
    assert step.action_mask[np.arange(SIZE), actions].all(), "the heuristic broke a rule"
    describer(game).features(Decisions.bare(step.observation, step.action_mask))
    describer(game).summarise(step.observation)


def soak(game, name, settings, deals, seed, first, agents):
    """Returns the deals finished and the decisions made."""
    batch = envs.Batch(game.name, SIZE, seed, first=first, **settings)
    step, finished, steps = batch.reset(), 0, 0
    try:
        while finished < deals:
            check_step(batch, step)
            if steps % THOROUGH_EVERY == 0:
                check_hidden_cards(batch, step, steps)
                if agents:
                    check_agents(game, step)
            step, steps = batch.step(batch.sample()), steps + 1
            finished += check_endings(batch, step)
    except Exception as error:
        error.add_note(f"at step {steps} of {game.name}, {name}, seed {seed}")
        raise
    return finished, steps * SIZE


def prove_bounds_checking(game):
    """Show the game's own compiled code a seat that is one past the last. It must notice."""
    batch = envs.Batch(game.name, 2, 0)
    batch.reset()
    batch._rows["seat"][0] = game.seats
    try:
        batch.look()
    except IndexError:
        return
    raise AssertionError(f"the {game.name} kernels do not check their bounds")


def main(
    games: Annotated[list[str] | None, typer.Argument()] = None,
    deals: int = 10_000_000,
    seed: int = 0,
    agents: Annotated[bool, typer.Option(help="Also run the heuristic and the features.")] = False,
):
    for game in map(envs.get_game, games or envs.GAMES):
        prove_bounds_checking(game)
        start = time.monotonic()
        counts = [
            soak(game, *planned, seed, part * 2**40, agents)
            for part, planned in enumerate(plan(game, deals))
        ]
        finished, decisions = np.sum(counts, axis=0)
        print(
            f"{game.name}: {finished:,} deals and {decisions:,} decisions under every mix of "
            f"options, with bounds checking, in {time.monotonic() - start:.0f} s: no failure",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
