"""Ctrl-C and its like, as requests to stop at a whole checkpoint."""

import contextlib
import signal
import threading
from collections.abc import Iterator

SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
"""A closed terminal sends the third. Windows has the last, Ctrl-Break, in its place."""


class Stop:
    """Notes a signal, so that the run can end between two updates."""

    def __init__(self) -> None:
        self.requested = False
        self._interrupts = False

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """Meanwhile a signal only sets `requested`."""
        can_listen = threading.current_thread() is threading.main_thread()
        numbers = [getattr(signal, name) for name in SIGNALS if hasattr(signal, name)]
        before = {number: signal.getsignal(number) for number in numbers if can_listen}
        for number, handler in before.items():
            if not (number.name == "SIGHUP" and handler is signal.SIG_IGN):  # as `nohup` sets it
                signal.signal(number, self._request)
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    @contextlib.contextmanager
    def interrupting(self) -> Iterator[None]:
        """For long work that the run can do without: a request abandons it at once."""
        try:
            self._interrupts = True
            yield
        except (KeyboardInterrupt, SystemError):  # Numba wraps the first in the second
            if not self.requested:
                raise
        finally:
            self._interrupts = False

    def _request(self, *_: object) -> None:
        self.requested = True
        if self._interrupts:
            self._interrupts = False
            raise KeyboardInterrupt
