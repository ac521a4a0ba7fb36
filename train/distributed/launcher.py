"""Starts the other ranks of a run on this machine. The caller is rank 0, and outlives them all."""

import contextlib
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import cloudpickle
import psutil
import torch
import torch.multiprocessing

from ...envs.system.files import write_whole
from ...envs.system.processes import end_with
from .boards import Boards
from .ranks import FailedToStart, LostRank, Ranks, in_group

SECONDS_TO_EXPLAIN = 10
"""How long rank 0 waits to learn why another has stopped answering."""


@contextlib.contextmanager
def launched(count: int, job: bytes) -> Iterator[Ranks]:
    """Rank 0 of `count`. Each of the others unpickles `job`, and calls it with its own `Ranks`.

    What one of them raises is raised here; at the start, as the cause of a `FailedToStart`.
    """
    # Only this user can read or write the folder, so the pickles in it can be trusted.
    with tempfile.TemporaryDirectory(prefix="paizhuo-", ignore_cleanup_errors=True) as name:
        (folder := Path(name)).joinpath("job").write_bytes(job)
        children, pipes = _started(count, folder)
        try:
            while len([*folder.glob("ready-*")]) < len(children):
                if not all(child.is_alive() for child in children):
                    raise FailedToStart("a process of the run failed to start")
                time.sleep(0.02)
            with _joined(0, count, folder, pipes) as ranks:
                yield ranks
        except FailedToStart as failure:
            raise failure from _cause(folder, children) or ConnectionError(failure)
        except LostRank as lost:
            raise _cause(folder, children) or lost from None
        finally:
            for child in children:
                if child.is_alive():
                    psutil.Process(child.pid).kill()
                child.join()
            for pipe in pipes:
                pipe.close()


def _started(count: int, folder: Path) -> tuple[Sequence[BaseProcess], Sequence[Connection]]:
    """By loky's start method: Python's own would run the user's script again, or fork threads."""
    ours, theirs = zip(*(multiprocessing.Pipe() for _ in range(count - 1)), strict=True)
    with contextlib.ExitStack() as stack:
        for pipe in theirs:
            stack.enter_context(pipe)
        if threading.current_thread() is threading.main_thread():
            # They inherit this, so that a Ctrl-C while they load is for rank 0 alone.
            before = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, before)
        context: Any = torch.multiprocessing.start_processes(  # pyright: ignore
            _serve, (theirs, folder, os.getpid()), count - 1, join=False, start_method="loky"
        )
    return context.processes, ours


@contextlib.contextmanager
def _joined(rank: int, count: int, folder: Path, pipes: Sequence[Connection]) -> Iterator[Ranks]:
    """They meet through a file and talk on the loopback interface, so no network can reach them."""
    interfaces, key = psutil.net_if_addrs(), "GLOO_SOCKET_IFNAME"
    loopback = next(i for i in interfaces if any(a.address == "127.0.0.1" for a in interfaces[i]))
    store = torch.distributed.FileStore(str(folder / "store"), count)  # pyright: ignore
    before, os.environ[key] = os.environ.get(key), loopback
    ranks = Ranks(torch.device("cpu"), rank, count, True, Boards(folder, rank, count, pipes))
    try:
        with in_group(ranks, store):
            yield ranks
    finally:
        del os.environ[key]
        os.environ.update({key: before} if before else {})


def _serve(index: int, pipes: Sequence[Connection], folder: Path, parent: int) -> None:
    """The whole life of a rank other than 0."""
    end_with(parent, lambda: shutil.rmtree(folder, ignore_errors=True))
    tempfile.tempdir, rank = str(folder), index + 1
    for pipe in {*pipes} - {pipes[index]}:  # or they would stay open when their own rank has gone
        pipe.close()
    sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115 (rank 0 warns alike)
    try:
        job = pickle.loads((folder / "job").read_bytes())
        (folder / f"ready-{rank}").touch()
        with _joined(rank, len(pipes) + 1, folder, [pipes[index]]) as ranks:
            job(ranks)
    except LostRank:
        time.sleep(2)  # if that was the parent, `end_with` now tidies up
    except BaseException as error:
        write_whole(folder / f"{rank}.error", _pickled(error, rank))
    sys.stdout.flush()
    os._exit(0)  # at once, since the others wait until its sockets close


def _pickled(error: BaseException, rank: int) -> bytes:
    note = f"In the run's process {rank}:\n{''.join(traceback.format_exception(error))}"
    error.add_note(note)
    with contextlib.suppress(Exception):  # not every exception can be made again
        pickle.loads(data := cloudpickle.dumps(error))
        return data
    return pickle.dumps(RuntimeError(note))


def _cause(folder: Path, children: Sequence[BaseProcess]) -> BaseException | None:
    """What a child raised, or else how it was ended."""
    deadline = time.monotonic() + SECONDS_TO_EXPLAIN
    while time.monotonic() < deadline:
        for path in sorted(folder.glob("*.error")):
            return pickle.loads(path.read_bytes())
        for rank, child in enumerate(children, 1):
            if code := child.exitcode:
                how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
                return ConnectionError(
                    f"the run's process {rank} {how}. --resume goes on from the last checkpoint; "
                    "if memory ran out, set fewer processes"
                )
        time.sleep(0.02)
    return None
