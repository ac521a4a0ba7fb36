"""A training run's settings."""

import difflib
import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from ...agents.core.names import names_code
from ...agents.core.registry import is_code
from ...agents.migrations.configs import VERSION
from ...agents.models import MODELS
from ...agents.neural.settings import SHORT_KEYS, NetworkSettings, parameters
from ...envs import GAMES, InputError, get_game
from ...envs.errors import unknown
from ...envs.system.dotted_keys import flattened, merged, without
from ..algorithms import ALGORITHMS, Algorithm
from ..algorithms.base import section_name
from ..settings import Machine, Positive, Schedule, Section, Share

CRITIC_KEYS = ("critic_width", "critic_blocks", "critic_reads_policy")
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
        if self.updates or self.seconds is None:  # to assign is to count as having given it
            self.seconds = None if self.updates else EVALUATION_SECONDS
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

    version: Literal[3] = VERSION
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
    machine: Machine | None = None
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
        object.__setattr__(self, "rules", self._resolved_rules())  # and does not count as given
        if self.snapshots.share and (self.opponent is not None or self.snapshots.keep < 2):
            raise InputError("snapshots.share needs a snapshots.keep of 2 or more, and no opponent")
        ALGORITHMS.check_name(self.algorithm)
        algorithm = ALGORITHMS.find(self.algorithm) if self.algorithm in ALGORITHMS else Algorithm
        self.network = self._network_with_defaults(algorithm.default_model)
        if is_code(self.algorithm):
            self._sections({section_name(self.algorithm): dict})
        else:
            self.take_up(algorithm)
        for key, reason in without_effect(self.model_dump(warnings=False)).items():
            raise InputError(f"{key} would have no effect: {reason}")
        return self

    def _network_with_defaults(self, default_kind: str) -> NetworkSettings:
        """They do not count as given, so `start_from` or an earlier stage can replace them."""
        given, network = self.network.model_fields_set, self.network
        if "kind" not in given:
            network = network.model_copy(update={"kind": default_kind})
        MODELS.check_name(network.kind)
        if network.kind in MODELS and ("kind" in given or self.start_from is None):
            network = network.completed(MODELS.find(network.kind))
        return NetworkSettings.model_construct(set(given), **dict(network))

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
            owner = "guide" if name == "search" else name
            if name not in sections and owner in ALGORITHMS:
                raise InputError(
                    f"the {name} settings are for algorithm = {owner!r}, "
                    f"so {self.algorithm!r} would ignore them"
                )
        tables = {name: {} for name in sections} | {
            name: each.model_dump(exclude=_open_keys(name, each))
            if isinstance(each, BaseModel)
            else each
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
        from .load import stage_config  # which builds on this module

        names = [*(self.stages or {})]
        starts = zip(names, [None, *(folders or names)], strict=False)
        return [stage_config(self, name, start) for name, start in starts]

    def given(self, exclude_none: bool = False) -> dict[str, Any]:
        """Its settings, but for those that are left to `start_from` or to the stage before."""
        left: dict[str, Any] = {}
        if self.start_from is not None or self.stages is not None:
            tables = ((name, each) for name, each in self if isinstance(each, BaseModel))
            left = {name: _open_keys(name, table) for name, table in tables}
        if self.start_from is None:
            left.get("network", set()).discard("kind")
        elif "rules" not in self.model_fields_set and self.rules == self._default_rules():
            left["rules"] = True
        return self.model_dump(exclude=left, exclude_none=exclude_none, warnings=False)

    def _default_rules(self) -> dict[str, Any]:
        return get_game(self.game).rulebook.resolve(None)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.given(exclude_none=True))


def is_inherited(key: str) -> bool:
    """Whether a run that does not give this dotted key takes it from what it starts from."""
    table, _, name = key.partition(".")
    return table in ("network", "search") or name in (*CRITIC_KEYS, "action_critic_width")


def _open_keys(name: str, table: BaseModel) -> set[str]:
    unset = type(table).model_fields.keys() - table.model_fields_set - {"settings"}
    return {key for key in unset if is_inherited(f"{name}.{key}")}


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


def unused(settings: Mapping[str, Any]) -> set[str]:
    """The dotted keys that its algorithm or its model does not take, or that have no effect."""
    sections = _sections_of(settings.get("algorithm", "ppo"))
    tables = {name: each for name, each in settings.items() if isinstance(each, dict)}
    found = tables.keys() - Config.model_fields.keys() - sections.keys()
    for name, kind in sections.items():
        strange = tables.get(name, {}).keys() - kind.model_fields.keys() if kind else ()
        found |= {f"{name}.{key}" for key in strange}
    model = tables.get("network", {}).get("kind", "options")
    taken = parameters(MODELS.find(model)) if model in MODELS else ()
    found |= {f"network.{key}" for key in SHORT_KEYS if key not in taken}
    return found | without_effect(settings).keys()


def without_effect(settings: Mapping[str, Any]) -> dict[str, str]:
    """With the reason, the keys that are not at their defaults and yet would change nothing."""
    flat, algorithm = flattened(settings), settings.get("algorithm", "ppo")
    if not (algorithm in ALGORITHMS and ALGORITHMS.is_built_in(algorithm)):
        return {}
    usual = flattened(defaults(settings))
    changed = [key for key, value in flat.items() if usual.get(key, value) != value]
    reasons = _no_stage_uses(settings, changed) if settings.get("stages") else _idle_keys(flat)
    return {key: reasons[key] for key in changed if key in reasons}


def _no_stage_uses(settings: Mapping[str, Any], keys: Iterable[str]) -> dict[str, str]:
    shared, stages = without(settings, {"stages"}), settings["stages"]
    if not isinstance(stages, dict) or not all(isinstance(own, dict) for own in stages.values()):
        return {}
    by_stage = [unused(merged(shared, own)) for own in stages.values()]
    return {
        key: "no stage uses it"
        for key in keys
        if not key.startswith("network.")
        and all({key, key.partition(".")[0]} & each for each in by_stage)
    }


def _idle_keys(flat: Mapping[str, Any]) -> dict[str, str]:
    reasons, kind, game = {}, flat.get("network.kind", ""), flat.get("game")
    if not flat.get("ppo.magnet"):
        reasons["ppo.magnet_updates"] = "ppo.magnet is 0"
    if kind in MODELS and MODELS.find(kind).tabular:
        keys = (f"{name}.{key}" for name in ("ppo", "imitate") for key in CRITIC_KEYS)
        reasons |= dict.fromkeys(keys, f"the {kind} model brings its own critic")
    if isinstance(game, str) and game in GAMES and not GAMES[game].mixed_strategy:
        reasons["network.cutoff"] = f"in {game} an agent takes its likeliest action"
    return reasons


def _sections_of(algorithm: Any) -> Mapping[str, type[BaseModel] | None]:
    """None for a table whose keys cannot be known without importing code."""
    if algorithm in ALGORITHMS:
        return ALGORITHMS.find(algorithm).sections(algorithm)
    return {section_name(algorithm): None} if isinstance(algorithm, str) else {}
