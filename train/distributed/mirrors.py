"""Only rank 0 has the run's folder. The others read a copy, so machines need share no disk."""

import contextlib
import tempfile
from collections.abc import Iterator

from ..run.folder import RunFolder
from ..run.stages import STAGES
from .ranks import Ranks


@contextlib.contextmanager
def mirrored(ranks: Ranks, folder: RunFolder, resume: bool) -> Iterator[RunFolder]:
    """The folder for this rank to use."""
    with contextlib.ExitStack() as stack:
        if not ranks.writes:
            folder = RunFolder(stack.enter_context(tempfile.TemporaryDirectory(prefix="paizhuo-")))
        if resume:
            refresh(ranks, folder)
        yield folder


def refresh(ranks: Ranks, folder: RunFolder) -> None:
    """Bring each rank's copy up to date with all that a run, or a stage of it, starts from."""
    if ranks.count == 1:
        return

    def contents() -> dict[str, bytes]:
        runs = [folder, *map(RunFolder, folder.path.glob(f"{STAGES}/*"))]
        files = (file for run in runs for file in (run.config, run.checkpoint, run.weights))
        there = (file for file in files if file.is_file())
        return {file.relative_to(folder.path).as_posix(): file.read_bytes() for file in there}

    for name, data in ranks.from_writer(contents).items():
        if not ranks.writes:
            (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
            (folder.path / name).write_bytes(data)
