"""How the ranks of a run find each other, and name one that does not come."""

# torch exports its stores only where it was built with them, so pyright takes them for private.
# pyright: reportPrivateImportUsage=false

import functools
import itertools
import os
import sys
import time
from datetime import timedelta

from torch import distributed

from ...envs import InputError

SECONDS_TO_JOIN = 300
SECONDS_OF_SILENCE = 10
"""After these, a rank says whom it is waiting for."""

_meetings = itertools.count()
"""All ranks count them alike, so that none finds what was left from an earlier one."""


def rank_and_count() -> tuple[int, int]:
    """As `torchrun` sets them."""
    return int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


def place_on_machine() -> tuple[int, int]:
    """This rank's number among those that `torchrun` started on its machine, and their count."""
    return int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))


def roll_call() -> distributed.Store:
    """An empty store that all ranks share, once each of them has come to it."""
    rank, count = rank_and_count()
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    try:
        store = distributed.PrefixStore(f"paizhuo/{attempt}/{next(_meetings)}", _store())
        store.set(f"rank {rank}", "here")
        if absent := _absent(store, count, SECONDS_OF_SILENCE):
            print(f"Rank {rank} is waiting for {absent} to join.", file=sys.stderr)
            absent = _absent(store, count, SECONDS_TO_JOIN)
    except distributed.DistError as error:
        raise ConnectionError(
            f"rank {rank} cannot reach the node of rank 0: {str(error).splitlines()[0]}"
        ) from error
    if absent:
        raise ConnectionError(
            f"{absent} did not join in {SECONDS_TO_JOIN} s: see that node's output"
        )
    return store


@functools.cache
def _store() -> distributed.Store:
    """It is kept, since rank 0 may be its host, and the others may still be reading it."""
    rank, timeout = rank_and_count()[0], timedelta(seconds=SECONDS_TO_JOIN)
    try:
        # Told the true count, rank 0 would wait for the others here, and not say for whom.
        return next(distributed.rendezvous("env://", rank, world_size=1, timeout=timeout))[0]
    except ValueError as error:
        raise InputError(f"WORLD_SIZE is set, so start the ranks with torchrun ({error})") from None


def _absent(store: distributed.Store, count: int, seconds: float) -> str:
    """The ranks that have still not come after this long, in words."""
    deadline, absent = time.monotonic() + seconds, [f"rank {rank}" for rank in range(count)]
    while not store.check(absent) and time.monotonic() < deadline:
        time.sleep(0.05)
    return ", ".join(rank for rank in absent if not store.check([rank]))
