"""Where a run keeps its files. A run in stages reads as an ordinary one."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import safetensors

from ...envs import InputError
from ...envs.system.files import parse_toml, read_text

LARGEST_CONFIG = 2**20
WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"
SNAPSHOTS, STAGES = "snapshots", "stages"
_SNAPSHOT = re.compile(r"update-(0|[1-9][0-9]*)\.safetensors")


class Clock(NamedTuple):
    """How far a run has trained."""

    updates: int
    decisions: int
    seconds: float


class RunFiles:
    """The paths in a run's folder, and what can be read from them without torch.

    The weights and the checkpoint of a run in stages are those of its latest stage.
    """

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.toml"
        self.metrics = self.path / "metrics.csv"
        self.journal = self.path / "metrics.jsonl"
        self.tensorboard = self.path / "tensorboard"

    @property
    def weights(self) -> Path:
        """The file that an agent is loaded from."""
        return self.parts()[-1].path / WEIGHTS

    @property
    def checkpoint(self) -> Path:
        """The file that the run resumes from."""
        return self.parts()[-1].path / CHECKPOINT

    @property
    def has_trained(self) -> bool:
        """Whether it holds the work of any update. If it cannot be read, it is taken to."""
        if any(type(self)(each).has_trained for each in self.path.glob(f"{STAGES}/*")):
            return True
        try:
            # Without a checkpoint, logs are of a run whose large files have been removed.
            has_work = (
                self.clock().updates > 0 if self.checkpoint.exists() else self.metrics.exists()
            )
            return (
                has_work or any(self.snapshots()) or (self.weights.exists() and self.updates() != 0)
            )
        except InputError:
            return True

    def settings(self) -> dict[str, Any]:
        """Its config as it is written, and nothing if it has none."""
        if not self.config.is_file():
            return {}
        text = read_text(self.config, LARGEST_CONFIG)
        try:
            return parse_toml(text)
        except ValueError as error:
            raise InputError(f"cannot read {self.config}: {error}") from error

    def stage(self, name: str) -> Self:
        """The folder of the stage with this name."""
        return type(self)(self.path / STAGES / name)

    def stages(self) -> list[Self]:
        """The stages that have begun, in order."""
        names = self.settings().get("stages") if (self.path / STAGES).is_dir() else None
        stages = map(self.stage, names if isinstance(names, dict) else ())
        return [stage for stage in stages if stage.config.exists()]

    def parts(self) -> list[Self]:
        """The folders that it has trained in, in order: its stages, or else its own."""
        return [stage for stage in self.stages() if stage.weights.exists()] or [self]

    def whole(self) -> Self:
        """The run that this one is a stage of, or else this one."""
        path = self.path.resolve()
        outer = type(self)(path.parent.parent)
        is_stage = path.parent.name == STAGES and path.name in outer.settings().get("stages", ())
        return outer if is_stage else self

    def snapshot(self, updates: int) -> Path:
        """The file for this folder's weights after that many updates."""
        return self.path / SNAPSHOTS / f"update-{updates}.safetensors"

    def snapshots(self) -> dict[int, Path]:
        """Its snapshots, earliest first, by their updates counted through all stages."""
        found, earlier, parts = {}, 0, self.parts()
        for part in parts:
            for path in (part.path / SNAPSHOTS).glob("*"):
                if match := _SNAPSHOT.fullmatch(path.name):
                    found[earlier + int(match[1])] = path
            if part is not parts[-1]:
                earlier += part.updates() or 0
        return dict(sorted(found.items()))

    def updates(self) -> int | None:
        """How many updates made its weights, through all stages; None if they do not say."""
        counts = [metadata_of(part.weights).get("updates", "") for part in self.parts()]
        return sum(map(int, counts)) if all(map(str.isdecimal, counts)) else None

    def clock(self) -> Clock:
        """How far its checkpoint has trained, through all stages."""
        clocks = [_clock(part.checkpoint) for part in self.parts()]
        return Clock(*map(sum, zip(*clocks, strict=True)))


def _clock(checkpoint: Path) -> Clock:
    with _opened(checkpoint) as file:
        return Clock(*(file.get_tensor(f"training.{name}").item() for name in Clock._fields))


def metadata_of(path: Path) -> dict[str, str]:
    with _opened(path) as file:
        return file.metadata() or {}


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safetensors.safe_open(path, "np") as file:
            yield file
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(f"cannot read {path} as safetensors weights: {error}") from error


def weights_file(path: Path) -> Path:
    """The file itself, or a run's weights."""
    if not path.exists():
        raise InputError(f"there is no {path}")
    file = RunFiles(path).weights if path.is_dir() else path
    if not file.exists():
        raise InputError(f"{path} is not a run's folder: it has no {file.name}")
    return file
