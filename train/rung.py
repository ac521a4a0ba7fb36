"""Which `best` a run means. A release may change `best`, so a run notes the frozen name."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..agents.names import built_in, frozen
from ..agents.shipped import RELEASES
from ..envs import InputError
from ..envs.errors import unknown
from .config import Config

UNNOTED = "best-0.3"
"""What `best` was in the releases whose runs did not note it."""
_ALWAYS_STORED_THEN = {"checkpoint_seconds", "ppo", "dmc", "sb3", "evaluation"}


def noted(config: Config) -> Config:
    """The config with today's `best` in its note, if it names that agent and has no note yet."""
    if config.best is not None and config.best not in RELEASES:
        raise InputError(unknown("best", config.best, RELEASES))
    names = [config.start_from, *config.agents()]
    if config.best is not None or not _names_best(names):
        return config
    for name in names:
        built_in(name)  # refuses one that a run has too
    return config.model_copy(update={"best": frozen("best", config.game, config.rules)})


def meant(name: str, config: Config) -> str:
    """An agent's name, with `best` as this run means it."""
    return frozen(name, config.game, config.rules, config.best)


def as_meant(config: Config) -> Config:
    """The config to learn by: what it starts from and plays against go by their frozen names."""
    names = {"start_from": config.start_from, "opponent": config.opponent}
    return config.model_copy(
        update={key: meant(name, config) for key, name in names.items() if name}
    )


def with_old_best(settings: dict[str, Any]) -> dict[str, Any]:
    """A file's settings, with the note that it lacks if a run of 0.3.0 or earlier stored it."""
    if not settings.keys() >= _ALWAYS_STORED_THEN or not isinstance(
        settings["evaluation"], Mapping
    ):
        return settings
    rivals = settings["evaluation"].get("opponents")
    names = [settings.get("start_from"), settings.get("opponent")]
    names += rivals if isinstance(rivals, list) else []
    return {"best": UNNOTED} | settings if _names_best(names) else settings


def _names_best(names: Iterable[Any]) -> bool:
    return any(isinstance(name, str) and frozen(name, "", None, UNNOTED) != name for name in names)
