"""The parts that a config and an algorithm's settings are made of."""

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
