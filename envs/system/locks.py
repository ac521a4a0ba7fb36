"""Keeps a file or a folder to one writer. A lock ends with its process, however that ends."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from .files import check_writable, contents

CLAIM = ".paizhuo-lock"
"""Ends the name of a claim's lock. Only a kill leaves one behind."""


@contextlib.contextmanager
def locked(lock: Path, refusal: str, wait: float = 0) -> Iterator[None]:
    """Hold the file `lock`, or raise `refusal` if another still holds it after `wait` seconds."""
    try:
        held = FileLock(lock).acquire(timeout=wait)
    except Timeout:
        raise InputError(refusal) from None
    with held:
        yield


@contextlib.contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Be the one writer of a file. Its folder is made, and removed again if it stays empty."""
    real = path.resolve()
    lock = real.with_name(f".{zlib.crc32(os.fsencode(real.name)):08x}{CLAIM}")
    check_writable(path.parent if os.path.lexists(path) else path)
    new_folders = [each for each in lock.parents if not each.exists()]
    lock.parent.mkdir(parents=True, exist_ok=True)
    with locked(lock, f"{path} is being written by another command; name a new one"):
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows deletes it on release; a used folder stays
                lock.unlink()
                for folder in new_folders:
                    folder.rmdir()


@contextlib.contextmanager
def claimed_new_file(path: str | Path) -> Iterator[Path]:
    """Claim a file that does not exist yet, or is empty, as a kill may have left it."""
    file = Path(path).expanduser()

    def check() -> None:
        if os.path.lexists(file) and not (file.is_file() and file.stat().st_size == 0):
            raise InputError(f"{file} exists; name a new file")

    check()
    with claimed(file):
        check()
        yield file


@contextlib.contextmanager
def claimed_folder(path: str | Path, *allowed: Path) -> Iterator[Path]:
    """Claim a folder that is new, or holds nothing but the `allowed` files."""
    folder = Path(path).expanduser()
    spared = {each.expanduser().resolve() for each in allowed}

    def check() -> None:
        others = (each for each in contents(folder) if each.resolve() not in spared)
        if folder.is_file() or any(not each.name.endswith(CLAIM) for each in others):
            raise InputError(f"{folder} is in use; results go into a new or empty folder")

    check()
    check_writable(folder)
    with claimed(folder / "results"):
        check()
        yield folder
