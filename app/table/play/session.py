"""A game session: one person at a table of agents, deal after deal."""

import secrets
import threading
import time
from collections.abc import Mapping
from typing import Any

from .... import agents
from ....agents.bots.program import end_programs
from ....agents.core.names import OURS
from ....agents.team import TeamAgent
from ....envs import IllegalMove, InputError, Table, get_game
from ....envs.core.turns import take_turn
from ....envs.errors import whole_number
from ....envs.messages import message
from ..frames import Frame
from ..opponents import BASELINES, is_search, strongest, versioned_name, without_search
from ..review.hints import Adviser, Hint
from ..saved.averages import Matchup, averages
from ..saved.games import GameDetails, Overtaken, SavedGame, rest_of_series, saved_games
from ..scenes import scene_for
from .live_game import LiveGame

BIDDING_STEP = 0.1
"""Seconds. Each step of the bidding is made to last this long, since an agent that can only pass
answers sooner than one that has a bid to weigh."""
WORKING_TIME = 0.25
"""Seconds for which the opponent works ahead, before the page is told how far it has come."""


class GameSession:
    """What the page and the terminal drive: `play` on the person's turn, and otherwise `go_on`.

    `frame` holds all that the person may see, and nothing else is handed out during a deal.
    If the saved game has gone on elsewhere, either one raises `Overtaken` and catches up.
    """

    def __init__(
        self,
        game: str,
        rules: Mapping[str, Any],
        agent: str,
        seat: int,
        match: bool,
        seed: int | None,
        saved: SavedGame | None = None,
    ) -> None:
        self.game, self.rules, self.match = get_game(game), rules, match
        self.seat = whole_number("seat", seat, 0, self.game.seats - 1)
        self._agent_name = agent.removeprefix(OURS)
        self._seed = secrets.randbits(63) if seed is None else seed
        self.opponent = self._load(agent)
        version = versioned_name(self._agent_name, self.opponent)
        self.matchup = Matchup(game, self.game.rulebook.describe(rules), version)
        is_baseline = self._agent_in(self.seat).name.partition("@")[0] in BASELINES
        self.adviser = Adviser(self._load(strongest(self.game) if is_baseline else agent), rules)
        self._prepare_bidding(agent)
        self.lock, self._hint_lock = threading.Lock(), threading.Lock()
        self._hint: tuple[tuple[str, int], Hint] | None = None
        self._unsaved_total = 0
        if saved:
            self._open(LiveGame(saved.details, version, saved.name))
        else:
            self._open(LiveGame(self._first_details(), version))

    @property
    def name(self) -> str:
        """That of the saved game. The next deal has another, unless it is of the same match."""
        return self.live.writer.name

    @property
    def frame(self) -> Frame:
        return self.live.frame

    @property
    def turn(self) -> int:
        return self.live.turn

    @property
    def names(self) -> list[str | None]:
        """The name of each seat's agent, and None for the person."""
        seats = range(self.game.seats)
        return [None if seat == self.seat else self._agent_in(seat).name for seat in seats]

    @property
    def is_my_turn(self) -> bool:
        """Whether the person is to move. During the draw, they must also have a bid to make."""
        return self.frame.scene.to_move == self.seat and bool(self._choices)

    @property
    def has_new_choice(self) -> bool:
        """As `is_my_turn`, but not for bids that the person let go by with the card before."""
        is_old = self.frame.scene.draw_pass and self._choices <= self._passed_over
        return self.is_my_turn and not is_old

    @property
    def has_hints(self) -> bool:
        return self.adviser.has_opinions

    @property
    def works_ahead(self) -> bool:
        return is_search(self._agent_name)

    @property
    def is_match_over(self) -> bool:
        return self.match and self.live.table.over

    @property
    def standing(self) -> str:
        """Once a deal is over: the total of its series, or how the match has ended if it has."""
        table = self.live.table
        if not self.match:
            others = (sum(each.details.returns) for each in rest_of_series(self.live.details))
            total = sum(others) + self._unsaved_total + sum(self.live.returns)
            return message("your total is {total:+}", total=total)
        if table.truncated:
            return message("the match has reached its length without a winner")
        won = table.returns[self.seat] > 0
        outcome = message("you win the match") if won else message("you lose the match")
        return outcome if table.over else ""

    @property
    def average(self) -> str:
        """The person's average against this agent, over all the saved games."""
        return averages(saved_games()).get(self.matchup, "")

    @property
    def last_finished(self) -> str | None:
        """The name of the game that has the last finished deal."""
        return self.name if self.live.returns else self._previous

    def catch_up(self) -> None:
        """Read the saved game again, if another table has written to it or it is gone."""
        if self.live.writer.is_overtaken:
            self._open(LiveGame(self.live.details, self.matchup.opponent, self.name))

    def play(self, move: str) -> None:
        """Make the person's move. A refusal gives the bare reason."""
        self._check_my_turn()
        choices = self._choices
        try:
            self.live.play(move)
        except IllegalMove as error:
            raise IllegalMove(error.reason) from None
        self._passed_over = choices
        self._save()

    def go_on(self) -> None:
        """Begin the next deal, let an agent move, or draw up to the person's next card."""
        if self.frame.over:
            self._next_deal()
        elif self.is_my_turn and not self.frame.scene.draw_pass:
            raise InputError(message("it is your turn"))
        elif self.frame.scene.is_bidding:
            until = time.monotonic() + BIDDING_STEP
            self._bid_on()
            self._save()
            time.sleep(max(until - time.monotonic(), 0))
        else:
            self.live.let_move(self.opponent)
            self._save()

    def work_ahead(self) -> float:
        """The share of the opponent's work on this deal that is done. It needs no `lock`."""
        return self.opponent.work_ahead(self._opponents_view, WORKING_TIME)

    def hint(self) -> Hint:
        """The adviser's moves. It holds `lock` only briefly, so the person may move meanwhile."""
        with self.lock:
            self._check_my_turn()
            turn, view = (self.name, self.turn), self.live.table.view()
        if not self.has_hints:
            raise InputError(message("this game has no agent that could give a hint"))
        with self._hint_lock:
            if not self._hint or self._hint[0] != turn:
                self._hint = turn, self.adviser.hint(view)
            return self._hint[1]

    def record(self) -> dict[str, Any]:
        """The record of the last finished deal, or of the match up to that deal's end."""
        if self.live.returns or not self._previous:
            return self.live.finished_record()
        return SavedGame.named(self._previous).finished_record()

    def end_programs(self) -> None:
        """End the processes of an `exec:` agent. They start again if the game goes on."""
        end_programs(self.opponent, self.adviser.agent, self._bidder)

    def _agent_in(self, seat: int) -> agents.Agent:
        return self.opponent.seated[seat] if isinstance(self.opponent, TeamAgent) else self.opponent

    @property
    def _choices(self) -> set[str]:
        scene = self.frame.scene
        return {offer.move for offer in scene.offers} - {scene.draw_pass}

    def _load(self, agent: str) -> agents.Agent:
        return agents.load(agent, self.game.name, self.rules, self._seed)

    def _prepare_bidding(self, agent: str) -> None:
        """Load an agent that bids without searching, and warm it up: a pause would show a hand."""
        self._bidder, rehearsal = self.opponent, Table(self.game.name, 0, rules=self.rules)

        def is_bidding() -> bool:
            return scene_for(rehearsal, self.seat).is_bidding

        if is_bidding() and not (self.opponent.whole_moves and without_search(agent) == agent):
            self._bidder = self._load(without_search(agent))
        while is_bidding() and not self._bidder.whole_moves:
            take_turn(rehearsal, self._bidder)

    def _first_details(self) -> GameDetails:
        return GameDetails(
            game=self.game.name,
            rules=self.matchup.rules,
            agent=self._agent_name,
            seat=self.seat,
            match=self.match,
            seed=self._seed,
            number=0,
            series=secrets.token_hex(8),
        )

    def _open(self, live: LiveGame) -> None:
        finished = [each.name for each in rest_of_series(live.details) if each.details.returns]
        self.live, self._previous = live, finished[-1] if finished else None
        self._begin_deal()

    def _begin_deal(self) -> None:
        self._passed_over: set[str] = set()
        self._opponents_view = self.live.table.view((self.seat + 1) % self.game.seats)

    def _next_deal(self) -> None:
        last = self.live.details
        if not self.live.table.over:
            self.live.open_deal()
            self._begin_deal()
            return self._save()
        if self.live.save_fault:
            self._unsaved_total += sum(self.live.returns)
        # Another tab may have gone on from this result already.
        dealt = [last.number, *(each.details.number for each in rest_of_series(last))]
        following = {"number": max(dealt) + 1, "series": last.series}
        details = self._first_details().model_copy(update=following)
        self._open(LiveGame(details, self.matchup.opponent))
        self.live.keep()

    def _check_my_turn(self) -> None:
        if not self.is_my_turn:
            raise InputError(message("it is not your turn"))

    def _bid_on(self) -> None:
        if self.frame.scene.to_move == self.seat:
            self._passed_over = self._choices
            self.live.play(self.frame.scene.draw_pass, chosen=False)
        else:
            self.live.let_move(self._bidder)
        while self.frame.scene.draw_pass and self.frame.scene.to_move != self.seat:
            self.live.let_move(self._bidder)

    def _save(self) -> None:
        try:
            self.live.save()
        except Overtaken:
            self.catch_up()
            raise
