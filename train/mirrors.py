"""Only rank 0 has the run's folder. The others read a copy, so machines need share no disk."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..envs.files import read_text
from .joining import from_rank_0
from .ranks import Ranks, is_writer
from .reading import LARGEST_CONFIG
from .runs import RunFolder
from .stages import STAGES


@contextlib.contextmanager
def mirrored(folder: RunFolder, resume: bool) -> Iterator[RunFolder]:
    """The folder for this rank to use. That of a resumed run has its config at once."""

    def saved() -> str | None:
        return read_text(folder.config, LARGEST_CONFIG) if folder.config.is_file() else None

    config = from_rank_0(saved) if resume else None
    if is_writer():
        yield folder
        return
    with tempfile.TemporaryDirectory(prefix="paizhuo-rank-") as copy:
        mirror = RunFolder(copy if config is not None or not resume else folder.path)
        if config is not None:
            mirror.config.write_text(config, encoding="utf-8")
        yield mirror


def refresh(ranks: Ranks, folder: RunFolder) -> None:
    """Bring each rank's copy up to date with all that a run, or a stage of it, starts from."""
    if ranks.count == 1:
        return
    runs = [folder, *map(RunFolder, sorted(folder.path.glob(f"{STAGES}/*")))]
    files = (file for run in runs for file in (run.config, run.checkpoint, run.weights))
    names = [file.relative_to(folder.path).as_posix() for file in files if file.is_file()]
    for name in json.loads(ranks.from_writer(json.dumps(names).encode())):
        path: Path = folder.path / name
        data = ranks.from_writer(path.read_bytes() if ranks.writes else b"")
        if not ranks.writes:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
