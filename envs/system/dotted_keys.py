"""Nested settings, addressed by keys such as `ppo.clip`."""

from collections.abc import Collection, Mapping
from typing import Any


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat = {}
    for key, value in settings.items():
        is_table = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat


def without(settings: Mapping[str, Any], keys: Collection[str], prefix: str = "") -> dict[str, Any]:
    """Nested settings, less these dotted keys."""
    return {
        key: without(value, keys, f"{prefix}{key}.") if isinstance(value, dict) else value
        for key, value in settings.items()
        if prefix + key not in keys
    }


def merged(settings: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Table by table. Where both have a key, `over` decides."""
    result = dict(settings)
    for key, value in over.items():
        are_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if are_tables else value
    return result
