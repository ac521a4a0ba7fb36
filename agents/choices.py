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
    summary: np.ndarray
    """[decisions, m] What matters most in the observation, and what follows from it."""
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
        return self.take_with_options(decisions)[0]

    def take_with_options(self, decisions: np.ndarray) -> tuple["Choices", np.ndarray]:
        """Those decisions, and where their options were."""
        counts = self.starts[decisions + 1] - self.starts[decisions]
        starts = np.append(0, counts.cumsum())
        options = np.repeat(self.starts[decisions] - starts[:-1], counts) + np.arange(starts[-1])
        observation, summary = self.observation.take(decisions, 0), self.summary.take(decisions, 0)
        features = self.features.take(options, axis=0)
        return Choices(observation, summary, starts, self.actions[options], features), options

    @staticmethod
    def joined(parts: Sequence["Choices"]) -> "Choices":
        observation, summary, starts, actions, features = zip(*parts, strict=True)
        ends = np.concatenate([np.diff(each) for each in starts]).cumsum()
        return Choices(
            np.concatenate(observation),
            np.concatenate(summary),
            np.append(0, ends),
            np.concatenate(actions),
            np.concatenate(features),
        )

    @staticmethod
    def bare(observation: np.ndarray, mask: np.ndarray) -> "Choices":
        """Without a summary or features."""
        starts, actions = legal_options(mask)
        no_summary, no_features = (np.zeros((len(each), 0), np.int8) for each in (mask, actions))
        return Choices(observation, no_summary, starts, actions, no_features)


def legal_options(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `starts` and `actions` of these masks' decisions."""
    legal, actions = np.flatnonzero(mask), mask.shape[1]
    return np.searchsorted(legal, np.arange(len(mask) + 1) * actions), legal % actions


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
        self.layout: Layout = module.FEATURES if module else Layout(Field("zero", (), "unused"))
        describe = module.describe if module else _describe_nothing
        summarise = brief.summarise if brief else _summarise_nothing
        left_out, added = (brief.LEFT_OUT, brief.ADDED) if brief else ((), ())
        copied = [field for field in game.observation.fields if field.name not in left_out]
        self.summary = Layout(*copied, *added)
        self._copied = np.flatnonzero(game.observation.each(lambda field: field in copied))

        def features(
            views: np.ndarray, starts: np.ndarray, actions: np.ndarray, records: np.ndarray
        ) -> None:
            for i in range(len(views)):
                options = slice(starts[i], starts[i + 1])
                describe(views[i], actions[options], records[options])

        def summaries(
            vectors: np.ndarray,
            views: np.ndarray,
            copied: np.ndarray,
            summary: np.ndarray,
            records: np.ndarray,
        ) -> None:
            for i in range(len(views)):
                for place in range(len(copied)):
                    summary[i, place] = vectors[i, np.uint64(copied[place])]
                summarise(views[i], records[i])

        self._features = compile_loop(features, game.name)
        self._summaries = compile_loop(summaries, game.name)

    def __call__(self, observation: np.ndarray, mask: np.ndarray) -> Choices:
        starts, actions = legal_options(mask)
        views = self.game.observation.records(observation)
        features, records = self.layout.zeros(len(actions))
        self._features(views, starts, actions, records)
        summary, records = self.summary.zeros(len(mask))
        self._summaries(observation, views, self._copied, summary, records)
        return Choices(observation, summary, starts, actions, features)


@functools.cache
def describer(game: Game) -> Describer:
    return Describer(game)
