"""Brings a config that an earlier release stored up to today's version.

Versions 1 (up to 0.3.0) and 2 (0.4.0) had no `version` key, but a run stored every setting. So a
file with no version and fewer keys is one that a user wrote, and is taken as it stands.
"""

from typing import Any

from ...agents.core.names import frozen
from ...envs import InputError
from ...envs.errors import shown
from .schema import VERSION, unused, without_effect
from .sections import flattened, merged, without

_ALWAYS_STORED = {
    *("game", "rules", "algorithm", "seed", "minutes", "device", "precision", "threads"),
    *("games", "steps", "learning_rate", "anneal_decisions", "averaging", "max_grad_norm"),
    *("checkpoint_seconds", "network", "evaluation"),
}
_STORED_BY_VERSION = {
    2: {*_ALWAYS_STORED, "optimiser", "without_history", "snapshots"},
    1: {*_ALWAYS_STORED, "ppo", "dmc", "sb3"},
}


def migrated(settings: dict[str, Any]) -> dict[str, Any]:
    unmarked = (version for version, keys in _STORED_BY_VERSION.items() if keys <= settings.keys())
    version = settings.get("version", next(unmarked, VERSION))
    if type(version) is not int or not 1 <= version <= VERSION:
        raise InputError(
            f"the config has version = {shown(version)}, and this release reads 1 to {VERSION}"
        )
    for step in (_from_version_1, _from_version_2)[version - 1 :]:
        settings = step(settings)
    return settings | {"version": VERSION}


def _from_version_1(settings: dict[str, Any]) -> dict[str, Any]:
    """It had the keys of every algorithm and model, and did not note which `best` it meant."""
    flat, then = flattened(settings), "best-0.3"
    rivals = flat.get("evaluation.opponents")
    names = [
        flat.get("start_from"),
        flat.get("opponent"),
        *(rivals if isinstance(rivals, list) else ()),
    ]
    if any(isinstance(name, str) and frozen(name, "", None, then) != name for name in names):
        settings = {"best": then} | settings
    return without(settings, {"network.guide", *unused(settings)})


def _from_version_2(settings: dict[str, Any]) -> dict[str, Any]:
    """It allowed settings that had no effect."""
    stages, shared = settings.get("stages"), without(settings, {"stages"})
    keys = {*without_effect(settings)}
    for name, own in stages.items() if isinstance(stages, dict) else ():
        if isinstance(own, dict):
            keys |= {f"stages.{name}.{key}" for key in without_effect(merged(shared, own))}
    return without(settings, keys)
