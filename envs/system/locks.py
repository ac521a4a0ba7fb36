"""Keeps a file to one writer."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from .. import InputError
from .files import check_writable

LOCK = ".paizhuo-lock"


@contextlib.contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Its folder is there meanwhile. The claim ends with its process, however that ends."""
    real = path.resolve()
    lock = real.with_name(f".{zlib.crc32(os.fsencode(real.name)):08x}{LOCK}")
    check_writable(path.parent)
    new_folders = [each for each in lock.parents if not each.exists()]
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{path} is being written by another command; name a new one") from None
    with held:
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows deletes it on release; a used folder stays
                lock.unlink()
                for folder in new_folders:
                    folder.rmdir()
