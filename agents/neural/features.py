"""Runs a game's kernels for features, summary, signals and hindsight over a batch of decisions.

They are computed here, and only on demand, so that the environments do not pay for them.
"""

import functools
from collections.abc import Callable

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Histories
from ...envs.kernels.arrays import borrowed
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.layout import Layout
from ...envs.system.threads import in_threads
from ..knowledge import settled
from ..knowledge.declaration import NO_FEATURE
from .decisions import Decisions

Loop = Callable[..., None]


class Describer:
    """A game's layouts and loops. A part that the game lacks is one column of zeros."""

    def __init__(self, game: Game) -> None:
        known = settled(game)
        features, summary = known.features, known.summary
        signals, hindsight = known.signals, known.hindsight
        blank, name = Layout(NO_FEATURE), game.name
        self.game, self.has_signals = game, signals is not None
        self.version = features.version if features else 0
        self.layout = features.layout if features else blank
        self.signal_layouts = (signals.layout, signals.action_layout) if signals else (blank, blank)
        self.hindsight_layout = hindsight.layout if hindsight else blank
        left_out, added = (summary.left_out, summary.added) if summary else ((), ())
        copied = [field for field in game.observation.fields if field.name not in left_out]
        self.summary = Layout(*copied, *added)
        is_copied = game.observation.each(lambda field: field in copied)
        self._copied_spans = np.flatnonzero(np.diff(is_copied, prepend=0, append=0)).reshape(-1, 2)
        self._features = features and compile_loop(_features_loop(features.describe), name)
        self._summary = summary and compile_loop(_summary_loop(summary.summarise), name)
        self._signals = signals and compile_loop(_signals_loop(signals.read), name)
        self._hindsight = hindsight and compile_loop(_hindsight_loop(hindsight.judge), name)

    def features(self, decisions: Decisions, threads: int = 1) -> np.ndarray:
        """[legal, layout.size]"""
        features, records = self.layout.zeros(len(decisions.actions))
        if self._features:
            seen = self.game.observation.records(decisions.observation)
            arrays = seen, decisions.starts, decisions.actions, records
            in_threads(threads, len(seen), self._features, *arrays)
        return features

    def summarise(self, observation: np.ndarray, threads: int = 1) -> np.ndarray:
        """[decisions, summary.size]"""
        summary, records = self.summary.zeros(len(observation))
        filled = 0
        for start, stop in self._copied_spans.tolist():
            summary[:, filled : filled + stop - start] = observation[:, start:stop]
            filled += stop - start
        if self._summary:
            seen = self.game.observation.records(observation)
            in_threads(threads, len(seen), self._summary, seen, records)
        return summary

    def signals(
        self, decisions: Decisions, history: Histories, threads: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Those of each decision, and of each legal action. An empty history gives zeros."""
        signals, by_decision = self.signal_layouts[0].zeros(len(decisions.observation))
        action_signals, by_action = self.signal_layouts[1].zeros(len(decisions.actions))
        if self._signals and self.game.history is not None:
            seen = self.game.observation.records(decisions.observation)
            events, lengths = history
            arrays = self.game.history.records(events), lengths, decisions.starts, decisions.actions
            in_threads(threads, len(seen), self._signals, seen, *arrays, by_decision, by_action)
        return signals, action_signals

    def hindsight(self, decisions: Decisions, hidden: np.ndarray) -> np.ndarray:
        """[legal, hindsight_layout.size]"""
        hindsight, records = self.hindsight_layout.zeros(len(decisions.actions))
        if self._hindsight:
            seen = self.game.observation.records(decisions.observation)
            truths = self.game.hidden.records(hidden)
            self._hindsight(seen, truths, decisions.starts, decisions.actions, records)
        return hindsight


@functools.cache
def describer(game: Game) -> Describer:
    return Describer(game)


def _features_loop(describe: Loop) -> Loop:
    def features(
        seen: np.ndarray,
        starts: np.ndarray,
        actions: np.ndarray,
        records: np.ndarray,
        start: int,
        stop: int,
    ) -> None:
        actions, records = borrowed(actions), borrowed(records)
        for i in range(start, stop):
            legal = slice(starts[i], starts[i + 1])
            describe(seen[i], actions[legal], records[legal])

    return features


def _summary_loop(summarise: Loop) -> Loop:
    def summaries(seen: np.ndarray, records: np.ndarray, start: int, stop: int) -> None:
        for i in range(start, stop):
            summarise(seen[i], records[i])

    return summaries


def _signals_loop(read: Loop) -> Loop:
    def signals(
        seen: np.ndarray,
        events: np.ndarray,
        lengths: np.ndarray,
        starts: np.ndarray,
        actions: np.ndarray,
        by_decision: np.ndarray,
        by_action: np.ndarray,
        start: int,
        stop: int,
    ) -> None:
        events, actions, by_action = borrowed(events), borrowed(actions), borrowed(by_action)
        for i in range(start, stop):
            if lengths[i]:
                legal, past = slice(starts[i], starts[i + 1]), events[i, : lengths[i]]
                read(seen[i], past, actions[legal], by_decision[i], by_action[legal])

    return signals


def _hindsight_loop(judge: Loop) -> Loop:
    def hindsight(
        seen: np.ndarray,
        truths: np.ndarray,
        starts: np.ndarray,
        actions: np.ndarray,
        records: np.ndarray,
    ) -> None:
        actions, records = borrowed(actions), borrowed(records)
        for i in range(len(seen)):
            legal = slice(starts[i], starts[i + 1])
            judge(seen[i], truths[i], actions[legal], records[legal])

    return hindsight
