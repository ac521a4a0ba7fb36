"""A training run's settings."""

from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..agents.choices import describer
from ..agents.guide import GuideShape, SearchSettings
from ..agents.loading import names_code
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
    best: str | None = None
    """The frozen agent that `best` means in this run, such as "best-0.3"."""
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

    def functions(self) -> list[str]:
        """The `module:function` agents that it names, which training imports and calls."""
        return [*filter(names_code, [self.opponent or "", *self.evaluation.opponents])]

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))
