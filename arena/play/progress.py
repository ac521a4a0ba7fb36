"""Tells the caller, or the terminal or notebook, how far a measurement has got."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from rich import progress as bars
from rich.console import Console

from ...envs import InputError
from ...envs.errors import shown

Progress: TypeAlias = Callable[[int, int], None] | bool | None
"""A function that is told how much is done and of how much, or True for a bar."""
QUIET_SECONDS = 2
SECONDS_A_FRAME = 0.25


@contextlib.contextmanager
def counter(total: int, progress: Progress, unit: str = "games") -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work that has been added."""
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise InputError(f"progress must be True, False or a function, not {shown(progress)}")
    done = 0
    with _bar(unit) if progress is True else contextlib.nullcontext(progress) as tell:

        def advance(more: int) -> None:
            nonlocal done
            done += more
            if callable(tell):
                tell(done, total)

        yield advance


def progress_bar(console: Console, *figures: str | bars.ProgressColumn) -> bars.Progress:
    """A bar, these figures and the time left. It is shown once started, and gone once stopped."""
    columns = bars.BarColumn(), *figures, bars.TimeRemainingColumn(), "left"
    return bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=2
    )


@contextlib.contextmanager
def _bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A bar that appears only if the work takes a while, and leaves nothing behind."""
    console, due = Console(stderr=True), time.monotonic() + QUIET_SECONDS
    bar = progress_bar(console, bars.MofNCompleteColumn(), unit)
    task, cell = bar.add_task(""), _Cell()

    def show(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_A_FRAME
            if console.is_jupyter:
                cell.show(bar.make_tasks_table(bar.tasks))
            elif console.is_terminal:
                bar.start()

    try:
        yield show
    finally:
        bar.live.stop()
        cell.clear()


class _Cell:
    """A part of a notebook's output that can be redrawn. Rich's own would need ipywidgets."""

    _handle: Any = None

    def show(self, picture: Any) -> None:
        from IPython.display import display

        if self._handle is None:
            self._handle = display(picture, display_id=True)
        else:
            self._handle.update(picture)

    def clear(self) -> None:
        if self._handle is not None:
            self._handle.update({"text/plain": ""}, raw=True)
