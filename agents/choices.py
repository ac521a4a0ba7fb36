"""A batch of decisions as a network takes them: only the legal actions, each with its features.

A feature is something that a player would work out from the observation, such as whether a play
can still be beaten. They are computed here so that the environments do not pay for them.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..envs import Game
from ..envs.kernels.compiling import compile_loop, kernel
from ..envs.kernels.layout import Field, Layout
from ..envs.kernels.row import Row
from .knowledge import game_module


class Choices(NamedTuple):
    observation: np.ndarray
    """[decisions, n]"""
    starts: np.ndarray
    """[decisions + 1] Decision i has the options from `starts[i]` up to `starts[i + 1]`."""
    actions: np.ndarray
    """[options]"""
    features: np.ndarray
    """[options, f]"""

    def action_at(self, places: np.ndarray) -> np.ndarray:
        """The action at one place among each decision's options."""
        return self.actions[self.starts[:-1] + places]

    def take(self, decisions: np.ndarray) -> "Choices":
        counts = np.diff(self.starts)[decisions]
        starts = np.append(0, counts.cumsum())
        options = np.repeat(self.starts[decisions] - starts[:-1], counts) + np.arange(starts[-1])
        return Choices(
            self.observation[decisions], starts, self.actions[options], self.features[options]
        )

    @staticmethod
    def joined(parts: Sequence["Choices"]) -> "Choices":
        observation, starts, actions, features = zip(*parts, strict=True)
        ends = np.concatenate([np.diff(each) for each in starts]).cumsum()
        return Choices(
            np.concatenate(observation),
            np.append(0, ends),
            np.concatenate(actions),
            np.concatenate(features),
        )

    @staticmethod
    def bare(observation: np.ndarray, mask: np.ndarray) -> "Choices":
        """Without features."""
        legal, actions = np.flatnonzero(mask), mask.shape[1]
        starts = np.searchsorted(legal, np.arange(len(mask) + 1) * actions)
        return Choices(observation, starts, legal % actions, np.zeros((len(legal), 0), np.int8))


@kernel
def _describe_nothing(o: Row, actions: np.ndarray, features: np.ndarray) -> None:
    pass


class Describer:
    def __init__(self, game: Game) -> None:
        module = game_module(game, "features")
        self.game = game
        self.version: int = module.VERSION if module else 0
        self.layout: Layout = module.FEATURES if module else Layout(Field("zero", (), "unused"))
        describe = module.describe if module else _describe_nothing

        def features(
            views: np.ndarray, starts: np.ndarray, actions: np.ndarray, records: np.ndarray
        ) -> None:
            for i in range(len(views)):
                options = slice(starts[i], starts[i + 1])
                describe(views[i], actions[options], records[options])

        self._loop = compile_loop(features, game.name, [describe, *game.kernels])

    def __call__(self, observation: np.ndarray, mask: np.ndarray) -> Choices:
        _, starts, actions, _ = Choices.bare(observation, mask)
        features, records = self.layout.zeros(len(actions))
        self._loop(self.game.observation.records(observation), starts, actions, records)
        return Choices(observation, starts, actions, features)


@functools.cache
def describer(game: Game) -> Describer:
    return Describer(game)
