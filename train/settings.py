"""The settings that every run has, and the parts that an algorithm's own are made of.

Algorithms, rollouts and the hardware read these. `config/` adds the algorithm's tables to them,
and checks that the whole fits together.
"""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..agents.migrations.configs import VERSION
from ..agents.neural.settings import NetworkSettings
from ..envs import InputError, get_game

Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
EVALUATION_SECONDS = 60.0


class Section(BaseModel):
    """A table of a config. Subclass it, and give each key a type and a default.

    It is a pydantic model that refuses unknown keys and values of the wrong type.

    >>> class Settings(Section):
    ...     entropy: float = 0.01
    >>> Settings(entropy=0.1).entropy
    0.1
    """

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _with_whole_schedules(cls, given: Any) -> Any:
        """So that a config may give half of a schedule."""
        if not isinstance(given, dict):
            return given
        return given | {
            name: field.default.model_dump() | given[name]
            for name, field in cls.model_fields.items()
            if isinstance(field.default, Schedule) and isinstance(given.get(name), dict)
        }

    def agents(self) -> list[str]:
        """The agents that the table names.

        Override it if yours names any, so that a run pins `best` and asks before it runs code.
        """
        return []


class Schedule(Section):
    """A value that moves geometrically from `start` to `end`, and then stays.

    >>> Schedule(start=4.0, end=1.0).at(0.5)
    2.0
    """

    start: Positive
    """The value at the first update."""
    end: Positive
    """The value from `anneal_decisions` on."""

    def at(self, fraction: float) -> float:
        """The value `fraction` of the way through."""
        return self.start * (self.end / self.start) ** min(fraction, 1)


class Machine(Section):
    """What a run found where its settings were open. With it, a stored config repeats the run."""

    device: str | None = None
    processes: int | None = Field(default=None, ge=1, le=256)
    threads: int | None = Field(default=None, ge=1, le=256)
    ranks: int = Field(default=1, ge=1)
    """As `torchrun` started them, each with all the config's `games`."""


class Evaluation(Section):
    """When the agent is measured, and against whom."""

    seconds: Positive | None = EVALUATION_SECONDS
    updates: int | None = Field(default=None, ge=1)
    deals: int = Field(default=1000, ge=2)
    opponents: list[str] = Field(default=["random", "heuristic"])
    exploitability: bool = False

    @model_validator(mode="after")
    def _has_one_schedule(self) -> Self:
        if self.updates and self.seconds not in (None, EVALUATION_SECONDS):
            raise InputError("evaluation goes by seconds or by updates: give only one of them")
        if self.updates or self.seconds is None:  # to assign is to count as having given it
            self.seconds = None if self.updates else EVALUATION_SECONDS
        return self

    def is_due(self, updates: int, seconds_since: float) -> bool:
        if self.updates:
            return updates % self.updates == 0
        return seconds_since >= (self.seconds or EVALUATION_SECONDS)


class Snapshots(Section):
    """How many earlier agents are kept, and the share of games that are against them."""

    keep: int = Field(default=16, ge=0, le=1024)
    share: Share = 0.0


class RunSettings(Section):
    """The keys that every run has. The algorithm's tables, such as `ppo`, are attributes too."""

    model_config = ConfigDict(extra="allow")

    version: Literal[3] = VERSION
    game: str
    rules: Any = Field(default_factory=dict)
    """As for an environment, or a list for a mix. It is resolved to a dict, or a list of dicts."""
    algorithm: str = "ppo"
    """A built-in or registered name, or `module:Class`."""
    start_from: str | None = None
    """`best`, a run or a weights file to begin with."""
    opponent: str | None = None
    """A frozen agent that takes the other side, in place of self-play."""
    partner: str | None = None
    """A frozen agent in the partner's seat."""
    phases: list[str] | None = Field(default=None, min_length=1)
    """The kinds of decision that the network learns and makes; by default all."""
    others: str | None = None
    """A frozen agent that makes the other kinds, in training and once the run is loaded."""
    reward: str | None = None
    """`module:function`. It gets (rewards, before, after), and gives the rewards to learn from."""
    starts: str | None = None
    """A file or a folder of part-played records and positions, at which the games begin."""
    best: str | None = None
    """The frozen agent that `best` means in this run, such as "best-0.3"."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    minutes: Positive = 20.0
    """The budget, which counts only the time spent on updates."""
    updates: int | None = Field(default=None, ge=1)
    """The run ends after these or after `minutes`, whichever comes first."""
    device: str = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    """Of matrix products. "auto" takes bf16 where the device has it."""
    processes: int = Field(default=0, ge=0, le=256)
    """The ranks on this machine, which share the games out. 0 chooses; 1 stays in this process."""
    threads: int = Field(default=0, ge=0, le=256)
    """Of all those processes together. 0 takes every core."""
    games: int = Field(default=1024, ge=1, le=65536)
    steps: int = Field(default=16, ge=1, le=4096)
    """An update makes `steps` decisions in each of `games` games."""
    repeats: int = Field(default=1, ge=1, le=1024)
    """How many of the games play each deal. A return then counts only beyond the others' mean."""
    without_history: Share = 0.0
    """The share of games in which the model is told no history, so that it learns to cope."""
    optimiser: Literal["adam", "soap"] = "adam"
    learning_rate: Schedule = Schedule(start=2e-3, end=3e-4)
    anneal_decisions: int = Field(default=15_000_000, ge=1, strict=False)  # so that 2e7 will do
    """The length of every schedule."""
    averaging: float = Field(default=0.1, gt=0, le=1)
    """The saved weights are a running average. At 0.1 it spans about the last tenth of the run."""
    max_grad_norm: Positive = 1.0
    checkpoint_seconds: Positive = 30.0
    network: NetworkSettings = NetworkSettings()
    evaluation: Evaluation = Evaluation()
    snapshots: Snapshots = Snapshots()
    machine: Machine | None = None
    """Written by a run, so that its config repeats it."""
    stages: dict[str, dict[str, Any]] | None = Field(default=None, min_length=1)
    """By name and in order, what each stage changes of the other settings."""

    if TYPE_CHECKING:

        def __getattr__(self, section: str) -> Any: ...

    def frozen_agents(self) -> dict[str, str]:
        """By key, the agents that take part in the run's games beside the network."""
        names = {"opponent": self.opponent, "partner": self.partner, "others": self.others}
        return {key: name for key, name in names.items() if name is not None}

    @property
    def mix_size(self) -> int:
        """After how many games the rules come round again."""
        return len(self.rules) if isinstance(self.rules, list) else 1

    @property
    def block_size(self) -> int:
        """The games that stay together: each of a mix's rules, with all the repeats of its deal."""
        return self.mix_size * self.repeats

    @property
    def rule_sets(self) -> list[dict[str, Any]]:
        """The distinct rules that the run trains under."""
        mix = self.rules if isinstance(self.rules, list) else [self.rules]
        resolved = [get_game(self.game).rulebook.resolve(each) for each in mix]
        return [each for index, each in enumerate(resolved) if each not in resolved[:index]]
