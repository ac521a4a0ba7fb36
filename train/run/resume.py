"""What a resumed run may change, and the checks that it changes nothing else."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors

from ...agents.migrations.runs import settings_shown_by
from ...agents.weights import files
from ...agents.weights.run_folder import Clock, RunFiles
from ...envs import InputError, get_game
from ...envs.system.dotted_keys import flattened
from ..algorithms import ALGORITHMS
from ..config.load import config_of
from ..config.pinned_best import with_pinned_names
from ..config.schema import Config

HARDWARE = ("device", "precision", "processes", "threads", "machine")
MAY_CHANGE = ("minutes", "updates", "checkpoint_seconds", "evaluation", *HARDWARE)
"""The settings that a resumed run may change. The others decide what it learns."""

_KEPT_IN_TABLES = (
    ("evaluation", {"seconds", "updates"}),
    *(("evaluation", {key}) for key in ("deals", "opponents", "exploitability")),
    ("snapshots", {"keep"}),
)
"""Each is a table and some of its keys, which stay as saved unless one of them is given."""

Change = tuple[str, Any, Any]
"""A dotted key, the value that it had, and the one that it is given."""


def forbidden_change(before: Config, now: Config) -> Change | None:
    """The first setting that differs and may not, if there is one."""
    free: set[str] = {*MAY_CHANGE}
    if before.best is None:  # it may come to be evaluated against `best`
        free.add("best")
    if not before.snapshots.share and not now.snapshots.share:  # then they bear on nothing learned
        free.add("snapshots")
    if before.stages is not None and now.stages is not None:  # each is checked once it has begun
        free.add("stages")
    return _first_change(*(each.model_dump(exclude=free) for each in (before, now)))


def with_kept_settings(config: Config, saved: Config, run: RunFiles, hardware: bool) -> Config:
    """The config, with the saved values of the settings that may change and that it leaves out."""
    clock = Clock(0, 0, 0.0)
    with contextlib.suppress(InputError):  # it may have no checkpoint yet
        clock = run.clock()
    # Whoever resumes a run that has spent its budget means it to go on.
    has_updates = clock.updates < (saved.updates or 0)
    has_minutes = clock.seconds < 60 * saved.minutes or saved.minutes > config.minutes
    keys = ["checkpoint_seconds", *["updates"] * has_updates, *["minutes"] * has_minutes]
    keys += ["device", "precision", "processes", "threads"] * hardware
    kept = config.model_copy(deep=True)
    kept.best = config.best or saved.best
    for key in set(keys) - config.model_fields_set:
        setattr(kept, key, getattr(saved, key))
    for table, together in _KEPT_IN_TABLES:
        if getattr(config, table).model_fields_set & together:
            continue
        values = getattr(saved, table).model_dump(include=together)
        setattr(kept, table, getattr(kept, table).model_copy(update=values))
        for name, stage in (kept.stages or {}).items():
            old, own = (saved.stages or {}).get(name, {}).get(table, {}), stage.get(table, {})
            if old.keys() & together and not own.keys() & together:
                stage[table] = own | {key: old[key] for key in old.keys() & together}
    return kept


def check_checkpoint(path: Path, config: Config) -> None:
    """Refuse settings that the checkpoint was not trained with, whatever `config.toml` now says."""
    change = _change_from_checkpoint(path, config)
    if change is not None:
        key, before, now = change
        raise InputError(
            f"{path} was trained with {key} = {before!r}, and cannot be resumed with {now!r}: "
            f"put its config.toml back, or begin a new run with start_from = '{path.parent}'"
        )


def _change_from_checkpoint(path: Path, config: Config) -> Change | None:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
    except (OSError, safetensors.SafetensorError) as error:
        raise InputError(
            f"cannot read {path} ({error}); to go on from the run's weights, "
            f"begin a new run with start_from = '{path.parent}'"
        ) from error
    if "config" in metadata:
        return forbidden_change(config_of(metadata["config"], path), with_pinned_names(config))
    # It is of 0.3.0 or earlier, and only some of its settings can be told.
    game = get_game(config.game)
    label, _, training = files.read(path, game)
    if unlike := label.unlike(config.network):
        return unlike[0]
    samples = game.mixed_strategy and ALGORITHMS.find(config.algorithm).learns_policy
    if samples and label.network.cutoff != config.network.cutoff:
        return "network.cutoff", label.network.cutoff, config.network.cutoff
    shown = {"rules": game.rulebook.resolve(label.rules), **settings_shown_by(training)}
    return _first_change(shown, config.model_dump(include=set(shown)))


def _first_change(before: Mapping[str, Any], now: Mapping[str, Any]) -> Change | None:
    old, new = flattened(before), flattened(now)
    changes = ((key, old.get(key), new.get(key)) for key in old | new)
    return next((change for change in changes if change[1] != change[2]), None)
