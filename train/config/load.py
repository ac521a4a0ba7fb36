"""Reads a config from a TOML file and overrides, and says what is wrong with a bad one."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...agents.migrations.configs import migrated
from ...agents.neural.settings import SHORT_KEYS
from ...agents.weights.growth import can_grow
from ...envs import InputError
from ...envs.errors import shown, unknown
from ...envs.options import read_options
from ...envs.system.dotted_keys import flattened, merged, without
from ...envs.system.files import DEEPEST_NESTING, parse_toml, read_text
from .schema import Config, defaults, is_inherited, unused, without_effect

LARGEST_CONFIG = 2**16
"""Bytes."""
SHARED_BY_STAGES = (
    *("version", "game", "start_from", "best", "minutes", "stages"),
    *("device", "precision", "threads", "machine"),
)
_PAIRS = {f"network.{key}": f"network.settings.{key}" for key in SHORT_KEYS}
_PAIRS["evaluation.seconds"] = "evaluation.updates"
ALTERNATIVES = _PAIRS | {other: one for one, other in _PAIRS.items()}
"""Keys that say the same thing in two ways, so that to give one takes the other out."""

Change = tuple[list[str], Any]
"""A key's parts, and its new value."""


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in (Path(__file__).parents[2] / "configs").glob("*.toml")}


def load_config(source: str | Path, overrides: Iterable[str] = ()) -> Config:
    """A shipped config by name, or a TOML file, with overrides such as `ppo.clip=0.1`."""
    file = config_file(source)
    text, is_shipped = read_text(file, LARGEST_CONFIG), file in shipped_configs().values()
    return config_of(text, source, overrides, is_shipped)


def config_file(source: str | Path) -> Path:
    shipped, path = shipped_configs(), Path(source).expanduser()
    if path.is_file() and source in shipped:
        raise InputError(
            f"{source} is both a shipped config and a file here: write ./{source} for the file, "
            "or rename it"
        )
    if path.is_file():
        return path
    if str(source) in shipped:
        return shipped[str(source)]
    if (path / "config.toml").is_file():
        raise InputError(
            f"{source} is a run, not a config: add --resume, without --out, to go on with it; "
            f"or begin a new run from {path / 'config.toml'}"
        )
    raise InputError(f"{unknown('config', str(source), sorted(shipped))}; nor is it a file")


def config_of(
    text: str, source: str | Path, overrides: Iterable[str] = (), is_shipped: bool = False
) -> Config:
    try:
        settings = parse_toml(text)
    except ValueError as error:
        raise InputError(f"cannot read {source} as TOML: {error}") from error
    changes = [split_setting(override) for override in overrides]
    # A preset starts the rules afresh, so it must not come after the options that change it.
    changes.sort(key=lambda change: change[0] not in (["rules"], ["rules", "preset"]))
    keys = [".".join(names) for names, _ in changes]
    if is_shipped and "start_from" in keys and "stages" not in settings:
        # Its sizes are for a new network, and the user did not choose them.
        settings = without(settings, {*filter(is_inherited, flattened(settings))})
    settings = migrated(settings, unused, without_effect)
    config = validated(_overridden(settings, changes, unused(settings)))
    _refuse_shadowed(config, keys)
    return config


def _overridden(
    settings: dict[str, Any], changes: Sequence[Change], kept: Set[str]
) -> dict[str, Any]:
    """Settings that the changes leave unused are dropped, but for the `kept` ones."""

    def applied(settings: dict[str, Any]) -> dict[str, Any]:
        for names, value in changes:
            settings = _changed(settings, names, value)
        return settings

    changed, before = applied(settings), flattened(settings)
    new = [key for key, value in flattened(changed).items() if before.get(key) != value]
    outdates = ALTERNATIVES | {"network.kind": "network.settings"}
    displaced = {outdates[key] for key in new if key in outdates}
    return applied(without(settings, displaced | (unused(changed) - kept)))


def _refuse_shadowed(config: Config, keys: Iterable[str]) -> None:
    """A change to a shared setting does nothing if every stage has its own."""
    stages = [flattened(each) for each in (config.stages or {}).values()]
    for key in keys:
        if stages and all(key in each for each in stages):
            raise InputError(f"every stage has its own {key}: set stages.NAME.{key}")


def split_setting(text: str) -> Change:
    """`a.b=1` as `["a", "b"]` and 1. A value that is not TOML is taken as text."""
    key, *rest = (part.strip() for part in re.split("[=＝]", text, maxsplit=1))
    if not key or not rest:
        raise InputError(f"a setting is written key=value, not {shown(text)}")
    names = [name.strip() for name in key.split(".")]
    if len(names) > DEEPEST_NESTING:
        raise InputError(f"a key may be nested at most {DEEPEST_NESTING} deep")
    try:
        (value,) = parse_toml(f"value = {rest[0]}").values()
    except ValueError:
        value = rest[0]
    return names, value


