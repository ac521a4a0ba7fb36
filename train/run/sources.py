"""The rivals, teachers and records that a run reads by name, which must stay what they were."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from typing import Any

from ...agents.core.names import Searcher, is_built_in, members, names_code
from ...agents.core.registry import imported
from ...agents.custom.fingerprints import definitions_of
from ...agents.migrations.runs import checkpoint_notes
from ...agents.weights.run_folder import RunFiles
from ...envs import InputError

_READ: dict[int, tuple[Any, str]] = {}
"""By its id, each `module:name` that has been read, with its code."""


def digests(fingerprints: Mapping[str, str]) -> dict[str, str]:
    """By name, of all that can change: a built-in agent goes by a frozen name."""
    names = (name for team in fingerprints for name in members(team))
    code = {f"the code of {name}": _code(name) for name in names if names_code(name)}
    return {
        name: _digest(fingerprint)
        for name, fingerprint in {**fingerprints, **code}.items()
        if fingerprint and not _is_ours(name)
    }


def checked_sources(folder: RunFiles, now: Mapping[str, str]) -> dict[str, str]:
    """All that the run has read, in any of its stages, once sure that `now` agrees with that."""
    before, whole = {}, folder.whole()
    for part in whole.stages() or [folder]:
        if part.has_trained and part.checkpoint.exists():
            before |= json.loads(checkpoint_notes(part)["sources"])
    for name in now:
        if before.get(name, now[name]) != now[name]:
            raise InputError(
                f"{name} has changed since the run in {whole.path} first read it: put that back, "
                f"or begin a new run with start_from = '{whole.path}'"
            )
    return before | dict(now)


def _code(name: str) -> str:
    """The text of the user's functions and classes that it reaches."""
    thing = imported(name)
    # Read once, since its files may be edited meanwhile, and playing may lead it to more.
    if id(thing) not in _READ:
        _READ[id(thing)] = thing, "".join(sorted(set(map(_text_of, definitions_of(thing)))))
    return _READ[id(thing)][1]


def _text_of(definition: Any) -> str:
    """Its text, since bytecode changes with Python."""
    try:
        return inspect.getsource(definition)
    except (OSError, TypeError):  # it was typed at a prompt
        return ""


def _digest(fingerprint: str) -> str:
    return hashlib.sha256(fingerprint.encode()).hexdigest()


def _is_ours(name: str) -> bool:
    searcher = Searcher.named(name)
    return is_built_in(searcher.network if searcher and searcher.network else name)
