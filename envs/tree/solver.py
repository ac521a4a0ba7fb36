"""CFR+, which finds an equilibrium of a game in sequence form."""

import itertools
from collections.abc import Iterator

import numpy as np

from .sequence_form import SequenceForm


def cfr_plus(form: SequenceForm) -> Iterator[np.ndarray]:
    """Yield the average strategy after each iteration, without end.

    The seats are updated in turn, and iteration t counts t times in the average.
    """
    regrets, total = np.zeros(form.size), np.zeros(form.size)
    seats = form.seats.repeat(form.counts)
    for iteration in itertools.count(1):
        for own in (seats == 0, seats == 1):
            strategy = _normalised(form, regrets)
            plan = form.realisation(strategy)
            regrets = np.maximum(regrets + own * _advantages(form, strategy, plan), 0)
            total += iteration * own * plan[:-1]
        yield _normalised(form, total)


def _advantages(form: SequenceForm, strategy: np.ndarray, plan: np.ndarray) -> np.ndarray:
    """Each sequence's counterfactual value, less that of its set."""
    values = form.values(plan, lambda level, _: strategy[level.sequences])[:-1]
    return values - form.set_sums(strategy * values)


def _normalised(form: SequenceForm, weights: np.ndarray) -> np.ndarray:
    """A strategy in proportion to the weights. It is uniform in a set where they are all zero."""
    weights = weights + (form.set_sums(weights) == 0)
    return weights / form.set_sums(weights)
