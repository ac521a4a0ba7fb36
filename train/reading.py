"""Reads a config from a TOML file and overrides, and says what is wrong with a bad one."""

import contextlib
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..agents.growth import can_grow
from ..agents.models.settings import SHORT_KEYS, NetworkSettings
from ..envs import InputError
from ..envs.errors import shown, unknown
from ..envs.files import DEEPEST_NESTING, parse_toml, read_text
from ..envs.options import read_options
from .config import FIRST_SECTIONS, Config, defaults, in_use, may_be_old
from .rung import with_old_best

LARGEST_CONFIG = 2**16
"""Bytes."""
SHARED_BY_STAGES = (
    *("game", "start_from", "best", "minutes", "stages"),
    *("device", "precision", "threads"),
)


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in (Path(__file__).parents[1] / "configs").glob("*.toml")}


def load_config(source: str | Path, overrides: Iterable[str] = ()) -> Config:
    """A shipped config by name, or a TOML file, with overrides such as `ppo.clip=0.1`."""
    return config_of(read_text(config_file(source), LARGEST_CONFIG), source, overrides)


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


def config_of(text: str, source: str | Path, overrides: Iterable[str] = ()) -> Config:
    try:
        settings = with_old_best(parse_toml(text))
    except ValueError as error:
        raise InputError(f"cannot read {source} as TOML: {error}") from error
    changes = [split_setting(override) for override in overrides]
    # A preset starts the rules afresh, so it must not come after the options that change it.
    changes.sort(key=lambda change: not _starts_rules(change[0]))

    def overridden(settings: dict[str, Any]) -> dict[str, Any]:
        for names, value in changes:
            settings = _changed(settings, names, value)
        return settings

    changed = overridden(settings)
    asked = overridden(in_use(settings, changed))
    used = overridden(in_use(settings, changed, may_be_old(settings)))
    config = validated(used)
    _refuse_shadowed(config, [names for names, _ in changes])
    if unused := [key for key in flattened(asked) if key not in flattened(used)]:
        _refuse_misspelt(unused)
        names = ", ".join(unused)
        warnings.warn(f"{source} has settings that its run does not use: {names}", stacklevel=3)
    return config


def _refuse_shadowed(config: Config, keys: Iterable[Sequence[str]]) -> None:
    """A change to a shared setting does nothing if every stage has its own."""
    stages = [flattened(each) for each in (config.stages or {}).values()]
    for key in (".".join(names) for names in keys):
        if stages and all(key in each for each in stages):
            raise InputError(f"every stage has its own {key}: set stages.NAME.{key}")


def _refuse_misspelt(keys: Iterable[str]) -> None:
    known = {"network." + key for key in SHORT_KEYS}
    known.update(*(flattened(defaults({"algorithm": each})) for each in FIRST_SECTIONS.values()))
    for key in keys:
        if not known & {key, key.rpartition(".")[0]}:
            raise InputError(unknown("config key", key, sorted(known)))


def split_setting(text: str) -> tuple[list[str], Any]:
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


def _starts_rules(names: Sequence[str]) -> bool:
    return names in (["rules"], ["rules", "preset"])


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


def stage_config(config: Config, name: str, start_from: str | None = None) -> Config:
    """The shared settings with one stage's changes. `start_from` is the stage before it."""
    shared = config.model_dump(exclude={"stages"}, exclude_none=True, warnings=False)
    own = (config.stages or {})[name] | ({"start_from": start_from} if start_from else {})

    def overridden(settings: dict[str, Any]) -> dict[str, Any]:
        for key, value in own.items():
            settings = _changed(settings, [key], value)
        return settings

    try:
        return validated(overridden(in_use(shared, overridden(shared))))
    except InputError as error:
        raise InputError(f"in stage {name}: {error}") from None


def _can_follow(before: NetworkSettings, now: NetworkSettings, is_first: bool) -> bool:
    """The first stage is compared with the shared settings, and may be smaller than those."""
    is_same = now.model_copy(update={"cutoff": before.cutoff}) == before
    return is_same or can_grow(before, now) or (is_first and can_grow(now, before))


def _check_stages(config: Config) -> None:
    stages, before, network = config.stages or {}, None, None
    if config.updates is not None:
        raise InputError("each stage has its own updates: set stages.NAME.updates")
    if len({name.lower() for name in stages}) < len(stages):  # as some file systems see them
        raise InputError("two stages' names differ only in their case")
    for name, changes in stages.items():
        if not re.fullmatch(r"[\w-]+", name):
            raise InputError(f"a stage's name has letters, digits, - and _, unlike {shown(name)}")
        if shared := [key for key in SHARED_BY_STAGES if key in changes]:
            raise InputError(f"{shared[0]} is for the whole run, and not for stage {name}")
        stage = stage_config(config, name, before)
        if stage.updates is None:
            raise InputError(f"stage {name} needs updates, which says when it ends")
        if not _can_follow(network or config.network, stage.network, is_first=before is None):
            raise InputError(
                f"stages share one model, so stage {name} may only change its cutoff or grow it: "
                "by more blocks, or by multiples of its widths"
            )
        before, network = name, stage.network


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


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat = {}
    for key, value in settings.items():
        is_table = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat
