"""Random play side by side, with an observation and the legal actions at every decision."""

import random
from statistics import mean, median
from typing import Annotated

import numpy as np
import pettingzoo
import pyspiel
import rlcard
import typer
from timing import Contender, chosen, print_table, race, rate, ratio

from paizhuo import envs

PRESETS = [(name, preset) for name, game in envs.GAMES.items() for preset in game.rulebook.presets]


def open_spiel_game(name: str) -> Contender:
    game = pyspiel.load_game(name)

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                decisions += 1
            # Its chance outcomes are equally likely, so this is also the quickest fair deal.
            state.apply_action(random.choice(state.legal_actions()))
        return decisions

    return play


def rl_card() -> Contender:
    env = rlcard.make("doudizhu")

    def play() -> int:
        (state, _), decisions = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            decisions += 1
        return decisions

    return play


def batch_of(
    game: str, preset: str | None, size: int, threads: int = 1, history: bool = False
) -> Contender:
    batch = envs.Batch(game, size, seed=0, rules=preset, threads=threads)
    batch.reset()
    # Fresh games are all in one phase, which is not how a batch runs for long.
    for _ in range(batch.game.max_steps // 2):
        batch.step(batch.sample())

    def play() -> int:
        batch.step(batch.sample())
        if history:
            batch.history()
        return size

    return play


def aec(name: str) -> Contender:
    env = pettingzoo.make("aec", name)
    env.reset(seed=0)

    def play() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else random.choice(np.flatnonzero(seen["action_mask"])))
            steps += 1
        return steps

    return play


def against_first(title: str, contenders: dict[str, Contender], rounds: int, each: float) -> None:
    rates = race(contenders, rounds, each)
    reference = next(iter(rates.values()))
    rows = [(name, f"{median(own):,.0f}", ratio(own, reference)) for name, own in rates.items()]
    print_table((title, "A second", "Ratio (range)"), *rows)


def engines(rounds: int, seconds: float) -> None:
    theirs = {"OpenSpiel `dou_dizhu`": open_spiel_game("dou_dizhu"), "RLCard `doudizhu`": rl_card()}
    ours = {f"{game} `{preset}`": batch_of(game, preset, 1024) for game, preset in PRESETS}
    against_first("Decisions, one thread", theirs | ours, rounds, seconds)


def environments(rounds: int, seconds: float) -> None:
    ours = [f"paizhuo/{name}-v{game.version}" for name, game in envs.GAMES.items()]
    contenders = {f"`{name}`": aec(name) for name in ["classic/leduc_holdem-v4", *ours]}
    against_first("AEC steps", contenders, rounds, seconds)


def threads(rounds: int, seconds: float) -> None:
    rows = []
    for game in envs.GAMES:
        contenders = {str(count): batch_of(game, None, 16_384, count) for count in (1, 2)}
        one, two = race(contenders, rounds, seconds).values()
        rows.append((game, f"{median(one):,.0f}", f"{median(two):,.0f}", ratio(two, one)))
    print_table(("Decisions a second, 16,384 games", "One thread", "Two", "Ratio (range)"), *rows)


def histories(rounds: int, seconds: float) -> None:
    """The last column bounds the one before it: it only copies an array of the histories' size."""

    def copying(game: str, preset: str) -> Contender:
        batch, widths = envs.Batch(game, 1024, seed=0, rules=preset), []
        batch.reset()
        for _ in range(batch.game.max_steps):
            batch.step(batch.sample())
            widths.append(batch.history()[0][0].size)
        array, play = np.ones((1024, round(mean(widths))), np.int8), batch_of(game, preset, 1024)
        return lambda: (play(), array.copy())[0]

    rows = []
    for game, preset in PRESETS:
        contenders = {str(on): batch_of(game, preset, 1024, history=on) for on in (False, True)}
        contenders["copy"] = copying(game, preset)
        without, with_it, copied = race(contenders, rounds, seconds).values()
        ratios = ratio(with_it, without), ratio(copied, without)
        rows.append((f"{game} `{preset}`", f"{median(with_it):,.0f}", *ratios))
    head = "With `history()` at every step", "Decisions a second", "Against none", "A bare copy"
    print_table(head, *rows)


def draws(rounds: int, seconds: float) -> None:
    """Shengji's draw adds a hundred turns to a deal, most of them forced."""

    def deals(preset: str) -> Contender:
        batch = envs.Batch("shengji", 1024, seed=0, rules=preset, skip_forced=True)
        batch.reset()
        for _ in range(batch.game.max_steps):
            batch.step(batch.sample())
        return lambda: int(batch.step(batch.sample()).done.sum())

    contenders = {f"`{preset}`": deals(preset) for preset in ("standard", "club")}
    against_first("Shengji deals, with `skip_forced`", contenders, rounds, seconds)


def sizes(rounds: int, seconds: float) -> None:
    rows = []
    for size in (4**power for power in range(9)):
        times = [size / rate(batch_of(game, None, size), seconds) for game in envs.GAMES]
        rows.append((f"{size:,}", *(f"{1e6 * each:,.0f}" for each in times)))
    print_table(("Microseconds for `step(sample())`", *envs.GAMES), *rows)


PARTS = {part.__name__: part for part in (engines, environments, threads, histories, draws, sizes)}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None,
    rounds: int = 7,
    seconds: Annotated[float, typer.Option(help="For each turn.")] = 0.3,
) -> None:
    for part in chosen(parts, PARTS):
        part(rounds, seconds)


if __name__ == "__main__":
    typer.run(main)
