"""What the commands share: reading `--rules`, saving records, and showing progress."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ...envs import InputError, save_record
from ...envs.options import read_options
from ...envs.system.files import parse_json

errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def read_rules(text: str | None) -> dict[str, Any] | None:
    """`standard,decks=1`, or a JSON object, as a dict of options."""
    if text is None:
        return None
    if text.lstrip().startswith(("{", "｛")):
        try:
            return parse_json(text)
        except ValueError as error:
            raise InputError(f"--rules is not valid JSON: {error}") from error
    return read_options(text)


def save_new_record(record: Mapping[str, Any], stem: str) -> Path:
    """In the working directory, under a name that is not yet taken."""
    paths = (Path(f"{stem}{f'-{number}' * (number > 1)}.json") for number in itertools.count(1))
    path = next(filter(_claim, paths))
    try:
        save_record(record, path)
    except BaseException:
        path.unlink()
        raise
    return path


def _claim(path: Path) -> bool:
    """Of two processes that try at once, only one makes the file."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def progress_bar(shown: bool = True) -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=errors,
        transient=True,
        disable=not (shown and errors.is_terminal),
        refresh_per_second=2,
    )
