"""A training run's settings, and the TOML files that hold them."""

import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..agents.choices import describer
from ..agents.guide import GuideShape, SearchSettings
from ..agents.network import Shape
from ..envs import InputError, get_game
from ..envs.errors import unknown

Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Schedule(Section):
    """A value that moves geometrically from `start` to `end`, and then stays."""

    start: Positive
    end: Positive

    def at(self, fraction: float) -> float:
        return self.start * (self.end / self.start) ** min(fraction, 1)


class PPO(Section):
    epochs: int = Field(default=1, ge=1)
    keep: float = Field(default=1.0, gt=0, le=1)
    minibatches: int | None = Field(default=None, ge=1, le=4096)
    clip: Positive = 0.2
    gae_lambda: float = Field(default=0.9, ge=0, le=1)
    gae_lambda_of: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}
    entropy: Schedule = Schedule(start=0.05, end=0.01)
    kl: Weight = 0.0
    magnet: Weight = 0.0
    magnet_updates: int = Field(default=20, ge=1)
    explore: dict[str, Weight] = {}
    avoid: dict[str, Weight] = {}
    value_weight: Weight = 0.5
    critic_reads_policy: bool = True
    critic_width: int = Field(default=128, ge=8, le=4096)


class DMC(Section):
    epsilon: Schedule = Schedule(start=0.1, end=0.02)

    @model_validator(mode="after")
    def _is_chance(self) -> Self:
        if max(self.epsilon.start, self.epsilon.end) > 1:
            raise InputError("dmc.epsilon is a chance, so it is at most 1")
        return self


class SB3(Section):
    epochs: int = Field(default=2, ge=1)
    minibatch: int = Field(default=1024, ge=2)
    gae_lambda: float = Field(default=0.95, ge=0, le=1)
    entropy: Schedule = Schedule(start=0.02, end=0.01)
    pool: int = Field(default=8, ge=1, le=256)
    snapshot_updates: int = Field(default=3, ge=1)


class Evaluation(Section):
    seconds: Positive = 60.0
    deals: int = Field(default=1000, ge=2)
    opponents: list[str] = ["random", "heuristic"]
    exploitability: bool = False


class Config(Section):
    """`docs/training.md` explains each key."""

    game: str
    rules: str | dict[str, Any] = {}
    algorithm: Literal["ppo", "dmc", "sb3", "guide"] = "ppo"
    start_from: str | None = None
    opponent: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**63)
    minutes: Positive = 20.0
    updates: int | None = Field(default=None, ge=1)
    device: str = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    threads: int = Field(default=0, ge=0, le=256)
    games: int = Field(default=1024, ge=1, le=65536)
    steps: int = Field(default=16, ge=1, le=4096)
    optimiser: Literal["adam", "soap"] = "adam"
    learning_rate: Schedule = Schedule(start=2e-3, end=3e-4)
    anneal_decisions: int = Field(default=15_000_000, ge=1, strict=False)  # so that 2e7 will do
    averaging: float = Field(default=0.1, gt=0, le=1)
    max_grad_norm: Positive = 1.0
    checkpoint_seconds: Positive = 30.0
    network: Shape = Shape()
    ppo: PPO = PPO()
    dmc: DMC = DMC()
    sb3: SB3 = SB3()
    search: SearchSettings = SearchSettings()
    evaluation: Evaluation = Evaluation()

    @model_validator(mode="after")
    def _fits_game(self) -> Self:
        game = get_game(self.game)
        self.rules = game.rulebook.resolve(self.rules)
        if self.algorithm == "sb3":
            self.network = self.network.model_copy(update={"kind": "plain"})
            if self.optimiser != "adam" or self.opponent is not None:
                raise InputError('MaskablePPO needs optimiser = "adam", and takes no opponent')
        self.network = self.network.model_copy(update={"guide": self._guide()})
        for key in ("explore", "gae_lambda_of"):
            for phase in getattr(self.ppo, key):
                if phase not in game.phases:
                    raise InputError(unknown(f"ppo.{key} decision", phase, game.phases))
        features = [field.name for field in describer(game).layout.fields]
        for feature in self.ppo.avoid:
            if self.network.kind not in ("options", "summary"):
                raise InputError(
                    f"ppo.avoid needs features, which a {self.network.kind} network lacks"
                )
            if feature not in features:
                raise InputError(unknown("ppo.avoid feature", feature, features))
        return self

    def _guide(self) -> GuideShape | None:
        if self.algorithm != "guide":
            return None
        if self.start_from is None or self.network.kind == "table":
            raise InputError('algorithm = "guide" needs start_from, a trained network to guide')
        critic = self.ppo.model_dump(include={"critic_width", "critic_reads_policy"})
        return GuideShape(**self.search.model_dump(), **critic)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))


def shipped_configs() -> dict[str, Any]:
    files = resources.files("paizhuo.configs").iterdir()
    return {file.name.removesuffix(".toml"): file for file in files if file.name.endswith(".toml")}


def load_config(source: str | Path, overrides: Iterable[str] = ()) -> Config:
    """A shipped config by name, or a TOML file, with overrides such as `ppo.clip=0.1`."""
    shipped = shipped_configs()
    if str(source) not in shipped and not Path(source).is_file():
        raise InputError(f"{unknown('config', str(source), sorted(shipped))}; nor is it a file")
    file = shipped.get(str(source), Path(source))
    try:
        settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{source} is not UTF-8 text; save it as UTF-8") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"cannot read {source} as TOML: {error}") from error
    for override in overrides:
        settings = _merged(settings, parse_setting(override))
    return validated(_merged(_defaults(), settings))


def parse_setting(text: str) -> dict[str, Any]:
    """`a.b=1` as `{"a": {"b": 1}}`. A value that is not TOML is taken as text."""
    key, equals, written = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"a setting is written key=value, not {text!r}")
    value: Any
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except tomllib.TOMLDecodeError:
        value = written
    for name in reversed(key.split(".")):
        value = {name: value}
    return value


def _defaults() -> dict[str, Any]:
    """So that a file may give half of a schedule."""
    return Config.model_construct().model_dump(exclude={"game"})


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        old = merged.get(key)
        if key == "rules" and isinstance(value, dict):
            # Options change the rules as they stand; a preset starts again from that preset.
            old = {} if "preset" in value else {"preset": old} if isinstance(old, str) else old
        merged[key] = (
            _merged(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
        )
    return merged


def validated(settings: dict[str, Any]) -> Config:
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        # A misspelt key is also a missing one; its suggestion is the more useful message.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        raise InputError(unknown("config key", key, ["game", *flattened(_defaults())]))
    if fault["type"] == "value_error":
        raise InputError(fault["msg"].removeprefix("Value error, "))
    if fault["type"] == "missing":
        raise InputError(f"the config has no {key!r}")
    if fault["type"] == "model_type":
        raise InputError(f"config key {key} is a table: set its keys, not {fault['input']!r}")
    raise InputError(f"config key {key}: {fault['msg'].lower()}, not {fault['input']!r}")


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat = {}
    for key, value in settings.items():
        is_table = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat
