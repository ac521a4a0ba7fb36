"""Which model, with which settings: a config's `network`, and the same in a weights file."""

import inspect
import json
from typing import Annotated, Any, get_origin

from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError

from ...envs import InputError
from ...envs.errors import shown, unknown
from .model import Model

SHORT_KEYS = ("width", "blocks", "option_width", "option_blocks")
"""`network.width` is short for `network.settings.width`, and so on."""

Width = Annotated[int, Field(ge=8, le=4096)]
Depth = Annotated[int, Field(ge=0, le=32)]
OptionWidth = Annotated[int, Field(ge=8, le=1024)]
OptionDepth = Annotated[int, Field(ge=0, le=8)]


class NetworkSettings(BaseModel):
    """`docs/models.md` explains the kinds and their settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    kind: str = "options"
    width: int | None = None
    blocks: int | None = None
    option_width: int | None = None
    option_blocks: int | None = None
    cutoff: float = Field(default=0.0, ge=0, le=1)
    """An agent drops the actions whose probability is under this share of the likeliest one's."""
    settings: dict[str, JsonValue] = {}

    def arguments(self, model: type[Model]) -> dict[str, Any]:
        """The model's keyword arguments, checked, with those defaults that JSON can hold."""
        given = {key: getattr(self, key) for key in SHORT_KEYS if getattr(self, key) is not None}
        if twice := [key for key in given if self.settings.get(key, given[key]) != given[key]]:
            raise InputError(f"network.{twice[0]} and network.settings.{twice[0]} disagree")
        given |= self.settings
        known = parameters(model)
        for name, value in given.items():
            if name in known:
                self._check(known[name], value)
            elif not _takes_any(model):
                listed = unknown("setting", name, known) if known else "it has no settings"
                raise InputError(f"the {self.kind} model takes no {self.key(name)}; {listed}")
        for name, parameter in known.items():
            if parameter.default is parameter.empty and name not in given:
                raise InputError(f"the {self.kind} model needs {self.key(name)}")
        return {
            name: each.default for name, each in known.items() if _is_json(each.default)
        } | given

    def completed(self, model: type[Model]) -> "NetworkSettings":
        """A copy whose short keys, where they were left out, hold the model's defaults."""
        arguments = self.arguments(model)
        short = (key for key in SHORT_KEYS if key not in self.settings)
        return self.model_copy(
            update={key: arguments[key] for key in short if type(arguments.get(key)) is int}
        )

    def key(self, name: str) -> str:
        """The config key of a setting, for messages."""
        is_short = name in SHORT_KEYS and name not in self.settings
        return f"network.{name}" if is_short else f"network.settings.{name}"

    def _check(self, parameter: inspect.Parameter, value: Any) -> None:
        kind = parameter.annotation
        if kind in (int, float, bool, str) or get_origin(kind) is Annotated:
            try:
                TypeAdapter(kind).validate_python(value, strict=True)
            except ValidationError as error:
                fault, key = error.errors()[0]["msg"].lower(), self.key(parameter.name)
                raise InputError(f"config key {key}: {fault}, not {shown(value)}") from None


def parameters(model: type[Model]) -> dict[str, inspect.Parameter]:
    """The model's settings: its constructor's named parameters after the game."""
    after_game = list(inspect.signature(model.__init__).parameters.values())[2:]
    return {
        each.name: each
        for each in after_game
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    }


def _takes_any(model: type[Model]) -> bool:
    every = inspect.signature(model.__init__).parameters.values()
    return any(each.kind is each.VAR_KEYWORD for each in every)


def _is_json(value: Any) -> bool:
    try:
        return value is not None and json.loads(json.dumps(value, allow_nan=False)) == value
    except (TypeError, ValueError):
        return False
