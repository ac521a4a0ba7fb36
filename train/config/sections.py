"""The parts that a config and an algorithm's settings are made of."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    """A table of a config. It refuses unknown keys and wrong types."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _with_whole_schedules(cls, given: Any) -> Any:
        """So that a config may give half of a schedule."""
        if not isinstance(given, dict):
            return given
        return given | {
            name: field.default.model_dump() | given[name]
            for name, field in cls.model_fields.items()
            if isinstance(field.default, Schedule) and isinstance(given.get(name), dict)
        }

    def agents(self) -> list[str]:
        """The agents that it names, so that a run can note `best` and ask before it runs code."""
        return []


class Schedule(Section):
    """A value that moves geometrically from `start` to `end`, and then stays."""

    start: Positive
    end: Positive

    def at(self, fraction: float) -> float:
        return self.start * (self.end / self.start) ** min(fraction, 1)


class Machine(Section):
    """What a run found where its settings were open. With it, a stored config repeats the run."""

    device: str | None = None
    threads: int | None = Field(default=None, ge=1, le=256)
    ranks: int = Field(default=1, ge=1)


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat = {}
    for key, value in settings.items():
        is_table = isinstance(value, dict) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat


def without(settings: Mapping[str, Any], keys: Collection[str], prefix: str = "") -> dict[str, Any]:
    """Nested settings, less these dotted keys."""
    return {
        key: without(value, keys, f"{prefix}{key}.") if isinstance(value, dict) else value
        for key, value in settings.items()
        if prefix + key not in keys
    }


def merged(settings: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Table by table. Where both have a key, `over` decides."""
    result = dict(settings)
    for key, value in over.items():
        are_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if are_tables else value
    return result
