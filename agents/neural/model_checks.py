"""Refuses, with the reason, a model that asks for the wrong inputs or returns the wrong shape."""

import inspect
from collections.abc import Collection
from typing import Any, TypeGuard

from torch import Tensor

from ...envs import Game, InputError, get_game
from ...envs.errors import shown, unknown
from .features import describer
from .hidden_cards import HiddenCards
from .model import Model
from .model_inputs import ModelInputs

NEEDS = ("history", "features", "summary", "signals", "observation", "action_mask", "rules")
"""The last three are given in any case."""


def checked_needs(model: Model, kind: str) -> frozenset[str]:
    if not isinstance(getattr(model, "game", None), Game):
        raise InputError(f"the {kind} model must call super().__init__(game)")
    needs = [model.needs] if isinstance(model.needs, str) else model.needs
    for need in needs:
        if need not in NEEDS:
            raise InputError(f"the {kind} model has an {unknown('need', need, NEEDS)}")
    check_history(model.game, needs, kind)
    return frozenset(needs)


def check_history(game: Game, needs: Collection[str], kind: str) -> None:
    if "history" in needs and game.history is None:
        raise InputError(f"the {kind} model needs a history, and {game.name} has none")
    if "signals" in needs and not describer(get_game(game.name)).has_signals:
        raise InputError(f"the {kind} model needs signals, and {game.name} has none")


def checked_call(model: Model, kind: str, inputs: ModelInputs) -> tuple[Tensor, ...]:
    """The model's logits, and its embedding if it gives one, as float32."""
    try:
        answer = model(inputs)
    except (AttributeError, IndexError, TypeError, RuntimeError) as error:
        if not inputs.missed:
            raise
        raise InputError(
            f"the {kind} model reads what it does not ask for: "
            f"give its class needs = {set(checked_needs(model, kind) | inputs.missed)}"
        ) from error
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2
    logits, embedding = answer if is_pair else (answer, None)
    count, name = len(inputs), f"the {kind} model"
    dense, legal = (count, model.game.actions), (len(inputs.raw.actions),)
    if not _is_float(logits) or logits.shape not in (dense, legal):
        raise InputError(
            f"{name} must return float logits of shape [n, game.actions], here {list(dense)}, "
            f"or one for each legal action, but it returned {_described(logits)}"
        )
    if embedding is None:
        return (logits.float(),)
    if not (_is_float(embedding) and embedding.ndim == 2 and len(embedding) == count):
        raise InputError(
            f"the embedding of {name} must be floats of shape [n, width], "
            f"here with n = {count}, but it is {_described(embedding)}"
        )
    return logits.float(), embedding.float()


def checked_side_loss(
    model: Model, kind: str, inputs: ModelInputs, answer: tuple[Tensor, ...], hidden: HiddenCards
) -> Tensor:
    """[n] `answer` is from `checked_call`."""
    side_loss: Any = model.side_loss
    if len(inspect.signature(side_loss).parameters) == 2:  # as 0.4.0 documented it
        return side_loss(inputs.raw, hidden.raw)
    losses = side_loss(inputs, answer if answer[1:] else answer[0], hidden)
    if not _is_float(losses) or losses.shape != (len(inputs),):
        raise InputError(
            f"the side_loss of the {kind} model must return floats of shape [n], one for each "
            f"decision, here with n = {len(inputs)}, but it returned {_described(losses)}"
        )
    return losses


def _is_float(value: Any) -> TypeGuard[Tensor]:
    return isinstance(value, Tensor) and value.is_floating_point()


def _described(value: Any) -> str:
    is_tensor = isinstance(value, Tensor)
    return f"{value.dtype} of shape {list(value.shape)}" if is_tensor else shown(value)
