"""Which rules a batch of decisions is played under, and whether an agent was trained for them."""

import functools
import operator
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...envs import Game, InputError, Rules
from ...envs.core.inputs import Inputs
from ..knowledge import knowledge_of
from ..knowledge.declaration import Sign


def rule_sets(game: Game, rules: Rules | Sequence[Rules]) -> list[dict[str, Any]]:
    """Some rules, or each of a mix, in full and without pins."""
    mix: Any = rules if isinstance(rules, list | tuple) else [rules]
    return [game.rulebook.without_pins(game.rulebook.resolve(each)) for each in mix]


def check_trained_rules(
    name: str, game: Game, trained: Rules | Sequence[Rules], rules: Rules, refuses: bool
) -> None:
    """Warn if an agent meets rules that it was not trained under, or raise if it `refuses`."""
    known, (played,) = rule_sets(game, trained), rule_sets(game, rules)
    if played not in known:
        describe = game.rulebook.describe
        names = " and ".join(dict.fromkeys(map(describe, known)))
        fault = f"{name} was trained under the rules {names}, not {describe(played)}"
        if refuses:
            raise InputError(f"{fault}, and its table has no positions of other rules")
        warnings.warn(fault, stacklevel=4)


def rules_in(
    inputs: Inputs, expected: Sequence[Mapping[str, Any]]
) -> list[tuple[dict[str, Any], np.ndarray]]:
    """Each set of rules among these decisions, with the indices of its decisions.

    Bare observations show only some options. The rest are those of the rules that agree best with
    what is shown: one of the `expected`, or else a preset.
    """
    game, given = inputs.game, inputs.rules
    if given is not None:
        return [(dict(_given_options(game, each)), indices) for each, indices in _alike(given)]
    candidates, found = [*expected, *_presets(game)], []
    for shown, indices in _shown_options(inputs):
        agreement = [sum(each[name] == shown[name] for name in shown) for each in candidates]
        nearest = candidates[agreement.index(max(agreement))]
        found.append((game.rulebook.without_pins(nearest) | shown, indices))
    return found


def with_shown_options(inputs: Inputs, expected: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """[n, size] Rule inputs for bare observations, as `rules_in` reads them."""
    game = inputs.game
    vectors = np.zeros((len(inputs), game.rule_inputs.size), np.int8)
    for rules, indices in rules_in(inputs, expected):
        vectors[indices] = game.rule_inputs.of_rules(rules)
    return vectors


def shows_its_rules(inputs: Inputs) -> bool:
    """Whether the observations agree with the rules that came beside them."""
    return inputs.rules is None or all(
        shown.items() <= rules.items()
        for rules, indices in rules_in(inputs, ())
        for shown, _ in _shown_options(inputs.take(indices))
    )


def _alike(vectors: np.ndarray) -> list[tuple[bytes, np.ndarray]]:
    """Each distinct row, with the indices at which it stands."""
    if (vectors == vectors[:1]).all():
        return [(first.tobytes(), np.arange(len(vectors))) for first in vectors[:1]]
    distinct, which = np.unique(vectors, axis=0, return_inverse=True)
    return [(row.tobytes(), np.flatnonzero(which == kind)) for kind, row in enumerate(distinct)]


@functools.cache
def _presets(game: Game) -> list[dict[str, Any]]:
    """The newest first: it may add a fine that no observation shows, which is safer to expect."""
    return rule_sets(game, [*game.rulebook.presets][::-1])


@functools.cache
def _given_options(game: Game, vector: bytes) -> dict[str, Any]:
    fields = game.rule_inputs.split(np.frombuffer(vector, np.int8)) if vector else {}
    return {
        name: game.rulebook.options[name].choices[flags.argmax()] if flags.ndim else bool(flags)
        for name, flags in fields.items()
    }


def _shown_options(inputs: Inputs) -> list[tuple[dict[str, Any], np.ndarray]]:
    signs, seen = _signs(inputs.game), inputs.game.observation.records(inputs.observation)
    flags = np.array([read(seen) for read, _ in signs.values()], np.int8)
    found = []
    for vector, indices in _alike(flags.reshape(len(signs), len(inputs)).T):
        options = {name: signs[name][1][flag] for name, flag in zip(signs, vector, strict=True)}
        found.append(({name: it for name, it in options.items() if it is not None}, indices))
    return found


@functools.cache
def _signs(game: Game) -> dict[str, Sign]:
    """By option: a flag of its own name in the observation, or what the game says shows it."""
    played = {field.name for field in game.rule_inputs.fields if not field.shape}
    flags: dict[str, Sign] = {
        field.name: (operator.itemgetter(field.name), (False, True))
        for field in game.observation.fields
        if field.name in played and (field.shape, field.low, field.high) == ((), 0, 1)
    }
    return {**flags, **knowledge_of(game).rule_signs}
