"""How long whole commands take: on one core and two, and with nothing compiled yet."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from timing import chosen, print_table, ratio

ROOT = Path(__file__).parents[1]
SHARED = (
    "arena shengji best-0.3 heuristic --deals 10000",
    "arena gelin best-0.3 heuristic random --deals 10000",
    "skills shengji best-0.3 --deals 1000",
    "arena gelin search=best-0.3 best-0.3 --deals 32",
)
RECORD = "record shengji heuristic --deals 20000"
FIRST = ("arena shengji best heuristic --deals 200", "arena shengji search@8 heuristic --deals 2")
FREE = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}


def seconds(command: str, *words: str, **environment: str) -> float:
    start, arguments = time.perf_counter(), [sys.executable, "-m", "paizhuo.app", *command.split()]
    subprocess.run([*arguments, *words], check=True, capture_output=True, env=FREE | environment)
    return time.perf_counter() - start


def cores(rounds: int, release: str) -> None:
    rows = []
    for command in SHARED:
        seconds(re.sub(r"\d+$", "2", command))  # compiles
        turns = [(seconds(f"{command} --workers 1"), seconds(command)) for _ in range(rounds)]
        one, every = map(list, zip(*turns, strict=True))
        rows.append(
            (f"`{command}`", f"{median(one):.1f}", f"{median(every):.1f}", ratio(one, every))
        )
    print_table(("Seconds", "One worker", "By default", "Sooner (range)"), *rows)


def recording(rounds: int, release: str) -> None:
    def written(command: str) -> tuple[float, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "deals.jsonl")
            return seconds(command, "--out", str(path)), path.read_bytes()

    written(re.sub(r"\d+$", "2", RECORD))  # compiles
    one, every = [], []
    for _ in range(rounds):
        (alone, file), (shared, same) = written(f"{RECORD} --workers 1"), written(RECORD)
        assert file == same, "the file depends on the workers"
        one, every = [*one, alone], [*every, shared]
    row = f"`{RECORD}`", f"{median(one):.1f}", f"{median(every):.1f}", ratio(one, every)
    print_table(("Seconds", "One worker", "By default", "Sooner (range)"), row)


@contextlib.contextmanager
def checked_out(release: str) -> Iterator[Path]:
    """A folder to put on the path, in which that commit is the package."""
    with tempfile.TemporaryDirectory() as folder:
        (package := Path(folder) / "paizhuo").mkdir()
        files = subprocess.run(
            ["git", "archive", release], cwd=ROOT, check=True, capture_output=True
        )
        subprocess.run(["tar", "-x"], cwd=package, check=True, input=files.stdout)
        yield Path(folder)


def first_run(rounds: int, release: str) -> None:
    """The second command finds what the first has compiled."""

    def cold(**environment: str) -> list[float]:
        with tempfile.TemporaryDirectory() as cache:
            return [seconds(each, NUMBA_CACHE_DIR=cache, **environment) for each in FIRST]

    with checked_out(release) as path:
        turns = [(cold(PYTHONPATH=str(path)), cold()) for _ in range(rounds)]
    rows = []
    for place, command in enumerate(FIRST):
        then, now = ([turn[which][place] for turn in turns] for which in (0, 1))
        rows.append((f"`{command}`", f"{median(then):.1f}", f"{median(now):.1f}", ratio(then, now)))
    print_table(("Seconds with an empty cache", release, "Now", "Sooner (range)"), *rows)


PARTS = {"cores": cores, "record": recording, "first-run": first_run}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None,
    rounds: int = 3,
    release: Annotated[str, typer.Option(help="The commit to compare with: 0.4.0.")] = "f9ae952",
) -> None:
    for part in chosen(parts, PARTS):
        part(rounds, release)


if __name__ == "__main__":
    typer.run(main)