def _changed(settings: Mapping[str, Any], names: Sequence[str], value: Any) -> dict[str, Any]:
    name, *inner = names
    if name == "rules":
        rules = _changed_rules(settings.get(name, {}), _replaced({}, inner, value))
        return {**settings, name: rules}
    # A table given for a section or a schedule changes only its own keys. Any other value,
    # such as `ppo.explore={solo=0.1}` or an empty table, takes the place of what was there.
    if isinstance(value, dict) and value and (not inner or value.keys() <= {"start", "end"}):
        for key, each in value.items():
            settings = _changed(settings, [*names, key], each)
        return dict(settings)
    return _replaced(settings, names, value)


def _replaced(old: Any, names: Sequence[str], value: Any) -> Any:
    if not names:
        return value
    table = old if isinstance(old, Mapping) else {}
    return {**table, names[0]: _replaced(table.get(names[0]), names[1:], value)}


def _changed_rules(rules: Any, change: Any) -> Any:
    """Options change the rules as they stand, each of a mix. Anything else takes their place."""
    if not isinstance(change, dict) or not change or "preset" in change:
        return change
    if isinstance(rules, list):
        return [_changed_rules(each, change) for each in rules]
    options = read_options(rules) if isinstance(rules, str) else rules
    return options | change if isinstance(options, dict) else rules


def validated(settings: dict[str, Any]) -> Config:
    with explaining(settings):
        config = Config.model_validate(settings)
    if config.stages is not None:
        _check_stages(config)
    return config


def inheriting(config: Config, source: Mapping[str, Any]) -> Config:
    """What the config leaves open is as in these other settings, where it has a use for that."""
    given = config.given()
    given["network"] = {key: each for key, each in given["network"].items() if each is not None}
    ours, tables = flattened(given), (given.keys() & source.keys()) - {"rules", "stages"}
    offered = {name: source[name] for name in tables if isinstance(source[name], dict)}
    left_out = {
        *(
            key
            for key in flattened(offered)
            if not is_inherited(key) or ALTERNATIVES.get(key) in ours
        ),
        *(key for key in unused(merged(offered, given)) if not key.startswith("network.")),
        *without_effect(merged(offered, given)),
    }
    offered = {name: without(table, left_out, f"{name}.") for name, table in offered.items()}
    rules = {"rules": source["rules"]} if "rules" in source else {}
    return validated(rules | merged(offered, given))


def stage_config(config: Config, name: str, start_from: str | None = None) -> Config:
    """The shared settings with one stage's changes. `start_from` is the stage before it."""
    shared = config.given(exclude_none=True) | {"rules": config.rules}
    own = (config.stages or {})[name] | ({"start_from": start_from} if start_from else {})
    changes = [([key], value) for key, value in own.items()]
    try:
        return validated(_overridden(without(shared, {"stages"}), changes, unused(shared)))
    except InputError as error:
        raise InputError(f"in stage {name}: {error}") from None


def in_sequence(stages: Mapping[str, Config]) -> list[Config]:
    """Each stage with the network that it will have, which must be able to follow the last."""
    done: list[Config] = []
    for name, stage in stages.items():
        if done:
            before = done[-1].network
            try:
                stage = inheriting(stage, {"network": before.model_dump(exclude_none=True)})
            except InputError as error:
                raise InputError(f"in stage {name}: {error}") from None
            is_same = stage.network.model_copy(update={"cutoff": before.cutoff}) == before
            if not is_same and not can_grow(before, stage.network):
                raise InputError(
                    f"stages share one model, so stage {name} may only change its cutoff or "
                    "grow it: by more blocks, or by multiples of its widths"
                )
        done.append(stage)
    return done


def _check_stages(config: Config) -> None:
    stages = config.stages or {}
    if config.updates is not None:
        raise InputError("each stage has its own updates: set stages.NAME.updates")
    if len({name.lower() for name in stages}) < len(stages):  # as some file systems see them
        raise InputError("two stages' names differ only in their case")
    for name, changes in stages.items():
        if not re.fullmatch(r"[\w-]+", name):
            raise InputError(f"a stage's name has letters, digits, - and _, unlike {shown(name)}")
        if shared := [key for key in SHARED_BY_STAGES if key in changes]:
            raise InputError(f"{shared[0]} is for the whole run, and not for stage {name}")
    configs = dict(zip(stages, config.stage_configs(), strict=True))
    for name, stage in configs.items():
        if stage.updates is None:
            raise InputError(f"stage {name} needs updates, which says when it ends")
    if config.start_from is None:  # otherwise the first network is known once training begins
        in_sequence(configs)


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
