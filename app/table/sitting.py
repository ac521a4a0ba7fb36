"""One person at a table of agents, deal after deal."""

import secrets
import threading
from collections import deque
from collections.abc import Mapping
from typing import Any

from ... import agents
from ...agents.names import OURS
from ...envs import IllegalMove, InputError, Table
from ...envs.errors import whole_number
from ...envs.messages import message
from ...envs.players import take_turn
from .advice import Advice, likely_moves
from .watching import Frame

BASELINES = ("random", "heuristic", "rollout")
"""They have no probabilities worth showing, so `best` gives the hints at their tables."""


class Sitting:
    """`frame` holds all that the person may see, and nothing else is handed out during a deal."""

    def __init__(
        self,
        game: str,
        rules: Mapping[str, Any],
        agent: str,
        seat: int,
        match: bool,
        seed: int | None,
    ) -> None:
        self._seed = secrets.randbits(63) if seed is None else seed
        self._game, self._rules, self.match = game, rules, match
        self._episodes, self._record = 0, None
        self._table = self._next_episode()
        self.seat = whole_number("seat", seat, 0, self._table.game.seats - 1)
        self.opponent = agents.load(agent, game, rules, self._seed)
        adviser = f"{OURS}best" if self.opponent.name.partition("@")[0] in BASELINES else agent
        self.adviser = agents.load(adviser, game, rules, self._seed)
        self.frame = Frame.opening(self._table, self.seat)
        self._ahead: deque[Frame] = deque()
        self.turn, self.total = 0, 0
        self.lock = threading.Lock()

    @property
    def names(self) -> list[str | None]:
        """Of each seat's agent; None for the person."""
        seats = range(self._table.game.seats)
        return [None if seat == self.seat else self.opponent.name for seat in seats]

    @property
    def is_my_turn(self) -> bool:
        return self._asks_me(self.frame)

    @property
    def has_record(self) -> bool:
        return self._record is not None

    @property
    def standing(self) -> str:
        """What there is to say beyond the deal, once it is over."""
        if not self.match:
            return message("your total is {total:+}", total=self.total)
        if self._table.truncated:
            return message("the match has reached its length without a winner")
        outcome = (
            message("you win the match")
            if self._table.returns[self.seat] > 0
            else message("you lose the match")
        )
        return outcome if self._table.over else ""

    def play(self, move: str) -> None:
        """Make the person's move. A refusal gives the bare reason."""
        self._check_my_turn()
        try:
            self._table.play(move)
        except IllegalMove as error:
            raise IllegalMove(error.reason) from None
        self._show(self.frame.after(self._table))

    def go_on(self) -> None:
        """Show one more move that is not the person's to choose, or start the next deal."""
        if self.is_my_turn:
            raise InputError(message("it is your turn"))
        if self.frame.over:
            self._table = self._next_episode() if self._table.over else self._table
            self.frame, self.turn = Frame.opening(self._table, self.seat), self.turn + 1
            return
        if not self._ahead:
            self._play_ahead()
        self._show(self._ahead.popleft())

    def hint(self) -> list[Advice]:
        self._check_my_turn()
        return likely_moves(self.adviser, self._table)

    def record(self) -> dict[str, Any]:
        """Of the last finished deal, or of the match up to its end."""
        if self._record is None:
            raise InputError(
                message("the record shows every hand, so it must wait for the end of a deal")
            )
        return self._record

    def _next_episode(self) -> Table:
        number, self._episodes = self._episodes, self._episodes + 1
        return Table(self._game, self._seed, rules=self._rules, match=self.match, number=number)

    def _check_my_turn(self) -> None:
        if not self.is_my_turn:
            raise InputError(message("it is not your turn"))

    def _asks_me(self, frame: Frame) -> bool:
        scene = frame.scene
        is_forced = [offer.move for offer in scene.offers] == [scene.draw_pass]
        return scene.to_move == self.seat and not is_forced

    def _play_ahead(self) -> None:
        """One move, or a whole stretch of the draw, where a pause would show who could bid."""
        frame = self.frame
        while not self._ahead or (frame.scene.draw_pass and not self._asks_me(frame)):
            if frame.scene.to_move == self.seat:
                self._table.play(frame.scene.draw_pass)
            else:
                take_turn(self._table, self.opponent)
                while self._table.last_move is None:
                    take_turn(self._table, self.opponent)
            self._ahead.append(frame := frame.after(self._table))

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        self.turn += 1
        if self.frame.over:
            self.total += self.frame.scene.returns[self.seat]
            self._record = self._table.record()
            if not self._table.over:
                self._record["deals"].pop()  # a match has already dealt again
