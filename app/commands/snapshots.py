"""`paizhuo snapshots`."""

import io
import json
import sys
from pathlib import Path

from ... import arena
from ...envs import InputError
from ...envs.errors import unknown
from ...envs.system.files import check_writable, write_whole
from ..common.output import errors, read_rules

PICTURES = (".png", ".svg", ".pdf")


def run(
    folder: Path,
    deals: int,
    most: int,
    rules: str | None,
    seed: int,
    out: Path | None,
    as_json: bool,
) -> None:
    picture = (folder / "snapshots.png" if out is None else out).expanduser()
    if (kind := picture.suffix.lower()) not in PICTURES:
        raise InputError(f"--out has an {unknown('ending', kind, PICTURES)}")
    if picture.is_dir():
        raise InputError(f"cannot save to {picture}: it is a folder")
    check_writable(picture.parent)
    progress = sys.stderr.isatty()
    result = arena.snapshots(folder, deals, most, read_rules(rules), seed=seed, progress=progress)
    try:  # Save first, since whoever reads the output may leave; and print even if that fails.
        result.figure.savefig(drawn := io.BytesIO(), format=kind[1:], dpi=150)
        picture.parent.mkdir(parents=True, exist_ok=True)
        write_whole(picture, drawn.getvalue())
    finally:
        print(json.dumps(result.to_json()) if as_json else result)
    errors.print(f"Drawn in {picture}")
