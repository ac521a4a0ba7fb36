"""Runs the kernels of the beliefs over a batch of decisions.

`habits` are a network's weights, [decisions, duels, HABIT_SIZE] in the order of `HABITS`.
"""

import functools
from collections.abc import Callable

import numpy as np

from ....envs.gelin.observe.hidden import HIDDEN
from ....envs.gelin.observe.observation import OBSERVATION
from ....envs.gelin.rules.lines import LINES
from ....envs.kernels.arrays import borrowed, scratch
from ....envs.kernels.compiling import compile_loop
from ....envs.system.threads import in_threads
from ...neural.decisions import Decisions
from ..analysis.situation import BELIEFS
from ..features import FEATURES, describe_under
from ..hindsight import write_truth
from .beliefs import HABITS, REPLY, believe, write_chances
from .clues import CLUES, write_clues
from .replies import foresee_supports, write_replies

HABIT_SIZE = HABITS.itemsize // np.float32().itemsize
REPLY_SIZE = REPLY.itemsize // np.float32().itemsize
"""How many of those numbers, at the end, are the reply's."""


def clues_of(decisions: Decisions) -> np.ndarray:
    """[decisions, duels, CLUES.size]"""
    clues = np.zeros((len(decisions.observation), LINES, CLUES.size), np.int8)
    _compiled(_clues)(OBSERVATION.records(decisions.observation), CLUES.records(clues))
    return clues


def features_under(habits: np.ndarray, decisions: Decisions, threads: int) -> np.ndarray:
    """[legal, FEATURES.size]"""
    seen = OBSERVATION.records(decisions.observation)
    features, records = FEATURES.zeros(len(decisions.actions))
    arrays = seen, _records(habits), decisions.starts, decisions.actions, records
    in_threads(threads, len(seen), _compiled(_features), *arrays)
    return features


def believed_and_real(
    habits: np.ndarray, decisions: Decisions, hidden: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chances for the cards that lie face down, and the truth, both laid out as `habits`."""
    believed, real = np.zeros_like(habits), np.zeros_like(habits)
    seen, truths = OBSERVATION.records(decisions.observation), HIDDEN.records(hidden)
    _compiled(_chances)(seen, truths, *map(_records, (habits, believed, real)))
    return believed, real


def _records(numbers: np.ndarray) -> np.ndarray:
    return numbers.view(HABITS)[..., 0]


@functools.cache
def _compiled(loop: Callable[..., None]) -> Callable[..., None]:
    return compile_loop(loop, "gelin")


def _clues(seen: np.ndarray, clues: np.ndarray) -> None:
    clues = borrowed(clues)
    for i in range(len(seen)):
        write_clues(seen[i], clues[i])


def _features(
    seen: np.ndarray,
    habits: np.ndarray,
    starts: np.ndarray,
    actions: np.ndarray,
    features: np.ndarray,
    start: int,
    stop: int,
) -> None:
    habits, actions, features = borrowed(habits), borrowed(actions), borrowed(features)
    beliefs = scratch(1, BELIEFS)
    for i in range(start, stop):
        legal = slice(starts[i], starts[i + 1])
        believe(seen[i], habits[i], beliefs)
        foresee_supports(seen[i], habits[i], beliefs)
        describe_under(seen[i], beliefs, actions[legal], features[legal])


def _chances(
    seen: np.ndarray,
    truths: np.ndarray,
    habits: np.ndarray,
    believed: np.ndarray,
    real: np.ndarray,
) -> None:
    habits, believed, real = borrowed(habits), borrowed(believed), borrowed(real)
    beliefs = scratch(1, BELIEFS)
    for i in range(len(seen)):
        believe(seen[i], habits[i], beliefs)
        write_chances(seen[i], beliefs, believed[i])
        write_truth(seen[i], truths[i], beliefs)
        write_chances(seen[i], beliefs, real[i])
        write_replies(seen[i], habits[i], beliefs, believed[i], real[i])
