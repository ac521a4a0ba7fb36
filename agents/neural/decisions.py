"""A batch of decisions, packed for a network: only the legal actions, and only what it needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Decisions(NamedTuple):
    """Arrays of integers. One that the network does not need has no columns.

    "legal" in a shape is the number of legal actions in all the decisions together. A *choice* is
    an action's index among the legal actions of its own decision.
    """

    starts: np.ndarray
    """[decisions + 1] Decision i has the legal actions from `starts[i]` up to `starts[i + 1]`."""
    observation: np.ndarray
    """[decisions, n]"""
    rules: np.ndarray
    """[decisions, r]"""
    summary: np.ndarray
    """[decisions, m] What matters most in the observation, and what follows from it."""
    signals: np.ndarray
    """[decisions, s] What the history says about each seat."""
    lengths: np.ndarray
    """[decisions]"""
    history: np.ndarray
    """[decisions, longest, size]"""
    actions: np.ndarray
    """[legal]"""
    features: np.ndarray
    """[legal, f]"""
    action_signals: np.ndarray
    """[legal, a]"""
    precomputed: np.ndarray
    """[legal, …] From the model's own `precompute`."""

    @staticmethod
    def bare(observation: np.ndarray, mask: np.ndarray) -> "Decisions":
        """With only the observations and the legal actions."""
        legal, width = np.flatnonzero(mask), mask.shape[1]
        starts = np.searchsorted(legal, np.arange(len(mask) + 1) * width)
        by_decision, by_action = (np.zeros((len(each), 0), np.int8) for each in (mask, legal))
        lengths, history = np.zeros(len(mask), np.int64), np.zeros((len(mask), 0, 0), np.int8)
        known = (observation, by_decision, by_decision, by_decision, lengths, history)
        return Decisions(starts, *known, legal % width, by_action, by_action, by_action)

    @staticmethod
    def for_a_critic(parts: Sequence["Decisions"]) -> "Decisions":
        """Their observations and rules, joined, and no actions."""
        observation = np.concatenate([part.observation for part in parts])
        bare = Decisions.bare(observation, np.zeros((len(observation), 1), np.bool_))
        return bare._replace(rules=np.concatenate([part.rules for part in parts]))

    @property
    def counts(self) -> np.ndarray:
        """[decisions] How many legal actions each has."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def rows(self) -> np.ndarray:
        """[legal] The decision that each legal action belongs to."""
        return np.repeat(np.arange(len(self.observation)), self.counts)

    def by_choice(self, values: np.ndarray, fill: float = 0) -> np.ndarray:
        """Values [legal] as a table [decisions, most choices], which is how logits are laid out."""
        counts = self.counts
        table = np.full((len(counts), counts.max()), fill, values.dtype)
        table[np.arange(table.shape[1]) < counts[:, None]] = values
        return table

    def action_at(self, choices: np.ndarray) -> np.ndarray:
        """The action that each decision's choice stands for."""
        return self.actions[self.starts[:-1] + choices]

    def take(self, rows: np.ndarray) -> "Decisions":
        return self.take_with_legal(rows)[0]

    def take_with_legal(self, rows: np.ndarray) -> tuple["Decisions", np.ndarray]:
        """Those decisions, and the indices that their legal actions had here."""
        counts = self.starts[rows + 1] - self.starts[rows]
        starts = np.append(0, counts.cumsum())
        legal = np.repeat(self.starts[rows] - starts[:-1], counts) + np.arange(starts[-1])
        taken = Decisions(
            starts,
            self.observation.take(rows, axis=0),
            self.rules.take(rows, axis=0),
            self.summary.take(rows, axis=0),
            self.signals.take(rows, axis=0),
            self.lengths[rows],
            self.history[rows, : self.lengths[rows].max(initial=1)],
            self.actions[legal],
            self.features.take(legal, axis=0),
            self.action_signals.take(legal, axis=0),
            self.precomputed.take(legal, axis=0),
        )
        return taken, legal

    @staticmethod
    def joined(parts: Sequence["Decisions"]) -> "Decisions":
        longest = max(part.history.shape[1] for part in parts)
        padded = (part._replace(history=_padded(part.history, longest))[1:] for part in parts)
        ends = np.concatenate([part.counts for part in parts]).cumsum()
        return Decisions(np.append(0, ends), *map(np.concatenate, zip(*padded, strict=True)))


def _padded(history: np.ndarray, longest: int) -> np.ndarray:
    missing = longest - history.shape[1]
    return np.pad(history, ((0, 0), (0, missing), (0, 0))) if missing else history
