"""The inputs that weights were trained on. They get the same ones from every later release."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ...envs import Game, InputError, get_game
from ...envs.kernels.layout import Layout
from .features import describer


class Interface(BaseModel):
    """What a network takes and gives. It is stored with the weights."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rule_inputs: tuple[str, ...]
    """Each column's option and choice, as `decks=1`."""
    history_version: int | None
    features: int = Field(ge=0)
    """How many there were for each action. Later ones come after them."""
    embedding: int | None = Field(default=None, ge=1)
    """The width of what the model returns beside its logits."""

    @staticmethod
    def current(game: Game) -> "Interface":
        return Interface(
            rule_inputs=tuple(rule_columns(game)),
            history_version=None if game.history is None else game.history.version,
            features=describer(game).layout.size,
        )

    def rule_indices(self, game: Game) -> np.ndarray:
        """Where its columns are among the game's rule inputs."""
        columns = rule_columns(game)
        if strange := [name for name in self.rule_inputs if name not in columns]:
            raise InputError(
                f"the weights read the option {strange[0]}, which this release's {game.name} lacks"
            )
        return np.array([columns.index(name) for name in self.rule_inputs], np.int64)


def rule_columns(game: Game) -> list[str]:
    """The name of each of the game's rule inputs. A flag has one, for being on."""
    return [
        f"{field.name}={choice}"
        for field in game.rule_inputs.fields
        for choice in (game.rulebook.options[field.name].choices if field.shape else [True])
    ]


class _GameAsTrained(Game):
    """A model sizes its layers by its game, so the game must look as it did in training."""

    interface: Interface

    def __reduce__(self) -> tuple[Any, ...]:
        return as_trained, (get_game(self.name), self.interface)


def as_trained(game: Game, interface: Interface) -> Game:
    """The game with just the rule inputs and features of this interface."""
    today = Interface.current(game)
    if (interface.rule_inputs, interface.features) == (today.rule_inputs, today.features):
        return game
    interface.rule_indices(game)  # refuses an option that the game has lost
    older = object.__new__(_GameAsTrained)
    layout = _rule_layout(game, interface.rule_inputs)
    vars(older).update(vars(game), rule_inputs=layout, interface=interface)
    return older


def _rule_layout(game: Game, columns: Sequence[str]) -> Layout:
    today, fields = {field.name: field for field in game.rule_inputs.fields}, []
    for name, group in itertools.groupby(column.partition("=")[0] for column in columns):
        size = len(list(group))
        fields.append(today[name]._replace(shape=(size,) if size > 1 or today[name].shape else ()))
    return Layout(*fields)


def feature_layout(game: Game) -> Layout:
    """The layout of `inputs.features`: its `size`, and `fields` that name and explain each part.

    In a model, pass the `game` that its constructor got. Older weights then get the layout that
    they were trained on.

    >>> from paizhuo import envs
    >>> from paizhuo.agents import models
    >>> [field.name for field in models.feature_layout(envs.get_game("banzipao")).fields[:3]]
    ['passes', 'kind', 'size']
    """
    layout = describer(get_game(game.name)).layout
    if not isinstance(game, _GameAsTrained):
        return layout
    offsets = itertools.accumulate(layout.dtype[field.name].itemsize for field in layout.fields)
    ends = zip(layout.fields, offsets, strict=True)
    return Layout(*(field for field, end in ends if end <= game.interface.features))


def summary_layout(game: Game) -> Layout:
    """The layout of `inputs.summary`. In a game without a summary it is the observation's."""
    return describer(get_game(game.name)).summary


def signal_layouts(game: Game) -> tuple[Layout, Layout]:
    """The layouts of `inputs.signals` and of `inputs.action_signals`, in that order."""
    return describer(get_game(game.name)).signal_layouts
