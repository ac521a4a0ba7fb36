"""Saves a record in the working directory, without replacing any file."""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...envs import save_record


def save_new_record(record: Mapping[str, Any], stem: str) -> Path:
    """Save it as `STEM.json`, or else as `STEM-2.json` and so on, and give the path."""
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
