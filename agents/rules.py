"""Which rules a batch of decisions is played under, and whether an agent was trained for them."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..envs import Game, Rules
from ..envs.inputs import Inputs

_OTHER_FLAGS = {"one_deck": ("decks", (2, 1))}
"""Fields of an observation that show an option under another name, with its values for 0 and 1."""


def rule_sets(game: Game, rules: Rules | Sequence[Rules]) -> list[dict[str, Any]]:
    """Some rules, or each of a mix, in full and without pins."""
    mix: Any = rules if isinstance(rules, list | tuple) else [rules]
    return [game.rulebook.without_pins(game.rulebook.resolve(each)) for each in mix]


def rules_in(inputs: Inputs, assumed: Mapping[str, Any]) -> list[tuple[dict[str, Any], np.ndarray]]:
    """Each set of rules among these decisions, with its places.

    Bare observations show only some options, and the rest are `assumed`.
    """
    game, vectors, read = inputs.game, inputs.rules, _given_options
    if vectors is None:
        vectors, read = inputs.observation[:, list(_shown_columns(game))], _shown_options
    if not len(vectors):
        return []
    if (vectors == vectors[0]).all():
        return [({**assumed, **read(game, vectors[0].tobytes())}, np.arange(len(vectors)))]
    distinct, which = np.unique(vectors, axis=0, return_inverse=True)
    return [
        ({**assumed, **read(game, vector.tobytes())}, np.flatnonzero(which == number))
        for number, vector in enumerate(distinct)
    ]


def with_shown_options(inputs: Inputs, assumed: Mapping[str, Any]) -> np.ndarray:
    """[n, size] Rule inputs for bare observations: the `assumed` ones, but for what they show."""
    game = inputs.game
    vectors = np.zeros((len(inputs), game.rule_inputs.size), np.int8)
    for rules, places in rules_in(inputs, assumed):
        vectors[places] = game.rule_inputs.of_rules(rules)
    return vectors


def shows_its_rules(inputs: Inputs) -> bool:
    """Whether the observations agree with the rules that came beside them."""
    return inputs.rules is None or all(
        (inputs.observation[places, column] == values.index(rules[option])).all()
        for rules, places in rules_in(inputs, {})
        for column, (option, values) in _shown_columns(inputs.game).items()
    )


@functools.cache
def _given_options(game: Game, vector: bytes) -> dict[str, Any]:
    fields = game.rule_inputs.split(np.frombuffer(vector, np.int8)) if vector else {}
    return {
        name: game.rulebook.options[name].choices[flags.argmax()] if flags.ndim else bool(flags)
        for name, flags in fields.items()
    }


@functools.cache
def _shown_options(game: Game, flags: bytes) -> dict[str, Any]:
    shown = zip(_shown_columns(game).values(), flags, strict=True)
    return {option: values[flag] for (option, values), flag in shown}


@functools.cache
def _shown_columns(game: Game) -> dict[int, tuple[str, tuple[Any, Any]]]:
    """The places in the observation that show an option, each with it and its two values."""
    columns, options, layout = {}, game.rulebook.options, game.observation
    played = {field.name for field in game.rule_inputs.fields}
    for field in layout.fields:
        name, values = _OTHER_FLAGS.get(field.name, (field.name, (False, True)))
        is_flag = (field.shape, field.low, field.high) == ((), 0, 1)
        if is_flag and name in played and {*values} == {*options[name].choices}:
            columns[int(layout.each(field.__eq__).argmax())] = name, values
    return columns
