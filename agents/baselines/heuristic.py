"""The agent that plays by a game's rules of thumb, and its compiled playouts."""

import functools
from collections.abc import Callable

import numpy as np

from ...envs import Game, View
from ...envs.core.inputs import Inputs
from ...envs.core.table import Worlds
from ...envs.kernels.compiling import compile_loop
from ...envs.kernels.row import Rows
from ..agent import PureAgent
from ..knowledge import heuristic_kernel
from ..knowledge.heuristics import heuristic_actions, heuristic_loop
from ..search.lookahead import Lookahead


class HeuristicAgent(PureAgent):
    """A game's compiled rules of thumb. It is deterministic."""

    def __init__(self, game: Game) -> None:
        super().__init__("heuristic", game)
        heuristic_loop(game)  # a game without a heuristic is refused now

    def sample(self, inputs: Inputs) -> np.ndarray:
        return heuristic_actions(inputs)

    def play_out(self, worlds: Worlds) -> np.ndarray:
        """It reads no history, and is far quicker without."""
        is_sound = isinstance(worlds, Worlds)
        return super().play_out(Worlds(worlds.engine, worlds.rows) if is_sound else worlds)

    def _lookahead(self, view: View) -> Lookahead:
        return Lookahead(self, reads_history=False)

    def play_on(
        self, worlds: Worlds, luck: Callable[[], np.ndarray] | None = None, depth: int | None = None
    ) -> None:
        """Worlds that keep no history are played to their end without leaving compiled code."""
        if depth is not None or worlds.logs is not None:
            return super().play_on(worlds, luck, depth)
        _, views, masks = worlds.engine.buffers(1)
        _playout_loop(self.game)(worlds.rows, views, masks, masks.view(np.bool_))
        worlds.past = None


@functools.cache
def _playout_loop(game: Game) -> Callable[..., None]:
    choose, show, act = heuristic_kernel(game), game.loops.show, game.loops.act_until_choice

    def playout(rows: Rows, views: Rows, masks: np.ndarray, flags: np.ndarray) -> None:
        for i in range(len(rows)):
            while not rows[i].over:
                show(rows[i], 0, views, masks)
                act(rows[i], choose(views[0], flags[0]))

    return compile_loop(playout, game.name)
