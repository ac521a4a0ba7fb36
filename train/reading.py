"""Reads a config from a TOML file and overrides, and says what is wrong with a bad one."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..envs import InputError
from ..envs.errors import shown, unknown
from ..envs.files import parse_toml, read_text, shallow
from .config import Config

LARGEST_CONFIG = 2**16
"""Bytes."""


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in (Path(__file__).parents[1] / "configs").glob("*.toml")}


def load_config(source: str | Path, overrides: Iterable[str] = ()) -> Config:
    """A shipped config by name, or a TOML file, with overrides such as `ppo.clip=0.1`."""
    shipped = shipped_configs()
    file = shipped.get(str(source), Path(source).expanduser())
    if not file.is_file():
        raise InputError(f"{unknown('config', str(source), sorted(shipped))}; nor is it a file")
    text = read_text(file, LARGEST_CONFIG)
    try:
        settings = parse_toml(text)
    except ValueError as error:
        raise InputError(f"cannot read {source} as TOML: {error}") from error
    for override in overrides:
        settings = _merged(settings, parse_setting(override))
    return validated(_merged(_defaults(), settings))


def parse_setting(text: str) -> dict[str, Any]:
    """`a.b=1` as `{"a": {"b": 1}}`. A value that is not TOML is taken as text."""
    key, *rest = (part.strip() for part in re.split("[=＝]", text, maxsplit=1))
    if not key or not rest:
        raise InputError(f"a setting is written key=value, not {shown(text)}")
    value: Any
    try:
        value = parse_toml(f"value = {rest[0]}")["value"]
    except ValueError:
        value = rest[0]
    for name in reversed(key.split(".")):
        value = {name: value}
    return shallow(value)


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
        raise InputError(f"config key {key} is a table: set its keys, not {shown(fault['input'])}")
    raise InputError(f"config key {key}: {fault['msg'].lower()}, not {shown(fault['input'])}")


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat = {}
    for key, value in settings.items():
        is_table = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat
