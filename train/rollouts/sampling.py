"""Draws each decision's action from the logits of its legal ones, in one compiled pass."""

from typing import NamedTuple

import numpy as np

from ...envs.kernels.compiling import compile_loop


class Draws(NamedTuple):
    choices: np.ndarray
    """Each chosen action's index among its decision's legal ones."""
    log_probs: np.ndarray
    """[legal]"""
    gradient_norms: np.ndarray
    """The length of the gradient of each chosen action's log_prob, with respect to the logits."""


def _draw_all(
    logits: np.ndarray,
    starts: np.ndarray,
    uniform: np.ndarray,
    choices: np.ndarray,
    log_probs: np.ndarray,
    norms: np.ndarray,
) -> None:
    for i in range(len(choices)):
        first, stop, total, squares = starts[i], starts[i + 1], 0.0, 0.0
        top = logits[first]
        for option in range(first, stop):
            top = max(top, logits[option])
        weights = log_probs  # until the total is known
        for option in range(first, stop):
            weights[option] = np.exp(logits[option] - top)
            total, squares = total + weights[option], squares + weights[option] ** 2
        chosen, passed = first, 0.0
        for option in range(first, stop - 1):
            passed += weights[option]
            chosen += passed <= uniform[i] * total
        choices[i], shift = chosen - first, top + np.log(total)
        norms[i] = np.sqrt(max(1 - 2 * weights[chosen] / total + squares / total**2, 0.0))
        for option in range(first, stop):
            log_probs[option] = logits[option] - shift


_draw = compile_loop(_draw_all, "training")


def draw(logits: np.ndarray, starts: np.ndarray, random: np.random.Generator) -> Draws:
    """`logits` are [legal], and decision i has those from `starts[i]` up to `starts[i + 1]`."""
    count = len(starts) - 1
    draws = Draws(np.empty(count, np.int64), np.empty_like(logits), np.empty(count, np.float32))
    _draw(logits, starts, random.random(count), *draws)
    return draws
