"""Random play side by side, with an observation and the legal actions at every decision.

The contenders take turns in short rounds, so that a noisy machine slows them alike. Each figure
is a median over the rounds.
"""

import random
import statistics
import time
from collections.abc import Callable
from typing import Annotated

import pyspiel
import rlcard
import typer

from paizhuo import envs

Contender = Callable[[], tuple[int, int]]
"""Plays a little, and returns the decisions made and the deals finished."""

REFERENCE = "OpenSpiel dou_dizhu"


def open_spiel() -> Contender:
    game = pyspiel.load_game("dou_dizhu")

    def play() -> tuple[int, int]:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                decisions += 1
            # Its chance outcomes are equally likely, so this is also the quickest fair deal.
            state.apply_action(random.choice(state.legal_actions()))
        return decisions, 1

    return play


def rl_card() -> Contender:
    env = rlcard.make("doudizhu")

    def play() -> tuple[int, int]:
        (state, _), decisions = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            decisions += 1
        return decisions, 1

    return play


def paizhuo(game: str, preset: str) -> Contender:
    batch = envs.Batch(game, size=1024, seed=0, rules=preset, threads=1)
    batch.reset()

    def play() -> tuple[int, int]:
        return batch.size, int(batch.step(batch.sample()).done.sum())

    return play


def rates(play: Contender, seconds: float) -> tuple[float, float]:
    """Decisions and deals a second."""
    decisions = deals = 0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        made, finished = play()
        decisions, deals = decisions + made, deals + finished
    return decisions / elapsed, deals / elapsed


def main(
    rounds: int = 5, seconds: Annotated[float, typer.Option(help="For each turn.")] = 0.4
) -> None:
    contenders = {REFERENCE: open_spiel(), "RLCard doudizhu": rl_card()} | {
        f"paizhuo {name} ({preset})": paizhuo(name, preset)
        for name, game in envs.GAMES.items()
        for preset in game.rulebook.presets
    }
    for play in contenders.values():
        play()  # compiles
    turns = [
        {name: rates(play, seconds) for name, play in contenders.items()} for _ in range(rounds)
    ]
    print("| Engine | Decisions/s | Deals/s | Ratio | Range over rounds |\n|---|--:|--:|--:|--:|")
    for name in contenders:
        decisions, deals = (statistics.median(turn[name][i] for turn in turns) for i in (0, 1))
        ratios = [turn[name][0] / turn[REFERENCE][0] for turn in turns]
        print(
            f"| {name} | {decisions:,.0f} | {deals:,.0f} | {statistics.median(ratios):.2f}× "
            f"| {min(ratios):.2f}–{max(ratios):.2f} |"
        )


if __name__ == "__main__":
    typer.run(main)
