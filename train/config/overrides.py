"""Changes a config's plain tables, as `--set` and a stage do."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from ...envs import InputError
from ...envs.errors import shown
from ...envs.options import read_options
from ...envs.system.dotted_keys import flattened, without
from ...envs.system.files import DEEPEST_NESTING, parse_toml
from .keys import ALTERNATIVES, unused

Override = tuple[list[str], Any]
"""A key's parts, and its new value."""


def split_setting(text: str) -> Override:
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


def in_order(texts: Iterable[str]) -> list[Override]:
    """The overrides, with a preset of rules first, since it discards the options before it."""
    overrides = map(split_setting, texts)
    return sorted(overrides, key=lambda each: each[0] not in (["rules"], ["rules", "preset"]))


def overridden(
    settings: dict[str, Any], overrides: Sequence[Override], kept: Set[str]
) -> dict[str, Any]:
    """The settings after the overrides, less those that the overrides have made useless.

    The `kept` keys were useless already. They stay, so that validation refuses them.
    """

    def applied(settings: dict[str, Any]) -> dict[str, Any]:
        for names, value in overrides:
            settings = _changed(settings, names, value)
        return settings

    changed, before = applied(settings), flattened(settings)
    new = [key for key, value in flattened(changed).items() if before.get(key) != value]
    outdates = ALTERNATIVES | {"network.kind": "network.settings"}
    displaced = {outdates[key] for key in new if key in outdates}
    return applied(without(settings, displaced | (unused(changed) - kept)))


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
