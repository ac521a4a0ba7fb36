"""A training run's settings."""

import difflib
import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from ..agents.models import MODELS
from ..agents.models.settings import SHORT_KEYS, NetworkSettings, parameters
from ..agents.names import names_code
from ..agents.registry import is_code
from ..envs import InputError, get_game
from ..envs.errors import unknown
from .algorithms import ALGORITHMS, Algorithm
from .algorithms.base import section_name
from .settings import Positive, Schedule, Section, Share

FIRST_SECTIONS = {"ppo": "ppo", "dmc": "dmc", "sb3": "sb3", "search": "guide"}
"""Up to release 0.3.0, a run's config had them all, whatever its algorithm. By whose they are."""
FIRST_MODELS = ("options", "summary", "plain", "table")

EVALUATION_SECONDS = 60.0


class Evaluation(Section):
    seconds: Positive | None = EVALUATION_SECONDS
    updates: int | None = Field(default=None, ge=1)
    deals: int = Field(default=1000, ge=2)
    opponents: list[str] = Field(default=["random", "heuristic"])
    exploitability: bool = False

    @model_validator(mode="after")
    def _has_one_schedule(self) -> Self:
        if self.updates and self.seconds not in (None, EVALUATION_SECONDS):
            raise InputError("evaluation goes by seconds or by updates: give only one of them")
        self.seconds = None if self.updates else self.seconds or EVALUATION_SECONDS
        return self

    def is_due(self, updates: int, seconds_since: float) -> bool:
        if self.updates:
            return updates % self.updates == 0
        return seconds_since >= (self.seconds or EVALUATION_SECONDS)


class Snapshots(Section):
    keep: int = Field(default=16, ge=0, le=1024)
    share: Share = 0.0
    """Of the games, those that are played against a snapshot."""


class Config(Section):
    """`docs/training.md` explains each key. The algorithm adds its own tables, such as `ppo`."""

    model_config = ConfigDict(extra="allow")

    game: str
    rules: Any = Field(default_factory=dict)
    """Resolved to a dict, or for a mix to a list of them."""
    algorithm: str = "ppo"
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
    without_history: Share = 0.0
    """Of the games, those in which the model is told no history, so that it learns to cope."""
    optimiser: Literal["adam", "soap"] = "adam"
    learning_rate: Schedule = Schedule(start=2e-3, end=3e-4)
    anneal_decisions: int = Field(default=15_000_000, ge=1, strict=False)  # so that 2e7 will do
    averaging: float = Field(default=0.1, gt=0, le=1)
    max_grad_norm: Positive = 1.0
    checkpoint_seconds: Positive = 30.0
    network: NetworkSettings = NetworkSettings()
    evaluation: Evaluation = Evaluation()
    snapshots: Snapshots = Snapshots()
    stages: dict[str, dict[str, Any]] | None = Field(default=None, min_length=1)
    """By name and in order, what each stage changes of the other settings."""

    if TYPE_CHECKING:

        def __getattr__(self, section: str) -> Any: ...

    @model_validator(mode="before")
    @classmethod
    def _misspelt_game(cls, given: Any) -> Any:
        """Other strange keys are refused once the algorithm's tables are known."""
        if isinstance(given, dict) and "game" not in given:
            for key in difflib.get_close_matches("game", set(given) - set(cls.model_fields), 1):
                raise InputError(unknown("config key", key, ["game"]))
        return given

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        """This imports no `module:Class`. Such a class's settings are checked as it is built."""
        self.rules = self._resolved_rules()
        if self.snapshots.share and (self.opponent is not None or self.snapshots.keep < 2):
            raise InputError("snapshots.share needs a snapshots.keep of 2 or more, and no opponent")
        ALGORITHMS.check_name(self.algorithm)
        algorithm = ALGORITHMS.find(self.algorithm) if self.algorithm in ALGORITHMS else Algorithm
        if "kind" not in self.network.model_fields_set:
            self.network = self.network.model_copy(update={"kind": algorithm.default_model})
        MODELS.check_name(kind := self.network.kind)
        if kind in MODELS:
            self.network = self.network.completed(MODELS.find(kind))
        if is_code(self.algorithm):
            self._sections({section_name(self.algorithm): dict})
        else:
            self.take_up(algorithm)
        return self

    def _resolved_rules(self) -> dict[str, Any] | list[dict[str, Any]]:
        resolve = get_game(self.game).rulebook.resolve
        if not isinstance(self.rules, list | tuple):
            return resolve(self.rules)
        if not 1 <= len(self.rules) <= self.games:
            raise InputError(f"a mix has from 1 to games = {self.games} rules, one for each game")
        mix = [resolve(each) for each in self.rules]
        return mix if any(each != mix[0] for each in mix) else mix[0]

    def take_up(self, algorithm: type[Algorithm]) -> None:
        """Read the algorithm's tables, and let it refuse what it cannot do."""
        self.__pydantic_extra__ = dict(self._sections(algorithm.sections(self.algorithm)))
        algorithm.check(self)

    def _sections(self, sections: Mapping[str, type]) -> BaseModel:
        given = self.model_extra or {}
        for name in given:
            if name not in sections and (name in FIRST_SECTIONS or name in ALGORITHMS):
                raise InputError(
                    f"the {name} settings are for algorithm = {FIRST_SECTIONS.get(name, name)!r}, "
                    f"so {self.algorithm!r} would ignore them"
                )
        tables = {name: {} for name in sections} | {
            name: each.model_dump() if isinstance(each, BaseModel) else each
            for name, each in given.items()
        }
        return _holder(tuple(sections.items())).model_validate(tables)

    @property
    def rule_sets(self) -> list[dict[str, Any]]:
        """The distinct rules that it trains under."""
        mix = self.rules if isinstance(self.rules, list) else [self.rules]
        resolved = [get_game(self.game).rulebook.resolve(each) for each in mix]
        return [each for place, each in enumerate(resolved) if each not in resolved[:place]]

    def agents(self) -> list[str]:
        """Those that it plays against, is measured against or learns from."""
        tables = (each for each in (self.model_extra or {}).values() if isinstance(each, Section))
        taught_by = [name for table in tables for name in table.agents()]
        staged = [name for stage in self.stage_configs() for name in stage.agents()]
        return [*filter(None, [self.opponent]), *self.evaluation.opponents, *taught_by, *staged]

    def functions(self) -> list[str]:
        """All that it names as `module:name`, which training imports and calls."""
        agents = filter(names_code, self.agents())
        algorithms = [each.algorithm for each in (self, *self.stage_configs())]
        return [*filter(is_code, [*algorithms, self.network.kind]), *agents]

    def stage_configs(self, folders: Sequence[str] | None = None) -> list["Config"]:
        """Each stage's whole config. It starts from the folder of the stage before it."""
        from .reading import stage_config  # which builds on this module

        names = [*(self.stages or {})]
        starts = zip(names, [None, *(folders or names)], strict=False)
        return [stage_config(self, name, start) for name, start in starts]

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))


@functools.cache
def _holder(sections: tuple[tuple[str, type], ...]) -> type[Section]:
    """A model with just these tables, so that an error names its table and key."""
    fields: dict[str, Any] = {name: (kind, ...) for name, kind in sections}
    return create_model("Sections", __base__=Section, **fields)


def defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Every key that a config with these settings' algorithm has."""
    sections = _sections_of(settings.get("algorithm", "ppo"))
    own = {
        name: kind.model_construct().model_dump() if kind else {} for name, kind in sections.items()
    }
    return Config.model_construct().model_dump(exclude={"game"}) | own


def in_use(
    file: Mapping[str, Any], changed: Mapping[str, Any], is_old: bool = False
) -> dict[str, Any]:
    """A file's settings, without those of an algorithm, model or schedule that is replaced.

    `changed` is the file with its overrides. Whatever else is unused stays, and is refused, unless
    the file `is_old` or a run of 0.3.0 stored it: that release allowed unused settings.
    """
    kept, algorithm = dict(file), changed.get("algorithm", "ppo")
    is_old = is_old or {"ppo", "dmc", "sb3", "checkpoint_seconds"} <= file.keys()
    if is_old or algorithm != file.get("algorithm", "ppo"):
        new = _sections_of(algorithm)
        for name in {*_sections_of(file.get("algorithm", "ppo")), *FIRST_SECTIONS} & file.keys():
            if name not in new:
                del kept[name]
            elif (kind := new[name]) and isinstance(file[name], dict):
                kept[name] = _only(file[name], kind.model_fields)
    before, after = file.get("network"), changed.get("network")
    if isinstance(before, dict) and isinstance(after, dict):
        kept["network"] = _network_in_use(before, after, is_old)
    before, after = file.get("evaluation"), changed.get("evaluation")
    if isinstance(before, dict) and isinstance(after, dict):
        for new, old in (("seconds", "updates"), ("updates", "seconds")):
            if new in after and new not in before:
                kept["evaluation"] = _only(before, before.keys() - {old})
    return kept


def may_be_old(file: Mapping[str, Any]) -> bool:
    """Whether it names only algorithms and networks that release 0.3.0 had."""
    network = file.get("network", {})
    return (
        file.get("algorithm", "ppo") in FIRST_SECTIONS.values()
        and isinstance(network, dict)
        and network.get("kind", "options") in FIRST_MODELS
        and not network.keys() & {"settings", "guide"}
    )


def _network_in_use(file: dict[str, Any], changed: dict[str, Any], is_old: bool) -> dict[str, Any]:
    kind, own = changed.get("kind", "options"), changed.get("settings")
    own = own if isinstance(own, dict) else {}
    dropped = {key for key in SHORT_KEYS if key in own and own[key] != file.get(key)}
    if own == file.get("settings"):  # then the file disagrees with itself
        dropped = set()
    if is_old or kind != file.get("kind", "options"):
        taken = parameters(MODELS.find(kind)) if kind in MODELS else ()
        dropped |= {"guide", "settings", *(key for key in SHORT_KEYS if key not in taken)}
    return _only(file, file.keys() - dropped)


def _sections_of(algorithm: Any) -> Mapping[str, type[BaseModel] | None]:
    """None for a table whose keys cannot be known without importing code."""
    if algorithm in ALGORITHMS:
        return ALGORITHMS.find(algorithm).sections(algorithm)
    return {section_name(algorithm): None} if isinstance(algorithm, str) else {}


def _only(table: Mapping[str, Any], keys: Any) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key in keys}
