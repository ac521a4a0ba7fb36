"""Asks a subclass of `Agent` through whichever of the documented methods it has written."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...envs import InputError
from ...envs.core.inputs import Inputs
from .chance import indices_at, one_hot, uniforms
from .checks import asked_actions, asked_probabilities

METHODS = ("move", "act", "probabilities", "choose", "weigh", "policy")
"""Of those that a subclass has written, the first plays. It may call the later ones."""


def is_ours(cls: type) -> bool:
    return cls.__module__.startswith("paizhuo.")


def first_written(agent: Any, methods: Sequence[str]) -> str | None:
    """The first of these that a user's class defines."""
    theirs = [vars(cls) for cls in type(agent).__mro__ if not is_ours(cls)]
    return next((name for name in methods if any(name in each for each in theirs)), None)


def own_actions(agent: Any, inputs: Inputs, first: str = "act") -> np.ndarray:
    """One action for each decision, by the methods from `first` on."""
    name = first_written(agent, METHODS[METHODS.index(first) :])
    if name in ("act", "choose"):
        return asked_actions(agent.name, _of_arrays(agent, name, inputs), inputs)
    if name == "probabilities":
        return indices_at(own_policy(agent, inputs, name), uniforms(inputs, agent.random))
    return agent.sample(inputs)


def own_policy(agent: Any, inputs: Inputs, name: str | None) -> np.ndarray:
    """[n, actions] The probabilities that one of the methods over arrays gives."""
    if name is None:
        raise InputError(f"{agent.name} must define policy, weigh or choose")
    method = _of_arrays(agent, name, inputs)
    if name in ("act", "choose"):
        return one_hot(agent.game, asked_actions(agent.name, method, inputs))
    return asked_probabilities(agent.name, method, inputs)


def _of_arrays(agent: Any, name: str, inputs: Inputs) -> Callable[..., Any]:
    """An `act` or `probabilities` that takes the history or the rules is given the table's."""
    method = getattr(agent, name)
    taken = inspect.signature(method).parameters if name in ("act", "probabilities") else ()
    return functools.partial(
        method, **{key: getattr(inputs, key) for key in ("history", "rules") if key in taken}
    )
