"""Only rank 0 has the run's folder. The others read a copy, so machines need share no disk."""

import contextlib
import io
import tempfile
from collections.abc import Iterator
from typing import TypeVar
from zipfile import ZipFile

from ...agents.weights.run_folder import RunFiles
from .ranks import Ranks

Folder = TypeVar("Folder", bound=RunFiles)


@contextlib.contextmanager
def mirrored(ranks: Ranks, folder: Folder, resume: bool) -> Iterator[Folder]:
    """The folder for this rank to use."""
    with contextlib.ExitStack() as stack:
        if not ranks.writes:
            copy = stack.enter_context(tempfile.TemporaryDirectory(prefix="paizhuo-"))
            folder = type(folder)(copy)
        if resume:
            refresh(ranks, folder)
        yield folder


def refresh(ranks: Ranks, folder: RunFiles) -> None:
    """Bring each rank's copy up to date with all that a run, or a stage of it, starts from."""
    if ranks.count == 1:
        return
    packed = _packed(folder) if ranks.writes else b""
    ranks.wait()  # here the others hear of it if that failed
    packed = ranks.broadcast_bytes(packed)
    if not ranks.writes:
        with ZipFile(io.BytesIO(packed)) as archive:
            archive.extractall(folder.path)  # which writes nothing outside that folder


def _packed(folder: RunFiles) -> bytes:
    runs, packed = [folder, *folder.stages()], io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for file in {file for run in runs for file in (run.config, run.checkpoint, run.weights)}:
            if file.is_file():
                archive.writestr(file.relative_to(folder.path).as_posix(), file.read_bytes())
    return packed.getvalue()
