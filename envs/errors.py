"""The errors that bad input raises, and the checks that every entry point shares."""

import difflib
import json
import reprlib
from collections.abc import Collection, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from .messages import COMMA, LANGUAGES, join, message

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 120
_BRIEF.maxlevel = 2


class InputError(ValueError):
    """Something that the user supplied is wrong. The message says what."""

    @property
    def message(self) -> str:
        """As `str(error)`, but still a `Message` if it was raised with one."""
        return self.args[0] if len(self.args) == 1 and isinstance(self.args[0], str) else str(self)


class IllegalMove(InputError):
    """A move or action that the rules refuse. The game is unchanged."""

    reason: str | None = None
    """From `Table.play`: the rule alone, without who tried what."""


class PolicyError(InputError):
    """An agent failed to choose an action."""

    record: dict[str, Any] | None = None
    """The record of the deal, up to the move that the agent failed to make."""
    row: int | None = None
    """The row of the batch in which the agent failed, if it knows."""

    def at(self, record: dict[str, Any]) -> "PolicyError":
        """Attach the record of the deal in which the agent failed. Returns the error, to raise."""
        self.record = record
        self.add_note(f"The record of the deal so far: {json.dumps(record)}")
        return self


class BrokenRule(PolicyError, IllegalMove):
    """An agent chose an illegal action."""


def shown(value: object) -> str:
    """A user's value for a message, shortened if it is long."""
    return _BRIEF.repr(value)


def unknown(kind: str, name: object, known: Collection[str]) -> str:
    """A message for a name that is not known, suggesting the nearest that is."""
    nearest = difflib.get_close_matches(shown(name).strip("'").lower(), known, n=1, cutoff=0.5)
    return message(
        "unknown {kind} {name}: {hint}(choose from {known})",
        kind=kind,
        name=shown(name),
        hint=message("did you mean '{name}'? ", name=nearest[0]) if nearest else "",
        known=join(COMMA, known),
    )


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number and (high is None or number <= high):
            return number
    span = f"of at least {low}" if high is None else f"from {low} to {high}"
    raise InputError(f"{name} must be a whole number {span}, not {shown(value)}")


def checked_indices(name: str, value: Any, size: int, rising: bool = True) -> np.ndarray:
    """`value` as int64 indices into an array of this size. Kernels do not check theirs."""
    given = np.asarray(value)
    if given.ndim == 1 and (given.dtype.kind in "iu" or not given.size):
        indices = given.astype(np.int64)
        if not indices.size:
            return indices
        low, high = (indices[0], indices[-1]) if rising else (indices.min(), indices.max())
        if low >= 0 and high < size and (not rising or (indices[1:] > indices[:-1]).all()):
            return indices
    raise InputError(f"{name} must be {'rising ' * rising}whole numbers from 0 to {size - 1}")


def check_keys(
    name: str, value: Any, required: Collection[str], optional: Collection[str] = ()
) -> None:
    """Refuse anything but a mapping with all required keys and no strange ones."""
    if not isinstance(value, Mapping):
        raise InputError(f"a {name} is an object with the keys {', '.join(required)}")
    known = [*required, *optional]
    for key in value:
        if key not in known:
            raise InputError(unknown(f"{name} key", key, known))
    for key in required:
        if key not in value:
            raise InputError(f"the {name} has no {key!r}")


def checked_language(language: Any) -> str:
    """The code of a language that messages can be had in, or an `InputError`."""
    if not isinstance(language, str) or language not in LANGUAGES:
        raise InputError(unknown("language", language, LANGUAGES))
    return language
