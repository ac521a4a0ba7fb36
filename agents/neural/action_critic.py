"""A critic that judges each legal action, with the hidden cards in view.

A game may help it with `agents/GAME/hindsight.py`, which has the layout `HINDSIGHT` and the kernel
`judge(observation, hidden, actions, hindsight)`: what each action does as the cards really lie.
"""

import functools
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from ...envs import Game
from ...envs.kernels.arrays import borrowed
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.layout import Layout
from ..knowledge import NO_FEATURE, game_module
from .critic import by_seat
from .decisions import Decisions
from .devices import in_set_precision, upload
from .features import describer
from .layers import Scaled, padded, rows_of


class ActionCritic(nn.Module):
    def __init__(self, game: Game, width: int) -> None:
        super().__init__()
        features, hindsight = describer(game).layout, _hindsight_layout(game)
        self.game = game
        self.hidden = Scaled(game.hidden)
        self.described, self.judged = Scaled(features), Scaled(hindsight)
        self.context = nn.Linear(game.hidden.size, width)
        self.read_features = nn.Linear(features.size, width, bias=False)
        self.read_hindsight = nn.Linear(hindsight.size, width, bias=False)
        self.inner, self.values = nn.Linear(width, width), nn.Linear(width, game.seats, bias=False)
        nn.init.zeros_(self.values.weight)

    def forward(self, decisions: Decisions, hidden: np.ndarray) -> Tensor:
        """[legal, seats], by seat number. Only the differences within a decision mean anything."""
        rows = decisions.rows
        arrays = hidden, rows, decisions.features, hindsight_of(self.game, decisions, hidden)
        unseen, *by_action = upload(self.hidden.scale.device, *arrays)
        owners, features, hindsight = map(padded, by_action)
        with in_set_precision(unseen.device):
            units = self.read_features(self.described(features))
            units = units.add_(self.read_hindsight(self.judged(hindsight)))
            units = units.add_(rows_of(self.context(self.hidden(unseen)), owners)).relu_()
            values = self.values(units + torch.relu_(self.inner(units)))[: len(rows)].float()
        anchors = self.game.hidden.records(hidden)["anchor"].argmax(axis=1)
        return by_seat(values, anchors[rows])


def _hindsight_layout(game: Game) -> Layout:
    module = game_module(game, "hindsight")
    return module.HINDSIGHT if module else Layout(NO_FEATURE)


def hindsight_of(game: Game, decisions: Decisions, hidden: np.ndarray) -> np.ndarray:
    """[legal, h] Zeros for a game that has none."""
    hindsight, records = _hindsight_layout(game).zeros(len(decisions.actions))
    if game_module(game, "hindsight"):
        views, truths = game.observation.records(decisions.observation), game.hidden.records(hidden)
        _judging_loop(game)(views, truths, decisions.starts, decisions.actions, records)
    return hindsight


@functools.cache
def _judging_loop(game: Game) -> Callable[..., None]:
    judge = game_module(game, "hindsight").judge

    def hindsight(
        views: np.ndarray,
        truths: np.ndarray,
        starts: np.ndarray,
        actions: np.ndarray,
        records: np.ndarray,
    ) -> None:
        actions, records = borrowed(actions), borrowed(records)
        for i in range(len(views)):
            legal = slice(starts[i], starts[i + 1])
            judge(views[i], truths[i], actions[legal], records[legal])

    return compile_loop(hindsight, game.name)
