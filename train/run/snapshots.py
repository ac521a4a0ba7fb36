"""A run's earlier agents: which of them are kept, as files and as opponents."""

import contextlib

import numpy as np

from ...agents.neural.agent import NetworkAgent
from ...agents.weights import files
from ...agents.weights.pair import Pair
from ...agents.weights.run_folder import RunFiles
from ...envs import InputError
from ...envs.system.files import write_whole
from ..algorithms import Algorithm
from ..rollouts.snapshot_pool import SnapshotPool


def kept(updates: int, most: int) -> range:
    """Evenly spaced updates from 0. When they grow too many, every second one is dropped."""
    if most == 0:
        return range(0)
    return range(0, updates + 1, 2 ** (updates // most).bit_length())


class SnapshotFiles:
    """Snapshots wait in memory for a checkpoint, so the folder has none that a kill would undo."""

    def __init__(self, most: int) -> None:
        self._most, self._last = most, -1
        self.most_ever = most
        """Files are pruned by this, so that a run resumed with a lower `keep` loses none."""
        self._unwritten: dict[int, bytes] = {}

    def take(self, updates: int, agent: NetworkAgent | Pair) -> None:
        wanted = kept(updates, self._most)
        if updates in wanted and updates != self._last:
            self._unwritten = {at: each for at, each in self._unwritten.items() if at in wanted}
            self._unwritten[updates], self._last = files.serialise(agent), updates

    def write(self, run: RunFiles) -> None:
        """Call this before writing the checkpoint, so that it never lacks a snapshot."""
        for updates in list(self._unwritten):
            path = run.snapshot(updates)
            path.parent.mkdir(exist_ok=True)
            with contextlib.suppress(PermissionError):  # a reader holds one of a lost update
                write_whole(path, self._unwritten[updates])
                del self._unwritten[updates]

    def prune(self, run: RunFiles, updates: int) -> None:
        """Call this after writing the checkpoint, since the last one may need what is deleted."""
        wanted = kept(updates, self.most_ever) if self._most else range(updates + 1)
        for at, path in run.snapshots().items():
            if at not in wanted:
                with contextlib.suppress(OSError):  # one that a reader holds goes another time
                    path.unlink()


class PastOpponents:
    """Seats the snapshots in their share of the games."""

    def __init__(self, most: int, algorithm: Algorithm) -> None:
        play = algorithm.play
        if play.batch is not algorithm.batch:
            name = type(algorithm).__name__
            raise InputError(f"{name} has games of its own, so it takes no snapshots.share")
        self.pool = SnapshotPool("snapshots", algorithm.averaged, lambda at: kept(at, most))
        self._play, self._mixed = play, algorithm.mixed
        self._network = algorithm.frozen_copy(algorithm.averaged)

    def seat_one(self, random: np.random.Generator) -> None:
        """Draw the opponent for a whole update. Several would each get too few games a pass."""
        members = self.pool.members
        self._network.load_tensors(members[random.choice(len(members))])
        seed = int(random.integers(2**32))
        snapshot = NetworkAgent("a snapshot", self._network, None, self._mixed, seed)
        self._play.frozen["opponent"] = snapshot
