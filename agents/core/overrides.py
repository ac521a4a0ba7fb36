"""Asks a user's subclass of `Agent` through whichever of the documented methods it has written.

A built-in agent has written none of them, and is asked through `sample`.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ...envs import InputError
from ...envs.core.inputs import Inputs
from .checks import asked_actions, asked_probabilities
from .randomness import indices_at, one_hot, uniforms

METHODS = ("move", "act", "probabilities", "choose", "weigh", "policy")
"""The first of these that a subclass has written plays. Its `super()` asks the later ones."""
_GIVE_ACTIONS = ("act", "choose")


def is_ours(thing: object) -> bool:
    """Whether its class is one of this package's."""
    return type(thing).__module__.startswith("paizhuo.")


def first_written(agent: object, *methods: str) -> str | None:
    """The first of these methods that a class of the user's gives the agent."""
    theirs = [vars(cls) for cls in type(agent).__mro__ if not cls.__module__.startswith("paizhuo.")]
    return next((name for name in methods if any(name in each for each in theirs)), None)


def actions(agent: Any, inputs: Inputs, after: str = "move") -> np.ndarray:
    """[n] The actions that the first method after this one gives."""
    name = first_written(agent, *METHODS[METHODS.index(after) + 1 :])
    if name in _GIVE_ACTIONS:
        return asked_actions(agent.name, _over_arrays(agent, name, inputs), inputs)
    if name == "probabilities":
        return indices_at(policy(agent, inputs, name), uniforms(inputs, agent.random))
    return agent.sample(inputs)


def policy(agent: Any, inputs: Inputs, *methods: str) -> np.ndarray:
    """[n, actions] The probabilities that the first of these methods over arrays gives."""
    if (name := first_written(agent, *methods)) is None:
        raise InputError(f"{agent.name} must define policy, weigh or choose")
    method = _over_arrays(agent, name, inputs)
    if name in _GIVE_ACTIONS:
        return one_hot(agent.game, asked_actions(agent.name, method, inputs))
    return asked_probabilities(agent.name, method, inputs)


def _over_arrays(agent: Any, name: str, inputs: Inputs) -> Callable[..., Any]:
    """The method, with the history and the rules filled in if it is one that may take them."""
    method = getattr(agent, name)
    taken = inspect.signature(method).parameters if name in ("act", "probabilities") else ()
    return functools.partial(
        method, **{key: getattr(inputs, key) for key in ("history", "rules") if key in taken}
    )
