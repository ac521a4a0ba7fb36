"""What a player would remember of the deal: each seat's earlier moves, boiled down.

`agents/GAME/signals.py` has the layouts `SIGNALS`, of a decision, and `ACTION_SIGNALS`, of each
legal action, and the kernel `read(observation, events, actions, signals, action_signals)`.
"""

import functools

import numpy as np

from ...envs import Game
from ...envs.core.inputs import Histories
from ...envs.kernels.arrays import borrowed
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.layout import Layout
from ...envs.system.threads import in_threads
from ..knowledge import NO_FEATURE, game_module
from .decisions import Decisions


class SignalReader:
    def __init__(self, game: Game) -> None:
        module = game_module(game, "signals")
        self.game, self.is_declared = game, module is not None
        self.layout: Layout = module.SIGNALS if module else Layout(NO_FEATURE)
        self.action_layout: Layout = module.ACTION_SIGNALS if module else Layout(NO_FEATURE)
        read = module and module.read

        def signals(
            views: np.ndarray,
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
                    read(views[i], past, actions[legal], by_decision[i], by_action[legal])

        self._signals = compile_loop(signals, game.name)

    def read(
        self, decisions: Decisions, history: Histories, threads: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """[decisions, s] and [legal, a]. They are zeros where a history is empty."""
        assert self.game.history is not None
        views = self.game.observation.records(decisions.observation)
        events, lengths = self.game.history.records(history[0]), history[1]
        signals, by_decision = self.layout.zeros(len(views))
        action_signals, by_action = self.action_layout.zeros(len(decisions.actions))
        arrays = views, events, lengths, decisions.starts, decisions.actions, by_decision, by_action
        in_threads(threads, len(views), self._signals, *arrays)
        return signals, action_signals


@functools.cache
def signal_reader(game: Game) -> SignalReader:
    return SignalReader(game)
