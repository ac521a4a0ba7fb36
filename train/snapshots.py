"""A run's earlier agents: which of them are kept, as files and as opponents."""

from collections.abc import Mapping

import numpy as np
from torch import Tensor

from ..agents import weights
from ..agents.network_agent import NetworkAgent
from ..agents.run_folder import RunFiles
from ..envs import InputError
from ..envs.files import write_whole
from .algorithms import Algorithm
from .collection import AgainstOpponent


def kept(updates: int, most: int) -> range:
    """Evenly spaced updates from 0. When they grow too many, every second one is dropped."""
    if most == 0:
        return range(0)
    return range(0, updates + 1, 2 ** (updates // most).bit_length())


class SnapshotFiles:
    """Snapshots wait in memory for a checkpoint, so the folder has none that a kill would undo."""

    def __init__(self, most: int) -> None:
        self._most, self._last = most, -1
        self._unwritten: dict[int, bytes] = {}

    def take(self, updates: int, agent: NetworkAgent) -> None:
        wanted = kept(updates, self._most)
        if updates in wanted and updates != self._last:
            self._unwritten = {at: each for at, each in self._unwritten.items() if at in wanted}
            self._unwritten[updates], self._last = weights.serialise(agent), updates

    def write(self, run: RunFiles) -> None:
        """Before the checkpoint, which then never lacks one."""
        for updates in list(self._unwritten):
            path = run.snapshot(updates)
            path.parent.mkdir(exist_ok=True)
            write_whole(path, self._unwritten.pop(updates))

    def thin(self, run: RunFiles, updates: int) -> None:
        """After the checkpoint, since the one before it may have needed what goes."""
        wanted = kept(updates, self._most) if self._most else range(updates + 1)
        for at, path in run.snapshots().items():
            if at not in wanted:
                path.unlink(missing_ok=True)


class Pool:
    """The snapshots as opponents. A checkpoint holds them, so resuming needs no other file."""

    def __init__(self, most: int, algorithm: Algorithm) -> None:
        play = algorithm.play
        if not isinstance(play, AgainstOpponent) or play.batch is not algorithm.batch:
            name = type(algorithm).__name__
            raise InputError(f"{name} has games of its own, so it takes no snapshots.share")
        self._most, self._algorithm, self._play = most, algorithm, play
        self._network = algorithm.frozen_copy(algorithm.averaged)
        self._members: dict[int, dict[str, Tensor]] = {}

    def take(self, updates: int) -> None:
        wanted = kept(updates, self._most)
        self._members = {at: each for at, each in self._members.items() if at in wanted}
        if updates in wanted:
            now = self._algorithm.averaged.tensors()
            self._members[updates] = {name: each.to("cpu", copy=True) for name, each in now.items()}

    def seat_one(self, random: np.random.Generator) -> None:
        """One for the whole update, since many would each be asked about only a few games."""
        self._network.load_tensors(self._members[int(random.choice(sorted(self._members)))])
        mixed, seed = self._algorithm.mixed, int(random.integers(2**32))
        self._play.opponent = NetworkAgent("a snapshot", self._network, None, mixed, seed)

    def state(self) -> dict[str, Tensor]:
        return {
            f"snapshots.{at}.{name}": tensor
            for at, member in self._members.items()
            for name, tensor in member.items()
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        stored = weights.under("snapshots.", state)
        updates = {int(name.partition(".")[0]) for name in stored}
        self._members = {at: weights.under(f"{at}.", stored) for at in updates}
