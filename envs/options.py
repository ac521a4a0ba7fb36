"""A game's options and presets, and how a user's choice of rules is read and checked."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from .errors import InputError, shown, unknown

Rules: TypeAlias = str | Mapping[str, Any] | None
"""Text such as "standard,decks=1", or options with an optional "preset" key. None is the default
preset."""

# Not 1 and 0: in `banker=0` that would look like a seat.
_FLAG_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_UNSET_WORDS = ("none", "null", "random")


class Option(NamedTuple):
    """One way in which a game's rules can vary: on or off, or one of `choices`.

    Kernels read it as `s.rules.NAME`, where it is a number: see `code`.
    """

    choices: tuple[Any, ...] = (False, True)
    """The values that it can have."""
    pins_deal: bool = False
    """The option only narrows how single deals are drawn, and None leaves that to chance."""
    default: Any = None
    """For an option that is newer than its game: the choice that plays as before it came."""
    edition: int = 0
    """Options that came together share a number. A record names no later ones than it needs."""
    spellings: Mapping[str, Any] | None = None
    """Other words for the choices, in lower case."""

    def code(self, value: Any) -> int:
        """The value as kernels see it: a number as itself, text as its index, and None as -1."""
        if value is None:
            return -1
        return self.choices.index(value) if isinstance(value, str) else int(value)

    def read(self, name: str, value: Any) -> Any:
        """The choice that a user means. Values are compared as written, so level 5 is "5"."""
        word = _plain(_written(value))
        if self.pins_deal and word in _UNSET_WORDS:
            return None
        known = {_plain(_written(choice)): choice for choice in self.choices}
        known |= self.spellings or {}
        for spelling in (word, _FLAG_WORDS.get(word)):
            if spelling in known:
                return known[spelling]
        choices = ", ".join(map(_written, self.choices))
        raise InputError(f"option {name} must be one of {choices}, not {shown(value)}")


@dataclass(frozen=True)
class Rulebook:
    """A game's options, and its presets: named sets of their values.

    >>> book = Rulebook({"ante": Option((1, 2))}, {"house": {"ante": 1}})
    >>> book.resolve("ante=2"), book.describe({"ante": 2})
    ({'ante': 2}, 'house,ante=2')
    """

    options: Mapping[str, Option]
    """By name."""
    presets: Mapping[str, Mapping[str, Any]]
    """The first is the default. Each sets every option that has no default and is not a pin."""

    def resolve(self, rules: Rules) -> dict[str, Any]:
        """The value of every option, by name. One that `pins_deal` is left out unless it is set."""
        if rules is not None and not isinstance(rules, str | Mapping):
            raise InputError(f"rules are a preset's name or a dict of options, not {shown(rules)}")
        given = read_options(rules) if isinstance(rules, str) else _by_name((rules or {}).items())
        preset = given.pop("preset", next(iter(self.presets)))
        presets = {_plain(name): options for name, options in self.presets.items()}
        if not isinstance(preset, str) or _plain(preset) not in presets:
            raise InputError(unknown("preset", preset, self.presets))
        merged = {name: option.default for name, option in self.options.items()}
        merged |= presets[_plain(preset)]
        merged |= dict(self._checked(name, value) for name, value in given.items())
        return {name: value for name, value in merged.items() if value is not None}

    def without_pins(self, rules: Mapping[str, Any]) -> dict[str, Any]:
        """The options that say how the game is played, without those that only narrow the deal."""
        return {name: value for name, value in rules.items() if not self.options[name].pins_deal}

    def nearest(self, rules: Rules) -> str:
        """The preset that shares the most options with the rules; on a tie, the earlier options."""
        played = self.without_pins(self.resolve(rules))
        return max(self.presets, key=lambda preset: likeness(self.resolve(preset), played))

    def describe(self, rules: Rules) -> str:
        """The nearest preset and what differs from it, as text that `resolve` reads back."""
        preset = self.nearest(rules)
        usual, chosen = self.resolve(preset), self.resolve(rules)
        changed = [name for name in chosen if usual.get(name) != chosen[name]]
        return ",".join([preset, *(f"{name}={_written(chosen[name])}" for name in changed)])

    def recorded(self, rules: Rules) -> dict[str, Any]:
        """The rules as a record names them: without newer options that are at their defaults."""
        chosen = [(name, self.options[name], value) for name, value in self.resolve(rules).items()]
        used = [option.edition for _, option, value in chosen if value != option.default]
        return {name: value for name, option, value in chosen if option.edition <= max([0, *used])}

    def _checked(self, typed: Any, value: Any) -> tuple[str, Any]:
        for name, option in self.options.items():
            if _plain(name) == typed:
                return name, option.read(name, value)
        raise InputError(unknown("option", typed, [*self.options, "preset"]))


def likeness(rules: Mapping[str, Any], wanted: Mapping[str, Any]) -> list[int]:
    """A sort key: how many options the rules have as wanted, and then which."""
    same = [value == wanted[name] for name, value in rules.items()]
    return [sum(same), *same]


def read_options(text: str) -> dict[str, Any]:
    """`standard,decks=1` as a dict of options, whose names and values are not yet checked."""
    words = re.findall(r"[^\s,、;]+", re.sub(r"\s*=\s*", "=", _plain(text)))
    if not words:
        raise InputError(f"rules are a preset's name, options such as a=true, or both: {text!r}")
    pairs = (word.partition("=") for word in words)
    return _by_name((name, value) if equals else ("preset", name) for name, equals, value in pairs)


def _by_name(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    named = {}
    for typed, value in pairs:
        name = _plain(typed).replace("-", "_") if isinstance(typed, str) else typed
        if name in named and _written(named[name]) != _written(value):
            raise InputError(
                f"the rules give {name} twice: as {shown(named[name])} and as {shown(value)}"
            )
        named[name] = value
    return named


def _plain(text: str) -> str:
    """The text in lower case, with full-width characters as ASCII."""
    return unicodedata.normalize("NFKC", text).strip().lower()


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
