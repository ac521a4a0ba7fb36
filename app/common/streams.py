"""The standard streams, set up so that no encoding and no closed pipe can cost a command's work."""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, TextIO, cast

CLOSED_PIPE = 141
"""What a shell reports for any program whose reader has left."""


@contextlib.contextmanager
def safe_streams() -> Iterator[None]:
    """Write UTF-8 to files and pipes. End quietly if stdout closes, and go on if stderr does."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe would get the system's code page, which may have no suits or Chinese.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    stdout, stderr = cast(TextIO, _Stdout(sys.stdout)), cast(TextIO, _Stderr(sys.stderr))
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        try:
            try:
                yield
            finally:
                stdout.flush()
        except BrokenPipeError:
            _discard(stdout)
            sys.exit(CLOSED_PIPE)


class _Wrapper:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Stdout(_Wrapper):
    """Windows reports a closed pipe as an invalid argument, as it does a bad file name."""

    def write(self, text: str) -> int:
        return self._piped(self._stream.write, text)

    def flush(self) -> None:
        self._piped(self._stream.flush)

    def _piped(self, call: Callable[..., Any], *arguments: str) -> Any:
        try:
            return call(*arguments)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
            raise


class _Stderr(_Wrapper):
    """Progress and warnings, which are dropped once their pipe or terminal has gone."""

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            _discard(self._stream)
        return len(text)


def _discard(stream: TextIO) -> None:
    """Point it at the null device, since Python flushes it once more as it exits."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)
