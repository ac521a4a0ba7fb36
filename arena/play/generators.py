"""Restarts the generators that a user's code shares, so that no result depends on the workers."""

import contextlib
import random
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np

from ...agents import Agent
from ...agents.core.composite import games_at_once
from ...agents.custom.fingerprints import shared_generators

_PYTHONS, _NUMPYS = (cast(Any, each).__self__ for each in (random.choice, np.random.choice))
_FOUND: WeakKeyDictionary[Agent, list[Any]] = WeakKeyDictionary()
"""Kept from block to block, since a policy may reach a large table."""


def forget_generators(agent: Agent) -> None:
    """Look for its generators afresh, since the user may have replaced one."""
    _FOUND.pop(agent, None)


@contextlib.contextmanager
def restarted_generators(agents: Sequence[Agent], *task: int) -> Iterator[None]:
    """Seed each from its own state and the numbers in `task`, and restore it afterwards.

    Games that wait on calls run side by side and share the generators, so those are left alone.
    """
    own = (
        [] if games_at_once(*agents) else [each for each in agents if not each.parallel_by_default]
    )
    _FOUND.update({each: shared_generators(each) for each in own if each not in _FOUND})
    found = {id(generator): generator for each in own for generator in _FOUND[each]}
    with contextlib.ExitStack() as restoring:
        if own:
            _restart_global_generators(restoring, task, found.values())
        for generator in found.values():
            if isinstance(generator, np.random.Generator):
                bits = generator.bit_generator
                restoring.callback(setattr, bits, "state", bits.state)
                bits.state = type(bits)([generator.integers(2**32), *task]).state
            elif isinstance(generator, np.random.RandomState):
                restoring.callback(generator.set_state, generator.get_state())
                generator.seed(
                    np.random.SeedSequence([generator.randint(2**31), *task]).generate_state(4)
                )
            elif type(generator) is random.Random:
                restoring.callback(generator.setstate, generator.getstate())
                generator.seed(repr((generator.random(), task)))
        yield


def _restart_global_generators(
    restoring: contextlib.ExitStack, task: Sequence[int], found: Collection[Any]
) -> None:
    """From `task` alone, since each process begins with other states.

    One that the code holds, as after `from random import choice`, is `found` and goes with it.
    """
    seeds = np.random.SeedSequence(task).generate_state(3).tolist()
    if _PYTHONS not in found:
        restoring.callback(random.setstate, random.getstate())
        random.seed(seeds[0])
    if _NUMPYS not in found:
        restoring.callback(np.random.set_state, np.random.get_state())
        np.random.seed(seeds[1])
    if torch := sys.modules.get("torch"):
        restoring.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seeds[2])
