"""Everything that changes as a run trains, and how it is saved and restored."""

import contextlib
import functools
import json
import math
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from ...agents.migrations.runs import checkpoint_notes
from ...agents.neural.agent import NetworkAgent
from ...agents.neural.torch_threads import torch_threads
from ...agents.weights import files
from ...agents.weights.pair import Pair, name_to_store
from ...agents.weights.run_folder import Clock
from ...envs import InputError, get_game
from ...envs.core.engine import Engine
from ...envs.kernels.row import joined_rows, take_rows
from ...envs.system.files import write_whole
from ..algorithms import UpdateStatistics
from ..config.schema import Config
from ..distributed.hardware import matrix_precision, own_share, threads_for
from ..distributed.ranks import DEALS_PER_RANK, Ranks
from . import warm_start
from .folder import RunFolder
from .snapshots import PastOpponents, SnapshotFiles

MOST_DEALS_IN_STATISTICS = 4096
"""Of one update. More would keep a GPU waiting."""
PATIENCE = 60
"""Seconds that the last save waits for a reader to let go of the checkpoint."""


class RunState:
    """An algorithm, with the run's clock and snapshots.

    What an update does depends on the config and the updates before it, and never on the time.
    """

    def __init__(self, config: Config, ranks: Ranks, checkpoint: Path | None = None) -> None:
        """Given a `checkpoint`, it is made ready to `restore` that."""
        config = warm_start.completed(config) if checkpoint is None else config
        self.config, self.ranks, self.game = config, ranks, get_game(config.game)
        own = own_share(config, ranks)
        self._threads = threads_for(own)
        # The same seed gives every rank the same first weights.
        with _torch_seeded(config.seed, ranks.device), torch_threads(self._threads):
            self.algorithm = warm_start.new_algorithm(own, ranks, checkpoint)
        self._others = config.others and name_to_store(config.others)
        self.updates, self.decisions, self.seconds = 0, 0, 0.0
        keep, share = config.snapshots.keep, config.snapshots.share
        self._snapshots = SnapshotFiles(keep if ranks.writes else 0)
        self._past = PastOpponents(keep, self.algorithm) if share else None
        self.sources: dict[str, str] = {}
        """The digests of all that the run has read by name."""

    @property
    def clock(self) -> Clock:
        return Clock(self.updates, self.decisions, self.seconds)

    @functools.cached_property
    def columns(self) -> list[str]:
        """The names of an update's figures. A game's statistics may depend on the rules."""
        name, rule_sets = self.game.name, self.config.rule_sets
        blanks = [Engine(name, rules).blank for rules in rule_sets]
        statistics = [f"play/{each}" for each in self.game.statistics(joined_rows(blanks))]
        return [*(f"learn/{name}" for name in self.algorithm.losses), *statistics]

    def agent(self) -> NetworkAgent | Pair:
        """What the run would load as now."""
        network, mixed = self.algorithm.averaged, self.algorithm.mixed
        own = NetworkAgent("the run", network, network.rule_sets, mixed, seed=0)
        if self.config.phases is None:
            return own
        return Pair(own, self.config.phases, self.algorithm.play.frozen["others"], self._others)

    def update(self) -> dict[str, float]:
        """Make one update, and give its figures for the logs, which are of all ranks' games."""
        random = np.random.default_rng([self.config.seed, self.updates, self.ranks.rank])
        fraction = self.decisions / self.config.anneal_decisions
        for_torch = int(random.spawn(1)[0].integers(2**63))  # for dropout and the like
        self._take_snapshot()
        if self._past is not None:
            self._past.seat_one(random)
        with (
            torch_threads(self._threads),
            matrix_precision(self.config.precision, self.ranks.device),
            _torch_seeded(for_torch, self.ranks.device),
        ):
            done = self._checked(self.algorithm.update(fraction, random))
            self.algorithm.finish_update(self.updates + 1)
        self.updates += 1
        samples, columns = self._samples(done), self.columns
        own = [samples.get(name, np.zeros(0)) for name in columns]
        sums = [*(each.sum(dtype=float) for each in own), *(each.size for each in own)]
        decisions, *totals = self.ranks.totals([done.decisions, *sums])
        self.decisions += int(decisions)
        figures = zip(columns, totals[: len(own)], totals[len(own) :], strict=True)
        return {name: total / count for name, total, count in figures if count}

    def _samples(self, done: UpdateStatistics) -> dict[str, np.ndarray]:
        finals = joined_rows([np.zeros(0, self.game.row), *_a_sample_of(done.finals)])
        samples = {f"play/{name}": each for name, each in self.game.statistics(finals).items()}
        for name in self.algorithm.losses:
            values = [float(each[name]) for each in done.losses if name in each]
            samples[f"learn/{name}"] = np.array(values)
        return samples

    def _take_snapshot(self) -> None:
        self._snapshots.take(self.updates, self.agent())
        if self._past is not None:
            self._past.pool.take(self.updates)

    def _checked(self, done: object) -> UpdateStatistics:
        name = type(self.algorithm).__name__
        if not isinstance(done, UpdateStatistics):
            raise InputError(f"{name}.update must return UpdateStatistics(decisions, losses)")
        if strange := {key for each in done.losses for key in each} - {*self.algorithm.losses}:
            raise InputError(f"to log {', '.join(sorted(strange))}, name it in {name}.losses")
        return done

    def save(self, folder: RunFolder, is_last: bool = False) -> None:
        """Write the snapshots, the checkpoint and the weights. Every rank must call this.

        Windows cannot replace a file that a reader holds, so that is left for the next save.
        """
        self.algorithm.optimiser.gather()
        self.algorithm.check_health()
        games = {
            f"games.{name}": self.ranks.gathered(torch.from_numpy(array))
            for name, array in self.algorithm.batch.position().items()
        }
        if not self.ranks.writes:
            return
        clock = {
            "updates": torch.tensor(self.updates),
            "decisions": torch.tensor(self.decisions),
            "seconds": torch.tensor(self.seconds, dtype=torch.float64),
        }
        self._take_snapshot()
        state = clock | games | self.algorithm.state()
        if self._past is not None:
            state |= self._past.pool.state()
        self._snapshots.write(folder)
        notes = {
            "config": self.config.to_toml(),
            "sources": json.dumps(self.sources),
            "snapshots": str(self._snapshots.most_ever),
        }
        checkpoint = files.serialise(self.agent(), state, notes)
        try:
            _write_patiently(folder.checkpoint, checkpoint, PATIENCE * is_last)
        except PermissionError:
            if is_last:
                raise
        else:
            self._save_weights(folder, is_last)
            self._snapshots.prune(folder, self.updates)

    def _save_weights(self, folder: RunFolder, is_last: bool) -> None:
        notes = {"updates": str(self.updates)}
        try:
            write_whole(folder.weights, files.serialise(self.agent(), notes=notes))
            folder.whole().copy_weights_up()
        except PermissionError as error:
            if is_last:
                warnings.warn(
                    f"{error.filename} could not be replaced ({error.strerror}). The checkpoint "
                    "has the latest weights, and --resume writes them there",
                    stacklevel=2,
                )

    def restore(self, folder: RunFolder) -> None:
        """Go back to the folder's checkpoint, unless the run was killed before its first."""
        if folder.checkpoint.exists():
            try:
                self._restore(*files.read(folder.checkpoint, self.game)[1:])
            except (KeyError, RuntimeError, TypeError, InputError) as error:
                raise InputError(
                    f"{folder.checkpoint} is not a checkpoint of this run's config.toml"
                ) from error
            most = int(checkpoint_notes(folder)["snapshots"])
            self._snapshots.most_ever = max(self._snapshots.most_ever, most)
        elif folder.weights.exists():
            raise InputError(f"{folder.path} has lost its {folder.checkpoint.name}")

    def _restore(self, averaged: dict[str, torch.Tensor], state: dict[str, torch.Tensor]) -> None:
        self._restore_games(files.under("games.", state))
        self.algorithm.averaged.load_tensors(averaged)
        self.algorithm.restore(state)
        if self._past is not None:
            self._past.pool.restore(state, int(state["updates"]))
        self.updates, self.decisions = int(state["updates"]), int(state["decisions"])
        self.seconds = float(state["seconds"])

    def _restore_games(self, saved: dict[str, torch.Tensor]) -> None:
        """If the ranks shared them otherwise, all begin deals that the run has not played."""
        batch = self.algorithm.batch
        if saved["numbers"].shape == (self.ranks.count, *self.ranks.largest([batch.size])):
            own = {name: each[self.ranks.rank, : batch.size] for name, each in saved.items()}
            batch.restore(**{name: each.numpy() for name, each in own.items()})
        else:
            played = int((saved["numbers"] % DEALS_PER_RANK).max())
            fresh = batch.position()
            fresh["numbers"] += (played // batch.size + 1) * batch.size
            batch.restore(fresh["numbers"], 0 * fresh["steps"], fresh["actions"][:, :0])


def _write_patiently(path: Path, content: bytes, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(PermissionError):
            return write_whole(path, content)
        time.sleep(1)
    return write_whole(path, content)


def _a_sample_of(finals: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
    every = math.ceil(sum(map(len, finals)) / MOST_DEALS_IN_STATISTICS)
    if every <= 1:
        return finals
    return [take_rows(each, np.arange(0, len(each), every)) for each in finals]


@contextlib.contextmanager
def _torch_seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Layers draw from torch's global generators. The caller's states are put back."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(devices=gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield
