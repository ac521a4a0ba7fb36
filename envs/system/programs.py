"""Asks another program questions on its standard streams, one line each way."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any

from ..errors import InputError

GRACE = 1.0
"""Seconds for a program to end by itself, once its input is closed."""
KEPT = 1000
"""Bytes from the end of its standard error."""


class RunningProgram:
    """A child process. It ends with `close`, with this object, or as Python exits."""

    def __init__(self, words: Sequence[str]) -> None:
        streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:  # In a session of its own it gets no Ctrl-C, and can be killed with all it starts.
            self._process: Any = subprocess.Popen(words, start_new_session=True, **streams)
        except OSError as error:
            raise InputError(f"it could not be started: {error.strerror}") from None
        self._errors: deque[int] = deque(maxlen=KEPT)
        self._reader = threading.Thread(
            target=_drain, args=(self._process.stderr, self._errors), daemon=True
        )
        self._reader.start()
        self.close = weakref.finalize(self, _end, self._process, self._reader)

    @property
    def errors(self) -> str:
        """The end of its standard error."""
        return bytes(self._errors.copy()).decode(errors="replace").strip()

    def ask(self, line: bytes, seconds: float, longest: int) -> bytes:
        """Send a line, and give the next that is not blank, cut off after `longest` bytes."""
        process, late, answer = self._process, threading.Event(), b""
        watchdog = threading.Timer(seconds, lambda: (late.set(), _kill(process)))
        watchdog.daemon = True
        watchdog.start()
        try:
            with contextlib.suppress(OSError):  # one that has ended may still have said why
                process.stdin.write(line + b"\n")
                process.stdin.flush()
            while (answer := process.stdout.readline(longest)).isspace():
                pass
        finally:
            watchdog.cancel()
        if late.is_set():
            begun = f", beyond {answer[-KEPT:].decode(errors='replace')!r}" * bool(answer)
            raise InputError(f"it wrote no whole line within {seconds:g} seconds{begun}")
        if not answer:
            self.close()
            raise InputError(f"it ended without an answer, with exit status {process.returncode}")
        return answer


def _drain(stream: Any, kept: deque[int]) -> None:
    with stream:
        while written := stream.raw.read(2**16):
            kept.extend(written[-KEPT:])


def _end(process: Any, reader: threading.Thread) -> None:
    try:
        with contextlib.suppress(OSError):
            process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(GRACE)
    finally:
        _kill(process)
        process.wait()
        process.stdout.close()
    if reader is not threading.current_thread():  # garbage is collected in any thread
        reader.join(GRACE)


def _kill(process: subprocess.Popen) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
