"""Where a run keeps its files. A run in stages reads as an ordinary one."""

import re
from pathlib import Path
from typing import Any, Self

import safetensors

from ..envs import InputError
from ..envs.files import parse_toml, read_text

LARGEST_CONFIG = 2**20
WEIGHTS, CHECKPOINT = "weights.safetensors", "checkpoint.safetensors"
SNAPSHOTS, STAGES = "snapshots", "stages"
_SNAPSHOT = re.compile(r"update-(0|[1-9][0-9]*)\.safetensors")


class RunFiles:
    """The weights and checkpoint of a run in stages are those of its latest stage."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / "config.toml"
        self.metrics = self.path / "metrics.csv"
        self.tensorboard = self.path / "tensorboard"

    @property
    def weights(self) -> Path:
        return self.parts()[-1].path / WEIGHTS

    @property
    def checkpoint(self) -> Path:
        return self.parts()[-1].path / CHECKPOINT

    @property
    def has_trained(self) -> bool:
        return self.checkpoint.exists() or self.weights.exists()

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
        return type(self)(self.path / STAGES / name)

    def stages(self) -> list[Self]:
        """Those that have begun, in order."""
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
        return self.path / SNAPSHOTS / f"update-{updates}.safetensors"

    def snapshots(self) -> dict[int, Path]:
        """By their number of updates, counted through all stages, and earliest first."""
        found, earlier, parts = {}, 0, self.parts()
        for part in parts:
            for path in (part.path / SNAPSHOTS).glob("*"):
                if match := _SNAPSHOT.fullmatch(path.name):
                    found[earlier + int(match[1])] = path
            earlier += 0 if part is parts[-1] else part.updates() or 0
        return dict(sorted(found.items()))

    def updates(self) -> int | None:
        """Those that made its weights, through all stages. Before 0.4.0 weights did not say."""
        counts = [metadata_of(part.weights).get("updates", "") for part in self.parts()]
        return sum(map(int, counts)) if all(map(str.isdecimal, counts)) else None


def metadata_of(path: Path) -> dict[str, str]:
    try:
        with safetensors.safe_open(path, "np") as file:
            return file.metadata() or {}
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
