"""A game's options and presets, and how a user's choice of rules is checked."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from .errors import InputError, shown, unknown

Rules: TypeAlias = str | Mapping[str, Any] | None
"""A preset's name, or options with an optional "preset" key. None is the default preset."""


class Option(NamedTuple):
    choices: tuple[Any, ...] = (False, True)
    pins_deal: bool = False
    """The option only narrows how single deals are drawn, and None leaves that to chance."""

    def code(self, value: Any) -> int:
        """The value as kernels see it: a number as itself, text by its place, None as -1."""
        if value is None:
            return -1
        return self.choices.index(value) if isinstance(value, str) else int(value)


@dataclass(frozen=True)
class Rulebook:
    options: Mapping[str, Option]
    presets: Mapping[str, Mapping[str, Any]]
    """The first is the default. Each sets every option that is not a pin."""

    def resolve(self, rules: Rules) -> dict[str, Any]:
        """Every option's value; pins only where they are set."""
        if rules is not None and not isinstance(rules, str | Mapping):
            raise InputError(f"rules are a preset's name or a dict of options, not {shown(rules)}")
        given = {"preset": rules} if isinstance(rules, str) else dict(rules or {})
        preset = given.pop("preset", next(iter(self.presets)))
        presets = {name.lower(): options for name, options in self.presets.items()}
        if not isinstance(preset, str) or preset.lower() not in presets:
            raise InputError(unknown("preset", preset, self.presets))
        chosen = {name: self._checked(name, value) for name, value in given.items()}
        merged = {**presets[preset.lower()], **chosen}
        return {name: merged[name] for name in self.options if merged.get(name) is not None}

    def without_pins(self, rules: Mapping[str, Any]) -> dict[str, Any]:
        """The options that say how the game is played."""
        return {name: value for name, value in rules.items() if not self.options[name].pins_deal}

    def describe(self, rules: Mapping[str, Any]) -> str:
        """Resolved rules in short: the preset's name, if they are one."""
        for name, preset in self.presets.items():
            if preset == rules:
                return name
        return ",".join(f"{name}={_written(value)}" for name, value in rules.items())

    def _checked(self, name: str, value: Any) -> Any:
        if name not in self.options:
            raise InputError(unknown("option", name, [*self.options, "preset"]))
        option = self.options[name]
        if value is None and option.pins_deal:
            return None
        for choice in option.choices:
            # Compared as written, so that 1 is not true, and level 5 is level "5".
            if _written(choice).lower() == _written(value).lower():
                return choice
        choices = ", ".join(map(_written, option.choices))
        raise InputError(f"option {name} must be one of {choices}, not {shown(value)}")


def _written(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)
