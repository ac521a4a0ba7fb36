"""Checks what users give to an agent, and the arrays that their own code gives back."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ...envs import Game, InputError, PolicyError, Table, View
from ...envs.core.inputs import Histories, Inputs
from ...envs.errors import shown
from ...envs.kernels.layout import Layout
from .trained_rules import shows_its_rules

MOST_MOVES = 256


def view_to_move(name: str, game: Game, position: View | Table) -> View:
    """The view from which the agent of this name is to move, if there is a move for it to make."""
    if not isinstance(position, View | Table):
        raise InputError(f"{name} takes a view or a table, not {type(position).__name__}")
    if position.game is not game:
        raise InputError(f"{name} plays {game.name}, not {position.game.name}")
    view = position.view() if isinstance(position, Table) else position
    if view.to_move is None:
        raise InputError("the game is over, so there is no move to make")
    if view.to_move != view.seat:
        raise InputError(
            f"this is the view of seat {view.seat}, and seat {view.to_move} is to move"
        )
    return view


def checked_moves(moves: Any) -> list[str]:
    """The moves given to `Agent.evaluate`, each once. Their legality is checked later."""
    if isinstance(moves, str) or not isinstance(moves, Iterable):
        raise InputError(f"moves are a list of whole moves, not {shown(moves)}")
    listed = [*itertools.islice(moves, MOST_MOVES + 1)]
    if not 0 < len(listed) <= MOST_MOVES:
        raise InputError(f"evaluate takes from 1 to {MOST_MOVES} moves")
    if strange := [each for each in listed if not isinstance(each, str)]:
        raise InputError(f"a move is text, not {shown(strange[0])}")
    return [*dict.fromkeys(listed)]


def views_for(name: str, inputs: Inputs) -> list[View]:
    """The views of these decisions, for an agent that cannot do without them."""
    if inputs.views is None:
        raise InputError(f"{name} needs a table or a view, not arrays: call its move(view)")
    return inputs.views


def checked_inputs(
    name: str, game: Game, observation: Any, action_mask: Any, history: Any, rules: Any
) -> Inputs:
    """The arguments of `Agent.act` as inputs, if they are sound."""
    seen, mask = np.atleast_2d(observation), np.atleast_2d(action_mask)
    layout, rows = game.observation, len(seen)
    if seen.shape != (rows, layout.size) or mask.shape != (rows, game.actions):
        raise InputError(
            f"{game.name} has observations of {layout.size} and masks of {game.actions} "
            f"numbers a row, but {name} was given shapes {seen.shape} and {mask.shape}"
        )
    if not _fits(seen, layout):
        raise InputError(f"{name} was given values that no {game.name} observation has")
    mask = np.ascontiguousarray(mask, np.bool_)
    if not (has_action := mask.any(axis=1)).all():
        raise InputError(f"row {has_action.argmin()} has no legal action: it is not to move")
    inputs = Inputs.of_arrays(
        game,
        np.ascontiguousarray(seen, np.int8),
        mask,
        None if history is None else _checked_history(game, history, rows),
        None if rules is None else _checked_rules(game, rules, rows),
    )
    if not shows_its_rules(inputs):
        raise InputError(
            f"{name} was given rules that are not the rules that the observation shows"
        )
    return inputs


def _fits(values: np.ndarray, layout: Layout) -> bool:
    numbers = values.dtype.kind in "iuf"
    return numbers and bool(((layout.low <= values) & (values <= layout.high)).all())


def _checked_history(game: Game, history: Any, rows: int) -> Histories:
    """From a view's events, a padded batch of them, or all that `Batch.history` returns."""
    if game.history is None:
        raise InputError(f"{game.name} has no history")
    events, lengths = history if isinstance(history, tuple) else (history, None)
    events, size = np.asarray(events), game.history.size
    events = events[None] if events.ndim == 2 else events
    if events.ndim != 3 or (len(events), events.shape[2]) != (rows, size):
        raise InputError(
            f"the history must have shape ({rows}, events, {size}), not {events.shape}"
        )
    if not _fits(events, game.history):
        raise InputError(f"the history has values that no {game.name} history has")
    counted = events.any(axis=2).sum(axis=1)
    if lengths is not None and not np.array_equal(np.atleast_1d(lengths), counted):
        raise InputError("the lengths are not those of the history")
    padding = ((0, 0), (0, int(not events.shape[1])), (0, 0))
    return np.pad(events.astype(np.int8), padding), counted


def _checked_rules(game: Game, rules: Any, rows: int) -> np.ndarray:
    """From a preset's name, a dict of options, or arrays as `game.rule_inputs` lays them out."""
    layout = game.rule_inputs
    given = np.asarray(game.rule_vector(rules) if isinstance(rules, str | Mapping) else rules)
    if given.shape not in ((layout.size,), (rows, layout.size)) or not _fits(given, layout):
        raise InputError(
            f"rules are a preset's name, a dict of options, or {layout.size} rule inputs a row"
        )
    return np.broadcast_to(given, (rows, layout.size)).astype(np.int8)


def asked_actions(name: str, function: Callable[..., Any], inputs: Inputs) -> np.ndarray:
    """The actions that a user's function of observations and masks returns."""
    actions, last = _answer(name, function, inputs), inputs.game.actions - 1
    if actions.shape != (len(inputs),) or actions.dtype.kind not in "iu":
        raise PolicyError(
            f"{name} must return {len(inputs)} whole numbers, an action for each row, "
            f"not {actions.dtype} of shape {actions.shape}"
        )
    if (strange := (actions < 0) | (actions > last)).any():
        raise PolicyError(f"{name} chose {actions[strange][0]}; actions are 0 to {last}")
    return actions.astype(np.int64)


def asked_probabilities(name: str, function: Callable[..., Any], inputs: Inputs) -> np.ndarray:
    """The probabilities that a user's function of observations and masks returns."""
    chances, shape = _answer(name, function, inputs), inputs.action_mask.shape
    if chances.shape != shape or chances.dtype.kind not in "biuf":
        raise PolicyError(
            f"{name} must return probabilities of shape {shape}, "
            f"not {chances.dtype} of shape {chances.shape}"
        )
    if not ((chances >= 0).all() and np.allclose(chances.sum(axis=1), 1, atol=1e-3)):
        raise PolicyError(f"{name} must return probabilities, which sum to 1 in each row")
    return chances.astype(np.float64)


def _answer(name: str, function: Callable[..., Any], inputs: Inputs) -> np.ndarray:
    try:
        return np.asarray(function(inputs.observation.copy(), inputs.action_mask.copy()))
    except PolicyError:
        raise
    except Exception as error:
        raise PolicyError(f"{name} raised {type(error).__name__}: {error}") from error
