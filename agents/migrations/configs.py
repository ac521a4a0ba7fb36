"""Brings a config that an earlier release stored up to today's version.

Versions 1 (up to 0.3.0) and 2 (0.4.0) had no `version` key, but a run stored every setting. So a
file with no version and fewer keys is one that a user wrote, and is taken as it stands.
"""

from collections.abc import Callable, Iterable
from typing import Any

from ...envs import InputError
from ...envs.errors import shown
from ...envs.system.dotted_keys import flattened, merged, without
from ..core.names import frozen
from .classes import KINDS

VERSION = 3
"""Of what a config's keys mean."""

Settings = dict[str, Any]
KeyFinder = Callable[[Settings], Iterable[str]]

_ALWAYS_STORED = {
    *("game", "rules", "algorithm", "seed", "minutes", "device", "precision", "threads"),
    *("games", "steps", "learning_rate", "anneal_decisions", "averaging", "max_grad_norm"),
    *("checkpoint_seconds", "network", "evaluation"),
}
_STORED_BY_VERSION = {
    2: {*_ALWAYS_STORED, "optimiser", "without_history", "snapshots"},
    1: {*_ALWAYS_STORED, "ppo", "dmc", "sb3"},
}


def migrated(settings: Settings, unused: KeyFinder, without_effect: KeyFinder) -> Settings:
    """The settings as today's version has them.

    The two functions give the dotted keys that today's schema would refuse: all that the algorithm
    and the model do not use, and just those that they take but would ignore.
    """
    unmarked = (version for version, keys in _STORED_BY_VERSION.items() if keys <= settings.keys())
    version = settings.get("version", next(unmarked, VERSION))
    if type(version) is not int or not 1 <= version <= VERSION:
        raise InputError(
            f"the config has version = {shown(version)}, and this release reads 1 to {VERSION}"
        )
    if version <= 1:
        settings = _from_version_1(settings, unused)
    if version <= 2:
        settings = _from_version_2(settings, without_effect)
    return settings | {"version": VERSION}


def _from_version_1(settings: Settings, unused: KeyFinder) -> Settings:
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


def _from_version_2(settings: Settings, without_effect: KeyFinder) -> Settings:
    """It allowed settings that had no effect, and had two models elsewhere."""
    if isinstance(kind := flattened(settings).get("network.kind"), str) and kind in KINDS:
        settings = merged(settings, {"network": {"kind": KINDS[kind]}})
    stages, shared = settings.get("stages"), without(settings, {"stages"})
    keys = {*without_effect(settings)}
    for name, own in stages.items() if isinstance(stages, dict) else ():
        if isinstance(own, dict):
            keys |= {f"stages.{name}.{key}" for key in without_effect(merged(shared, own))}
    return without(settings, keys)
