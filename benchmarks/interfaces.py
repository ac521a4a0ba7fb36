"""What each way to call the package costs, in CPU time, on small inputs and on large ones."""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import gymnasium
import numpy as np
import torch
import typer
from speed import aec, batch_of, open_spiel_game
from timing import Contender, chosen, print_table, rate

import paizhuo.envs.openspiel  # noqa: F401
from paizhuo import agents, envs

Rows = Iterator[tuple[str, Contender]]


def once(call: Callable[[], Any]) -> Contender:
    return lambda: (call(), 1)[1]


def after(game: str, share: float) -> envs.Table:
    """A deal of the heuristic's, with this share of its moves made."""
    table, agent = envs.Table(game, 1), agents.load("heuristic", game)
    tables = []
    while not table.over:
        tables.append(table.copy())
        table.play(agent.move(table))
    return [*tables, table][int(share * len(tables))]


def stepping(game: str) -> Rows:
    def table() -> int:
        table, steps = envs.Table(game, next(seeds)), 0
        while not table.over:
            table.step(random.choice(np.flatnonzero(table.look()[1])))
            steps += 1
        return steps

    seeds = itertools.count()
    for size in (1024, 32, 1):
        yield f"a decision in a `Batch` of {size:,}", batch_of(game, None, size)
    yield "a decision at a `Table`", table
    yield "a PettingZoo step", aec(f"paizhuo/{game}-v0")


def gym(game: str) -> Rows:
    def single(opponent: Any) -> Contender:
        env = gymnasium.make(f"paizhuo/{game}-v0", opponent=opponent)
        env.reset(seed=0)

        def play() -> int:
            (_, info), over, steps = env.reset(), False, 0
            while not over:
                _, _, over, _, info = env.step(random.choice(np.flatnonzero(info["action_mask"])))
                steps += 1
            return steps

        return play

    def vector(size: int) -> Contender:
        env: Any = gymnasium.make_vec(f"paizhuo/{game}-v0", size)
        env.reset(seed=0)
        return lambda: len(env.step(env.action_masks().argmax(axis=1))[1])

    def own(size: int) -> Callable[..., Any]:
        """A policy that holds a table of so many entries, which is copied with it."""
        known = {entry: [entry] for entry in range(size)}
        return lambda observation, mask: mask.argmax(axis=1) + known[0][0]

    yield "a Gymnasium step against `heuristic`", single("heuristic")
    yield "against `best`", single("best")
    yield "against a function", single(own(1))
    yield "against a function that holds 10,000 lists", single(own(10_000))
    for size in (8, 1024):
        yield f"a step in a vector of {size:,}, against `heuristic`", vector(size)


def views(game: str) -> Rows:
    for name, table in {"early": after(game, 0.1), "late": after(game, 0.9)}.items():
        view = table.view()
        yield f"`table.view()`, {name}", once(table.view)
        yield f"`view.text()`, {name}", once(view.text)
        position = view.record()
        yield f"`View.from_record`, {name}", once(lambda it=position: envs.View.from_record(it))


def records(game: str) -> Rows:
    record = after(game, 1).record()
    yield "`Table.from_record`", once(lambda: envs.Table.from_record(record))
    yield "`read_decisions` of one deal", once(lambda: [*envs.read_decisions([record])])
    many = [record] * 50
    yield "each of 50 deals", lambda: ([*envs.read_decisions(many)], len(many))[1]


def acting(game: str) -> Rows:
    view, batch = after(game, 0.5).view(), envs.Batch(game, 1024, 0)
    step = batch.reset()
    for _ in range(10):
        step = batch.step(batch.sample())
    one = view.observation, view.action_mask, view.history
    many = step.observation, step.action_mask, batch.history()
    for name in ("heuristic", "best"):
        agent = agents.load(name, game)
        yield f"`{name}`: `act` on one view", once(lambda agent=agent: agent.act(*one))
        yield f"`{name}`: each of 1,024", lambda agent=agent: len(agent.act(*many))
        yield f"`{name}`: `move(view)`", once(lambda agent=agent: agent.move(view))


def playouts(game: str) -> Rows:
    view, agent, keys = after(game, 0.1).view(), agents.load("heuristic", game), itertools.count()

    def at_a_table() -> None:
        table = view.table(next(keys))
        while not table.over:
            table.play(agent.move(table))

    def in_worlds() -> int:
        return len(agent.play_out(view.worlds(256, next(keys))))

    yield "a playout by `table.play(agent.move(table))`", once(at_a_table)
    yield "a playout by `agent.play_out(worlds)`", in_worlds


def open_spiel(game: str) -> Rows:
    """Only Green Poker has this adapter."""
    if game == "gelin":
        yield "an OpenSpiel decision", open_spiel_game("paizhuo_gelin")


PARTS = {
    part.__name__: part for part in (stepping, gym, open_spiel, views, records, acting, playouts)
}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None,
    game: Annotated[list[str] | None, typer.Option(show_default="all")] = None,
    seconds: Annotated[float, typer.Option(help="For each figure.")] = 0.2,
) -> None:
    torch.set_num_threads(1)
    games, table = game or list(envs.GAMES), dict[str, dict[str, str]]()
    for part, each in itertools.product(chosen(parts, PARTS), games):
        for name, work in part(each):
            work()  # compiles
            taken = 1e6 / rate(work, seconds, time.process_time)
            table.setdefault(name, {})[each] = f"{taken:,.{2 if taken < 10 else 0}f}"
    rows = [(name, *(row.get(each, "") for each in games)) for name, row in table.items()]
    print_table(("Microseconds for", *games), *rows)


if __name__ == "__main__":
    typer.run(main)
