"""A run's folder: choosing it, and claiming it for one process and one config."""

import contextlib
import errno
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...agents.weights.run_folder import CHECKPOINT, SNAPSHOTS, STAGES, WEIGHTS, RunFiles
from ...envs import InputError
from ...envs.system.files import PARTIAL, check_writable, contents, remove_probes, write_whole
from ...envs.system.locks import locked
from ..config.load import load_config
from ..config.schema import Config
from ..distributed.ranks import is_writer
from .resume import Change, check_checkpoint, forbidden_change, with_kept_settings

RUNS = Path("runs")
LOCK_FILE = ".lock"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class RunFolder(RunFiles):
    """The folder of a run, whether or not it exists yet.

    `config`, `weights`, `checkpoint` and `metrics` are the paths of its files, and `saved_config()`
    gives the `Config` to resume it with.

    >>> RunFolder("runs/mine").weights.as_posix()
    'runs/mine/weights.safetensors'
    """

    @classmethod
    @contextlib.contextmanager
    def chosen(
        cls, name: str, out: Path | None = None, resume: bool = False
    ) -> Iterator["RunFolder"]:
        """`out` if it is given; otherwise the name's latest run to resume, or a fresh one."""
        if out is not None:
            yield cls(out)
        elif resume or not is_writer():  # only the writer uses a new run's folder
            yield cls._latest(name)
        else:
            had_runs, folder = RUNS.exists(), cls._fresh(name)
            try:
                yield folder
            finally:
                with contextlib.suppress(OSError):  # they go only if the run never began
                    folder.path.rmdir()
                    if not had_runs:
                        RUNS.rmdir()

    @classmethod
    def _fresh(cls, name: str) -> "RunFolder":
        """Make `runs/NAME`, or `runs/NAME-2` and so on. Runs started together each get one."""
        RUNS.mkdir(exist_ok=True)
        number = max(cls._numbers_used(name), default=0)
        while True:
            number += 1
            path = RUNS / (f"{name}-{number}" if number > 1 else name)
            with contextlib.suppress(FileExistsError):
                path.mkdir()
                return cls(path)

    @classmethod
    def _latest(cls, name: str) -> "RunFolder":
        folders = (cls(RUNS / each) for _, each in sorted(cls._numbers_used(name).items()))
        begun = [folder for folder in folders if folder.config.exists()]
        return begun[-1] if begun else cls(RUNS / name)

    @staticmethod
    def _numbers_used(name: str) -> dict[int, str]:
        found = (
            re.fullmatch(rf"{re.escape(name)}(?:-(\d+))?", path.name) for path in RUNS.glob("*")
        )
        return {int(match[1] or 1): match[0] for match in found if match}

    def saved_config(self, overrides: Iterable[str] = ()) -> Config:
        """The run's `config.toml`, with overrides as for `load_config`."""
        if not self.config.is_file():
            raise InputError(f"there is no run to resume in {self.path}")
        return load_config(self.config, overrides)

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Hold the folder's lock, or raise `InputError` if another process does."""
        return locked(self.path / LOCK_FILE, f"another process is training in {self.path}")

    @contextlib.contextmanager
    def claim(self, config: Config, resume: bool) -> Iterator[None]:
        """Hold the folder for this process, once sure that it holds no work or this very run."""
        self.check(config, resume)
        self.path.mkdir(parents=True, exist_ok=True)
        with self.locked(), self._explaining_a_full_disk():
            self.check(config, resume)
            for each in self.stages() if resume else [*self.stages(), self]:
                if not each.has_trained:
                    each._clear()
            for partial in self._partial_files():
                partial.unlink()
            text = config.to_toml()
            if not self.config.exists() or self.config.read_bytes() != text.encode():
                write_whole(self.config, text)
            yield
            remove_probes(self.path)  # not earlier, when other ranks may be making theirs

    def _clear(self) -> None:
        """Remove what a try left that ended before any update was saved."""
        for log in (self.metrics, self.journal, *self.tensorboard.glob("events.*")):
            with contextlib.suppress(PermissionError):  # the next try hides its rows anyway
                log.unlink(missing_ok=True)
        for file in (self.snapshot(0), self.path / WEIGHTS, self.config, self.path / CHECKPOINT):
            file.unlink(missing_ok=True)
        for folder in (self.tensorboard, self.path / SNAPSHOTS):
            with contextlib.suppress(OSError):
                folder.rmdir()

    def _partial_files(self) -> list[Path]:
        """What a kill in the middle of a write left behind."""
        names = (self.config.name, WEIGHTS, CHECKPOINT, self.metrics.name, f"{SNAPSHOTS}/update-")
        return [each for name in names for each in self.path.glob(f"{name}*{PARTIAL}")]

    def copy_weights_up(self) -> None:
        """Copy the latest stage's weights to where any run has them, for other programs."""
        if (latest := self.weights) != self.path / WEIGHTS:
            write_whole(self.path / WEIGHTS, latest.read_bytes())

    def resume_command(self, config: Config) -> str:
        """The command that goes on with this run."""
        flags = "--allow-code --resume" if config.functions() else "--resume"
        return f"paizhuo train {pasteable(self.path)} {flags}"

    @contextlib.contextmanager
    def _explaining_a_full_disk(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            kept = "its last checkpoint is kept, so " * self.checkpoint.exists()
            then = "--resume it" if self.config.exists() else "start it again"
            raise OSError(
                f"cannot write to the run in {self.path} ({error.strerror}): "
                f"{kept}make room and {then}"
            ) from error

    def refusal(self, change: Change) -> InputError:
        """The error for a setting that a resumed run may not change."""
        key, before, now = change
        return InputError(
            f"the run in {self.path} has {key} = {before!r}, and cannot be resumed with {now!r}; "
            f"to go on as it was: {self.resume_command(self.saved_config())}"
        )

    def check(self, config: Config, resume: bool) -> None:
        """Refuse a folder that is neither free nor this very run's."""
        if resume:
            if change := forbidden_change(self.saved_config(), config):
                raise self.refusal(change)
            if config.stages is None and self.checkpoint.exists():
                check_checkpoint(self.checkpoint, config)
        elif self.path.is_file():
            raise InputError(f"{self.path} is a file; a run needs a folder")
        elif self.config.exists() and self.has_trained:
            raise InputError(f"{self.path} holds a run: --resume it, or choose another --out")
        elif not self._is_free():
            raise InputError(f"{self.path} is not empty; choose another --out")
        self._check_writable()

    def _is_free(self) -> bool:
        """Empty, but for what a try left that trained nothing."""
        names = {path.name for path in contents(self.path)}
        own = {self.config.name, self.metrics.name, self.journal.name, self.tensorboard.name}
        own |= {LOCK_FILE, WEIGHTS, CHECKPOINT, SNAPSHOTS, STAGES}
        was_tried = bool(names & {LOCK_FILE, CHECKPOINT, STAGES})  # or the config is the user's
        return not names or (was_tried and names <= own and not self.has_trained)

    def _check_writable(self) -> None:
        """Try a folder that exists: runs that start together may be making the others."""
        paths = (self.path, *self.path.absolute().parents)
        try:
            check_writable(next(each for each in paths if each.exists()))
        except InputError as error:
            raise InputError(f"there can be no run in {self.path}: {error}") from error


def resumed(config: Config, folder: RunFolder) -> Config:
    """The config to resume by. Only rank 0 keeps the saved hardware, which was its own."""
    return with_kept_settings(config, folder.saved_config(), folder, is_writer())


def pasteable(path: Path) -> str:
    """As one word of a command, in a POSIX shell, in PowerShell and in cmd.exe alike."""
    text = path.as_posix()
    text = f"./{text}" if text.startswith("-") else text
    if re.fullmatch(r"[\w./:-]+", text):
        return text
    # Single quotes mean nothing to cmd.exe, but a POSIX shell expands these inside double ones.
    needs_single_quotes = os.name == "posix" and re.search(r'[$`"\\!]', text)
    return shlex.quote(text) if needs_single_quotes else f'"{text}"'
