"""What a player would work out from the observation, such as whether a play can still be beaten.

*Features* describe each legal action, and the *summary* describes the decision as a whole. They
are computed here so that the environments do not pay for them.
"""

import functools

import numpy as np

from ...envs import Game
from ...envs.kernels.arrays import borrowed
from ...envs.kernels.compiling import compile_loop, kernel
from ...envs.kernels.layout import Layout
from ...envs.kernels.row import Row
from ...envs.system.threads import in_threads
from ..knowledge import NO_FEATURE, game_module
from .decisions import Decisions


@kernel
def _describe_nothing(o: Row, actions: np.ndarray, features: np.ndarray) -> None:
    pass


@kernel
def _summarise_nothing(o: Row, summary: Row) -> None:
    pass


class Describer:
    def __init__(self, game: Game) -> None:
        module, brief = game_module(game, "features"), game_module(game, "summary")
        self.game = game
        self.version: int = module.VERSION if module else 0
        self.layout: Layout = module.FEATURES if module else Layout(NO_FEATURE)
        describe = module.describe if module else _describe_nothing
        summarise = brief.summarise if brief else _summarise_nothing
        left_out, added = (brief.LEFT_OUT, brief.ADDED) if brief else ((), ())
        copied = [field for field in game.observation.fields if field.name not in left_out]
        self.summary = Layout(*copied, *added)
        is_copied = game.observation.each(lambda field: field in copied)
        self._stretches = np.flatnonzero(np.diff(is_copied, prepend=0, append=0)).reshape(-1, 2)
        """Where each run of copied fields starts and stops in the observation."""

        def features(
            views: np.ndarray,
            starts: np.ndarray,
            actions: np.ndarray,
            records: np.ndarray,
            start: int,
            stop: int,
        ) -> None:
            actions, records = borrowed(actions), borrowed(records)
            for i in range(start, stop):
                legal = slice(starts[i], starts[i + 1])
                describe(views[i], actions[legal], records[legal])

        def summaries(views: np.ndarray, records: np.ndarray, start: int, stop: int) -> None:
            for i in range(start, stop):
                summarise(views[i], records[i])

        self._features = compile_loop(features, game.name)
        self._summaries = compile_loop(summaries, game.name)

    def features(self, decisions: Decisions, threads: int = 1) -> np.ndarray:
        """[legal, f]"""
        views = self.game.observation.records(decisions.observation)
        features, records = self.layout.zeros(len(decisions.actions))
        arrays = views, decisions.starts, decisions.actions, records
        in_threads(threads, len(views), self._features, *arrays)
        return features

    def summarise(self, observation: np.ndarray, threads: int = 1) -> np.ndarray:
        """[decisions, m]"""
        views = self.game.observation.records(observation)
        summary, records = self.summary.zeros(len(observation))
        filled = 0
        for start, stop in self._stretches.tolist():
            summary[:, filled : filled + stop - start] = observation[:, start:stop]
            filled += stop - start
        in_threads(threads, len(views), self._summaries, views, records)
        return summary


@functools.cache
def describer(game: Game) -> Describer:
    return Describer(game)
