"""Which `best` a run means. A release may change `best`, so a run notes the frozen name."""

from collections.abc import Iterable
from typing import Any

from ...agents.core.names import built_in, frozen
from ...agents.shipped import RELEASES
from ...envs import InputError
from ...envs.errors import unknown
from .schema import Config


def with_best_pinned(config: Config) -> Config:
    """The config with today's `best` in its note, if it names that agent and has no note yet."""
    if config.best is not None and config.best not in RELEASES:
        raise InputError(unknown("best", config.best, RELEASES))
    names = [config.start_from, *config.agents()]
    if config.best is not None or not _names_best(names):
        return config
    for name in names:
        built_in(name)  # refuses one that a run has too
    return config.model_copy(update={"best": frozen("best", config.game, config.rules)})


def pinned_name(name: str, config: Config) -> str:
    """An agent's name, with `best` as this run means it."""
    return frozen(name, config.game, config.rules, config.best)


def with_pinned_names(config: Config) -> Config:
    """The config to learn by: what it starts from and plays against go by their frozen names."""
    names = {"start_from": config.start_from, "opponent": config.opponent}
    return config.model_copy(
        update={key: pinned_name(name, config) for key, name in names.items() if name}
    )


def _names_best(names: Iterable[Any]) -> bool:
    return any(
        isinstance(name, str) and frozen(name, "", None, RELEASES[0]) != name for name in names
    )
