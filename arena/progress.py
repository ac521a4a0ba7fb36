"""Tells the caller, or the terminal or notebook, how far a measurement has got."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeAlias

from tqdm import tqdm

Progress: TypeAlias = Callable[[int, int], None] | bool | None
"""A function that is told how much is done and of how much, or True for a bar."""
QUIET_SECONDS = 2


@contextlib.contextmanager
def counter(total: int, progress: Progress, unit: str = "games") -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work that has been added."""
    done = 0
    with tqdm(
        total=total, unit=f" {unit}", leave=False, delay=QUIET_SECONDS, disable=progress is not True
    ) as bar:

        def advance(more: int) -> None:
            nonlocal done
            done += more
            bar.update(more)
            if callable(progress):
                progress(done, total)

        yield advance
