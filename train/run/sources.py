"""The rivals, teachers and records that a run reads by name, which must stay what they were."""

import functools
import hashlib
import inspect
import json
import sys
from collections.abc import Mapping
from typing import Any

from ...agents.core.names import Searcher, is_built_in, names_code
from ...agents.core.registry import imported
from ...agents.migrations.runs import checkpoint_notes
from ...agents.weights.run_folder import RunFiles
from ...envs import InputError


def digests(fingerprints: Mapping[str, str]) -> dict[str, str]:
    """By name, of all that can change: a built-in agent goes by a frozen name."""
    code = {f"the code of {name}": _code(name) for name in fingerprints if names_code(name)}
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
    thing = inspect.unwrap(imported(name))
    return _text_of(thing if inspect.isclass(thing) or inspect.isfunction(thing) else type(thing))


@functools.cache
def _text_of(definition: Any) -> str:
    """Its text, since bytecode changes with Python. Read once, as the file may be edited later."""
    if str(definition.__module__).partition(".")[0] in ("paizhuo", *sys.stdlib_module_names):
        return ""
    try:
        return inspect.getsource(definition)
    except (OSError, TypeError):  # it was typed at a prompt
        return ""


def _digest(fingerprint: str) -> str:
    return hashlib.sha256(fingerprint.encode()).hexdigest()


def _is_ours(name: str) -> bool:
    searcher = Searcher.named(name)
    return is_built_in(searcher.network if searcher and searcher.network else name)
