"""A game's options as numbers, for a network that plays under several rules."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..kernels.layout import Field, Layout
from ..kernels.row import Rows
from ..options import Option, Rulebook


class RuleInputs(Layout):
    """A field for each option that is not a pin: a flag, or one-hot over its choices."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._options = {
            name: option for name, option in rulebook.options.items() if not option.pins_deal
        }
        super().__init__(*(_field(name, option) for name, option in self._options.items()))

    def of_rules(self, rules: Mapping[str, Any]) -> np.ndarray:
        """[size] For resolved rules."""
        flags = [
            rules[name] == choice
            for name, option in self._options.items()
            for choice in _marked(option)
        ]
        return np.array(flags, np.int8)

    def of_rows(self, rows: Rows) -> np.ndarray:
        """[rows, size]"""
        flags = [
            rows["rules"][name] == option.code(choice)
            for name, option in self._options.items()
            for choice in _marked(option)
        ]
        return np.ascontiguousarray(np.array(flags, np.int8).reshape(self.size, len(rows)).T)


def _is_flag(option: Option) -> bool:
    return all(isinstance(choice, bool) for choice in option.choices)


def _marked(option: Option) -> tuple[Any, ...]:
    """The choices that each get a number in the vector."""
    return (True,) if _is_flag(option) else option.choices


def _field(name: str, option: Option) -> Field:
    if _is_flag(option):
        return Field(name, (), "the option is on")
    return Field(name, (len(option.choices),), " or ".join(map(str, option.choices)))
