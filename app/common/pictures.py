"""Saves a command's figure in the file that `--out` names."""

import io
from pathlib import Path
from typing import Any

from ...envs.errors import InputError, unknown
from ...envs.system.files import check_writable, write_whole

PICTURES = (".png", ".svg", ".pdf")


def checked_picture(path: Path) -> Path:
    """Refuse, before any work, a file that could not be saved after it."""
    if (kind := (path := path.expanduser()).suffix.lower()) not in PICTURES:
        raise InputError(f"--out has an {unknown('ending', kind, PICTURES)}")
    if path.is_dir():
        raise InputError(f"cannot save to {path}: it is a folder")
    check_writable(path.parent)
    return path


def save_picture(figure: Any, path: Path) -> None:
    figure.savefig(drawn := io.BytesIO(), format=path.suffix.lower()[1:], dpi=150)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, drawn.getvalue())
