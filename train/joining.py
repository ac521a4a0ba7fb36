"""How the ranks of a run find each other, and learn that one of them never will."""

# torch exports its stores only where it was built with them, so pyright takes them for private.
# pyright: reportPrivateImportUsage=false

import contextlib
import itertools
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import Any

from torch import distributed

from ..envs import InputError

SECONDS_TO_JOIN = 300
SECONDS_OF_SILENCE = 10
"""After these, a rank says whom it is waiting for."""
FAILURE = "failure"

_meetings = itertools.count()
"""All ranks count them alike, so that none finds what was left from an earlier one."""
_hosted: list[distributed.Store] = []
"""It must outlast a meeting, since the other ranks may come to that later."""


def rank_and_count() -> tuple[int, int]:
    """As `torchrun` sets them."""
    return int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


def roll_call() -> distributed.Store:
    """The store that all ranks share, once each of them has come to it."""
    rank, count = rank_and_count()
    with _reaching_rank_0():
        store, meeting = _reach_store(), f"meeting {next(_meetings)}"
        store.set(f"{meeting}/rank {rank}", "here")
        _wait_for(store, meeting, range(count))
        return distributed.PrefixStore(meeting, store)


def from_rank_0(make: Callable[[], Any]) -> Any:
    """A little JSON, before the ranks have joined. Every rank must ask."""
    rank, count = rank_and_count()
    if count == 1:
        return make()
    text = json.dumps(make()) if rank == 0 else ""
    with _reaching_rank_0():
        store, meeting = _reach_store(), f"meeting {next(_meetings)}"
        if rank == 0:
            store.set(f"{meeting}/rank 0", text)
        _wait_for(store, meeting, [0])
        return json.loads(store.get(f"{meeting}/rank 0"))


def _wait_for(store: distributed.Store, meeting: str, ranks: Iterable[int]) -> None:
    if missing := _absent(store, meeting, ranks, SECONDS_OF_SILENCE):
        print(f"Rank {rank_and_count()[0]} is waiting for {missing} to join.", file=sys.stderr)
        if missing := _absent(store, meeting, ranks, SECONDS_TO_JOIN):
            raise ConnectionError(
                f"{missing} did not join in {SECONDS_TO_JOIN} s: see that node's output"
            )


@contextlib.contextmanager
def _reaching_rank_0() -> Iterator[None]:
    try:
        yield
    except distributed.DistError as error:
        raise ConnectionError(
            f"rank {rank_and_count()[0]} cannot reach the node of rank 0 at "
            f"{':'.join(map(str, _address()))}, which has stopped or never started: see its output"
        ) from error


@contextlib.contextmanager
def sharing_failure() -> Iterator[None]:
    """For what comes before the roll call: if it fails, the other ranks are told why."""
    try:
        yield
    except Exception as error:
        rank, count = rank_and_count()
        if count > 1 and not isinstance(error, ConnectionError):  # that one is another rank's
            with contextlib.suppress(distributed.DistError, InputError):
                _store(SECONDS_OF_SILENCE).set(FAILURE, f"rank {rank} failed to start: {error}")
        raise


def _absent(store: distributed.Store, meeting: str, ranks: Iterable[int], seconds: float) -> str:
    """The ranks that have still not come after this long, in words."""
    deadline = time.monotonic() + seconds
    missing = list(ranks)
    while True:
        if store.check([FAILURE]):
            raise ConnectionError(store.get(FAILURE).decode())
        missing = [rank for rank in missing if not store.check([f"{meeting}/rank {rank}"])]
        if not missing or time.monotonic() > deadline:
            return ", ".join(f"rank {rank}" for rank in missing)
        time.sleep(0.05)


def _reach_store() -> distributed.Store:
    with contextlib.suppress(distributed.DistError):
        return _store(SECONDS_OF_SILENCE)
    print(f"Rank {rank_and_count()[0]} is waiting for rank 0 to join.", file=sys.stderr)
    return _store(SECONDS_TO_JOIN)


def _store(seconds: float) -> distributed.Store:
    """It is kept by `torchrun` on the first node, or else by rank 0."""
    hosts = rank_and_count()[0] == 0 and os.environ.get("TORCHELASTIC_USE_AGENT_STORE") != "True"
    store = distributed.TCPStore(
        *_address(),
        is_master=hosts,
        timeout=timedelta(seconds=seconds),
        wait_for_workers=False,
        multi_tenant=True,
    )
    _hosted[:] = [store] if hosts else []
    store.set_timeout(timedelta(seconds=SECONDS_TO_JOIN))
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    return distributed.PrefixStore(f"paizhuo/{attempt}", store)


def _address() -> tuple[str, int]:
    try:
        return os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
    except KeyError as missing:
        raise InputError(
            f"WORLD_SIZE is set but {missing.args[0]} is not: start several ranks with torchrun"
        ) from None
