"""`Config`: a run's settings with its algorithm's tables, checked as a whole."""

import contextlib
import difflib
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import tomli_w
from pydantic import BaseModel, ValidationError, create_model, model_validator

from ...agents.core.names import code_in
from ...agents.core.registry import is_code
from ...agents.models import MODELS
from ...agents.neural.settings import NetworkSettings
from ...agents.team import with_teams_named
from ...envs import InputError, get_game
from ...envs.core.turns import check_partners
from ...envs.errors import shown, unknown
from ...envs.system.dotted_keys import flattened, without
from ..algorithms import ALGORITHMS, Algorithm
from ..algorithms.base import section_name
from ..settings import RunSettings, Section
from .keys import defaults, is_inherited, unused, without_effect
from .overrides import overridden

SHARED_BY_STAGES = (
    *("version", "game", "start_from", "best", "minutes", "stages"),
    *("device", "precision", "processes", "threads", "machine"),
)


class Config(RunSettings):
    """All that a run is told. `docs/configs.md` explains each key.

    A table is given as a dict, and its other keys keep their defaults. A bad or useless setting
    raises `ValueError`.

    >>> config = Config(game="gelin", games=64, ppo={"clip": 0.1})
    >>> config.ppo.clip, config.ppo.epochs
    (0.1, 1)
    """

    @model_validator(mode="before")
    @classmethod
    def _misspelt_game(cls, given: Any) -> Any:
        """Other strange keys are refused once the algorithm's tables are known."""
        if isinstance(given, dict) and "game" not in given:
            for key in difflib.get_close_matches("game", set(given) - set(cls.model_fields), 1):
                raise InputError(unknown("config key", key, ["game"]))
        return given

    @model_validator(mode="before")
    @classmethod
    def _named_teams(cls, given: Any) -> Any:
        return with_teams_named(given)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        """Check all but the settings of a `module:Class`, which would have to be imported."""
        object.__setattr__(self, "rules", self._resolved_rules())  # and does not count as given
        if self.snapshots.share and (self.opponent is not None or self.snapshots.keep < 2):
            raise InputError("snapshots.share needs a snapshots.keep of 2 or more, and no opponent")
        self._check_roles()
        if self.reward is not None and not is_code(self.reward):
            raise InputError(f"reward is a function named as module:name, not {shown(self.reward)}")
        ALGORITHMS.check_name(self.algorithm)
        algorithm = ALGORITHMS.find(self.algorithm) if self.algorithm in ALGORITHMS else Algorithm
        self.network = self._network_with_defaults(algorithm.default_model)
        if is_code(self.algorithm):
            self._sections({section_name(self.algorithm): dict})
        else:
            self.read_tables(algorithm)
        for key, reason in without_effect(self.model_dump(warnings=False)).items():
            raise InputError(f"{key} would have no effect: {reason}")
        self._check_stages()
        return self

    def _check_roles(self) -> None:
        game = get_game(self.game)
        if self.partner is not None and len(game.lineups[0]) == 1:
            check_partners(game, "partner")
        if (self.phases is None) != (self.others is None):
            raise InputError(
                "phases and others go together: the kinds of decision to learn, "
                'and the agent that makes the rest, such as "heuristic"'
            )
        for phase in self.phases or ():
            if phase not in game.phases:
                raise InputError(unknown(f"{game.name} phase", phase, game.phases))
        if {*(self.phases or ())} == {*game.phases}:
            raise InputError("phases names every kind of decision, which leaves none for others")
        if self.repeats > 1 and self.games % (block := self.block_size):
            raise InputError(f"with these repeats and rules, games must be a multiple of {block}")

    def _network_with_defaults(self, default_kind: str) -> NetworkSettings:
        """Defaults do not count as given, so `start_from` or an earlier stage replaces them."""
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

    def read_tables(self, algorithm: type[Algorithm]) -> None:
        """Validate the algorithm's tables, and let it refuse what it cannot do."""
        self.__pydantic_extra__ = dict(self._sections(algorithm.sections(self.algorithm)))
        for key, reason in algorithm.refused_keys.items():
            if getattr(self, key) != RunSettings.model_fields[key].default:
                raise InputError(f"{self.algorithm} takes no {key}: {reason}")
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

    def _check_stages(self) -> None:
        stages = self.stages or {}
        if stages and self.updates is not None:
            raise InputError("each stage has its own updates: set stages.NAME.updates")
        if len({name.lower() for name in stages}) < len(stages):  # as some file systems see them
            raise InputError("two stages' names differ only in their case")
        for name, changes in stages.items():
            if not re.fullmatch(r"[\w-]+", name):
                raise InputError(
                    f"a stage's name has letters, digits, - and _, unlike {shown(name)}"
                )
            if shared := [key for key in SHARED_BY_STAGES if key in changes]:
                raise InputError(f"{shared[0]} is for the whole run, and not for stage {name}")
            if changes.get("updates") is None:
                raise InputError(f"stage {name} needs updates, which says when it ends")

    def agents(self) -> list[str]:
        """The agents that the run plays against, is measured against or learns from."""
        tables = (each for each in (self.model_extra or {}).values() if isinstance(each, Section))
        taught_by = [name for table in tables for name in table.agents()]
        staged = [name for stage in self.stage_configs() for name in stage.agents()]
        return [*self.frozen_agents().values(), *self.evaluation.opponents, *taught_by, *staged]

    def functions(self) -> list[str]:
        """Each `module:name` and `exec:` program in the config, which training would run."""
        agents = [name for each in self.agents() for name in code_in(each)]
        configs = (self, *self.stage_configs())
        own = [
            name for it in configs for name in (it.algorithm, it.reward, it.network.kind) if name
        ]
        return [*dict.fromkeys([*filter(is_code, own), *agents])]

    def stage_configs(self, folders: Sequence[str] | None = None) -> list["Config"]:
        """Each stage's whole config, in order. A run without stages has none.

        A stage starts from the one before it, which is named by `folders`, or else by its name.
        """
        if self.stages is None:
            return []
        shared, configs = self.given(exclude_none=True) | {"rules": self.rules}, []
        useless, starts = unused(shared), [None, *(folders or self.stages)]
        for (name, own), start in zip(self.stages.items(), starts, strict=False):
            own = own | {"start_from": start} if start else own
            changes = [([key], value) for key, value in own.items()]
            with in_stage(name):
                configs.append(validated(overridden(without(shared, {"stages"}), changes, useless)))
        return configs

    def given(self, exclude_none: bool = False) -> dict[str, Any]:
        """The settings as plain tables, less those left to `start_from` or the stage before."""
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
        """The text of a file that `load_config` reads back as this config."""
        return tomli_w.dumps(self.given(exclude_none=True))


def validated(settings: dict[str, Any]) -> Config:
    with explaining(settings):
        return Config.model_validate(settings)


@contextlib.contextmanager
def explaining(settings: Mapping[str, Any]) -> Iterator[None]:
    """Turns pydantic's faults with these settings into one plain message."""
    try:
        yield
        return
    except ValidationError as error:
        # A misspelt key is also a missing one; its suggestion is the more useful message.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        raise InputError(unknown("config key", key, ["game", *flattened(defaults(settings))]))
    if fault["type"] == "value_error":
        raise InputError(fault["msg"].removeprefix("Value error, "))
    if fault["type"] == "missing":
        raise InputError(f"the config has no {key!r}")
    if fault["type"] in ("model_type", "dict_type"):
        raise InputError(f"config key {key} is a table: set its keys, not {shown(fault['input'])}")
    raise InputError(f"config key {key}: {fault['msg'].lower()}, not {shown(fault['input'])}")


@contextlib.contextmanager
def in_stage(name: str) -> Iterator[None]:
    """Says in which stage a bad setting is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"in stage {name}: {error}") from None


def _open_keys(name: str, table: BaseModel) -> set[str]:
    """The table's keys that were not given, and that a run would inherit."""
    unset = type(table).model_fields.keys() - table.model_fields_set - {"settings"}
    return {key for key in unset if is_inherited(f"{name}.{key}")}


@functools.cache
def _holder(sections: tuple[tuple[str, type], ...]) -> type[Section]:
    """A model with just these tables, so that an error names its table and key."""
    fields: dict[str, Any] = {name: (kind, ...) for name, kind in sections}
    return create_model("Sections", __base__=Section, **fields)
