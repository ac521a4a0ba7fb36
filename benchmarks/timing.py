"""Times contenders side by side. They take turns in short rounds, so noise slows them alike."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import typer

Part = TypeVar("Part")
Contender = Callable[[], int]
"""Does a little work, and says how much."""


def rate(work: Contender, seconds: float, clock: Callable[[], float] = time.perf_counter) -> float:
    done, start = 0, clock()
    while (elapsed := clock() - start) < seconds:
        done += work()
    return done / elapsed


def race(
    contenders: Mapping[str, Contender], rounds: int, seconds: float
) -> dict[str, list[float]]:
    """Each one's work a second in each round."""
    for work in contenders.values():
        rate(work, seconds / 10)  # compiles, and warms the caches
    turns = [[rate(work, seconds) for work in contenders.values()] for _ in range(rounds)]
    return dict(zip(contenders, map(list, zip(*turns, strict=True)), strict=True))


def ratio(rates: list[float], reference: list[float]) -> str:
    """The median over the rounds, and the range."""
    ratios = [ours / theirs for ours, theirs in zip(rates, reference, strict=True)]
    return f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"


def print_table(*rows: tuple[object, ...]) -> None:
    head, *body = rows
    for row in (head, ("---", *["--:"] * (len(head) - 1)), *body):
        print("|", " | ".join(map(str, row)), "|")
    print()


def chosen(asked: Sequence[str] | None, parts: Mapping[str, Part]) -> list[Part]:
    """The parts of a benchmark that the command line names, or else all of them."""
    if strange := set(asked or ()) - set(parts):
        raise typer.BadParameter(f"{', '.join(strange)}: choose from {', '.join(parts)}")
    return [parts[name] for name in asked or parts]
