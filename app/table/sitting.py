"""One person at a table of agents, deal after deal."""

import secrets
import threading
from collections.abc import Mapping
from typing import Any

from ... import agents
from ...envs import IllegalMove, InputError, Table
from ...envs.errors import whole_number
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
        adviser = "best" if agent.partition("@")[0] in BASELINES else agent
        self.adviser = agents.load(adviser, game, rules, self._seed)
        self.frame = Frame.opening(self._table, self.seat)
        self.turn, self.total = 0, 0
        self.lock = threading.Lock()

    @property
    def names(self) -> list[str | None]:
        """Of each seat's agent; None for the person."""
        seats = range(self._table.game.seats)
        return [None if seat == self.seat else self.opponent.name for seat in seats]

    @property
    def is_my_turn(self) -> bool:
        return self.frame.scene.to_move == self.seat

    @property
    def has_record(self) -> bool:
        return self._record is not None

    @property
    def standing(self) -> str:
        """What there is to say beyond the deal, once it is over."""
        if not self.match:
            return f"your total is {self.total:+}"
        if self._table.truncated:
            return "the match has reached its length without a winner"
        outcome = (
            "you win the match" if self._table.returns[self.seat] > 0 else "you lose the match"
        )
        return outcome if self._table.over else ""

    def play(self, move: str) -> None:
        """Make the person's move. A refusal gives the bare reason."""
        self._check_my_turn()
        try:
            self._table.play(move)
        except IllegalMove as error:
            raise IllegalMove(error.reason) from None
        self._moved()

    def go_on(self) -> None:
        """Let the agent make one move, or start the next deal."""
        if self.is_my_turn:
            raise InputError("it is your turn")
        if self.frame.over:
            self._table = self._next_episode() if self._table.over else self._table
            self.frame, self.turn = Frame.opening(self._table, self.seat), self.turn + 1
            return
        take_turn(self._table, self.opponent)
        while self._table.last_move is None:
            take_turn(self._table, self.opponent)
        self._moved()

    def hint(self) -> list[Advice]:
        self._check_my_turn()
        return likely_moves(self.adviser, self._table)

    def record(self) -> dict[str, Any]:
        """Of the last finished deal, or of the match up to its end."""
        if self._record is None:
            raise InputError("the record shows every hand, so it must wait for the end of a deal")
        return self._record

    def _next_episode(self) -> Table:
        number, self._episodes = self._episodes, self._episodes + 1
        return Table(self._game, self._seed, rules=self._rules, match=self.match, number=number)

    def _check_my_turn(self) -> None:
        if not self.is_my_turn:
            raise InputError("it is not your turn")

    def _moved(self) -> None:
        self.frame = self.frame.after(self._table)
        self.turn += 1
        if self.frame.over:
            self.total += self.frame.scene.returns[self.seat]
            self._record = self._table.record()
            if not self._table.over:
                self._record["deals"].pop()  # a match has already dealt again
