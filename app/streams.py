"""The standard streams, set up so that no encoding and no closed pipe can cost a command's work."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO, cast

CLOSED_PIPE = 141
"""What a shell reports for any program whose reader has left."""


@contextlib.contextmanager
def safe_streams() -> Iterator[None]:
    """A command ends quietly when nobody reads its result, and goes on if nobody reads its news."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe would get the system's code page, which may have no suits or Chinese.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    with contextlib.redirect_stderr(cast(TextIO, _News(sys.stderr))):
        try:
            try:
                yield
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _discard(sys.stdout)
            sys.exit(CLOSED_PIPE)


class _News:
    """Progress and warnings, which are dropped once their pipe or terminal has gone."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            _discard(self._stream)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _discard(stream: TextIO) -> None:
    """Python flushes it once more as it exits, and would complain."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
