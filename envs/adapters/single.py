"""Every game as a Gymnasium environment: one learner, with agents in the other seats."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ..core.engine import Engine
from ..core.table import Table
from ..core.turns import Seated, take_turn
from ..errors import IllegalMove, InputError
from ..options import Rules
from .common import RENDER_MODES, checked_options, checked_render_mode, show
from .learner import Seating, ended_masks
from .observations import Observation, Observer


class SeatEnv(gymnasium.Env[Observation, Any]):
    """One learner, with agents in the other seats. `gymnasium.make("paizhuo/GAME-v0")` makes one.

    A masked action forfeits the episode, since Gymnasium's checker makes such actions; with
    `strict` it raises. An episode in which the learner would never move is dealt again.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        game: str,
        opponent: Seated,
        partner: Seated | None = None,
        *,
        seat: int | None = None,
        rules: Rules = None,
        match: bool = False,
        max_deals: int | None = None,
        stream: str = "training",
        strict: bool = False,
        history: bool = False,
        rule_inputs: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._engine = Engine(game, rules, match, max_deals, None, stream)
        self.game, self.render_mode = self._engine.game, checked_render_mode(render_mode)
        self._seating = Seating(self.game, opponent, partner, seat, match)
        self._observer = Observer(self.game, np.float32, history, rule_inputs)
        self.observation_space = self._observer.space()
        self.action_space = spaces.Discrete(self.game.actions)
        self._strict, self._number, self._ended = strict, 0, True
        self.table = Table.on(self._engine, 0)
        """The game in progress."""
        self.seat = 0
        """The learner's, in this episode."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options={"deal": …}` plays a given deal."""
        deal = checked_options(options, "deal").get("deal")
        engine = self._engine if seed is None else self._engine.reseeded(seed)
        if deal is not None:
            engine.with_deal(engine.blank, deal)  # refuses a bad one before anything changes
        if seed is not None:
            self._engine, self._number = engine, 0
            self._seating.reseed(engine.seed)
        super().reset(seed=None if seed is None else engine.seed)
        self._ended = True
        openings = self._openings(deal)
        while self._ended:
            self.table, self.seat = next(openings)
            self._play_others()
        return self._look(illegal=False)

    def _openings(self, deal: Any) -> Iterator[tuple[Table, int]]:
        """Episodes and the learner's seats in them, to try until it gets a move."""
        while True:
            number, self._number = self._number, self._number + 1
            first = self._seating.learner_seat(self._engine.seed, number)
            for seat in [first] if deal is None else self._seating.seats_to_try(first):
                yield Table.on(self._engine, number, deal), seat

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise InputError("no episode is in progress: call reset()")
        try:
            self.table.advance(action)
        except IllegalMove:
            if self._strict or not self.game.is_action(action):
                raise
            self._seating.warn_of_forfeit()
            self._ended = True
            observation, info = self._look(illegal=True)
            return observation, self._seating.forfeit, True, False, info
        self._play_others()
        table, (observation, info) = self.table, self._look(illegal=False)
        terminated = table.over and not table.truncated
        return observation, table.returns[self.seat], terminated, table.truncated, info

    def action_masks(self) -> np.ndarray:
        """[actions] bool: the learner's legal actions. Once it has ended, action 0 alone."""
        return ended_masks(1, self.game)[0] if self._ended else self.table.action_mask

    def render(self) -> Any:
        """The table as the learner sees it, and with all cards up once it is over."""
        return show(self.table, self.seat, self.render_mode)

    def _play_others(self) -> None:
        table, seating = self.table, self._seating
        while not table.over and table.seat != self.seat:
            take_turn(table, seating.players[seating.whose(self.seat, table.seat)])
        self._ended = table.over

    def _look(self, illegal: bool) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        # int8 is what `action_space.sample(mask)` takes.
        mask = self.action_masks().astype(np.int8)
        info = {"action_mask": mask, "seat": self.seat, "illegal_action": illegal}
        seen = self._observer.at_table(self.table, self.seat, self.table.observe(self.seat))
        return self._observer.packed(seen), info
