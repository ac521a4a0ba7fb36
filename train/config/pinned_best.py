"""Which `best` a run means. A release may change `best`, so a run pins its frozen name."""

from ...agents.core.names import built_in, frozen
from ...agents.shipped import RELEASES
from ...envs import InputError
from ...envs.errors import unknown
from .schema import Config


def with_best_pinned(config: Config) -> Config:
    """The config with `best` set to today's, if it names that agent and has pinned none yet."""
    if config.best is not None and config.best not in RELEASES:
        raise InputError(unknown("best", config.best, RELEASES))
    names = [*filter(None, [config.start_from]), *config.agents()]
    names_best = any(frozen(name, "", None, RELEASES[0]) != name for name in names)
    if config.best is not None or not names_best:
        return config
    for name in names:
        built_in(name)  # refuses one that a run has too
    return config.model_copy(update={"best": frozen("best", config.game, config.rules)})


def pinned_name(name: str, config: Config) -> str:
    """An agent's name, with `best` as this run means it."""
    return frozen(name, config.game, config.rules, config.best)


def with_pinned_names(config: Config) -> Config:
    """The config with `start_from` and the agents in its games under their frozen names."""
    names = {"start_from": config.start_from, **config.frozen_agents()}
    return config.model_copy(
        update={key: pinned_name(name, config) for key, name in names.items() if name}
    )
