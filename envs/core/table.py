"""One game in progress, a seat's view of it, and that view's worlds. Each makes the others."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..errors import IllegalMove, InputError, shown, whole_number
from ..kernels.chance import stream_key
from ..kernels.row import copy_rows
from ..messages import message
from ..options import Rules
from ..records.format import Played, Record
from ..records.positions import read_position
from ..records.transcripts import Choice, moves_in, record_of, replay_in_place
from ..text.cards import with_joker_note
from ..text.prompt import write_prompt
from .display import Display
from .engine import LAST_DEAL_NUMBER, Engine
from .game import Game, Move
from .history import Logs
from .past import Past
from .view import BaseView
from .worlds import BaseWorlds

_ONLY_ROW = np.zeros(1, np.int64)


class _Deal(NamedTuple):
    opening: np.ndarray
    moves: tuple[str, ...] = ()
    earlier: Past | None = None
    """In an imagined deal that begins in the middle: what came before."""


class Table(Display):
    """One deal or match in progress, played by moves in notation or by numbered actions.

    Args:
        game: "shengji", "banzipao", "gelin", or the name of a game that you have registered.
        seed: Decides the cards. Without one, a fresh one is drawn.
        deal: Cards to play with in place of the seed's, written as a record's "deal" is.
        rules: A preset, options or both, as in "standard,decks=1"; or a dict of options.
        match: Play a whole match, and not one deal.
        max_deals: Truncate the match after this many deals; by default `game.max_deals`.
        stream: "training", "tuning" or "benchmark": separate supplies of deals.
        number: Which of the seed's deals or matches to play, counted from 0.

    Bad input raises `InputError`. An illegal move raises `IllegalMove`, and changes nothing.

    >>> from paizhuo import envs
    >>> table = envs.Table("banzipao", seed=1)
    >>> while not table.over:
    ...     table.play(next(table.view().legal_moves()))
    >>> sum(table.returns)
    0.0
    >>> envs.Table.from_record(table.record()).returns == table.returns
    True
    """

    def __init__(
        self,
        game: str,
        seed: int | None = None,
        *,
        deal: Mapping[str, Any] | None = None,
        rules: Rules = None,
        match: bool = False,
        max_deals: int | None = None,
        stream: str = "training",
        number: int = 0,
    ) -> None:
        engine = Engine(game, rules, match, max_deals, seed, stream)
        number = whole_number("number", number, 0, LAST_DEAL_NUMBER)
        self._sit(engine, engine.opening(number, deal), None)

    @classmethod
    def on(cls, engine: Engine, number: int, deal: Mapping[str, Any] | None = None) -> "Table":
        """For the package's own use: a table at the start of one of an engine's episodes."""
        return cls.at(engine, engine.opening(number, deal))

    @classmethod
    def at(
        cls, engine: Engine, rows: np.ndarray, past: Past | None = None, picks: tuple[int, ...] = ()
    ) -> "Table":
        """For the package's own use: a table at the start of a move, which then takes `picks`."""
        table = cls.__new__(cls)
        table._sit(engine, rows, past)
        for action in picks:
            table.step(action)
        return table

    def _sit(self, engine: Engine, rows: np.ndarray, past: Past | None) -> None:
        self._engine = engine
        # Rows are replaced and never changed, so copies of a table can share them.
        self._rows = self._move_start = rows
        self._picks: tuple[int, ...] = ()
        self._deals = (_Deal(rows, (), past),)
        self._last: Move | None = None
        self._resampled = False
        # Actions made by `advance` whose moves are not yet written down, and the row before them.
        self._unwritten: tuple[int, ...] = ()
        self._written_to = rows
        # Moves join the deal's past only when a view asks for it.
        self._past = past or Past.empty(engine.game)
        self._recent: tuple[Move, ...] = ()

    @property
    def game(self) -> Game:
        """The `Game` that is being played."""
        return self._engine.game

    @property
    def rules(self) -> dict[str, Any]:
        """The value of every option, by name."""
        return dict(self._engine.rules)

    @property
    def seat(self) -> int:
        """The seat to move, from 0; at the end, the one that moved last."""
        return int(self._rows["seat"][0])

    @property
    def phase(self) -> str:
        """The kind of decision to be made: one of `game.phases`."""
        return self.game.phases[int(self._rows["phase"][0])]

    @property
    def over(self) -> bool:
        """Whether the episode has ended: the deal, or in a match the whole match."""
        return bool(self._rows["episode"]["over"][0])

    @property
    def truncated(self) -> bool:
        """Whether the match reached `max_deals` without a winner."""
        return bool(self._rows["episode"]["truncated"][0])

    @property
    def returns(self) -> list[float]:
        """What each seat has won: zero until the episode is over, and then final."""
        return [float(value) for value in self._rows["episode"]["returns"][0]]

    @property
    def last_move(self) -> str | None:
        """The move that has just been completed; None before the first, and during one."""
        move = self._latest()
        return None if move is None or self._picks else move.text

    @property
    def action_mask(self) -> np.ndarray:
        """[actions] bool: the legal actions of the seat to move."""
        return self.look()[1]

    def observe(self, seat: int) -> np.ndarray:
        """A seat's observation: an int8 vector, whose fields `game.observation.split` names."""
        return self._engine.observe(self._rows, [seat])[0]

    def look(self) -> tuple[np.ndarray, np.ndarray]:
        """The observation and the action mask of the seat to move, in one call."""
        _, observations, masks = self._engine.look(self._rows, _ONLY_ROW)
        return observations[0], masks[0]

    def state(self) -> np.ndarray:
        """The mover's observation, then what is hidden from it. For critics, never for agents."""
        return self._engine.state(self._rows)[0]

    def view(self, seat: int | None = None) -> "View":
        """All that a seat knows of the present deal; by default the seat to move."""
        past, seat = self._deal_so_far(), self.seat if seat is None else seat
        return View(self._engine, self._move_start, self._picks, past, seat)

    def play(self, move: str) -> None:
        """Make a whole move, such as "3S 4H 5D", in place of any actions taken towards one.

        An illegal move raises `IllegalMove`, which names the rule that it breaks.
        """
        self._write_moves()
        self._finish_move(self._engine.play(self._move_start, move)[0])

    def step(self, action: Any) -> str | None:
        """Make one of the actions that `action_mask` allows. A move may take several.

        Returns the move in notation if the action completes it, and otherwise None.

        >>> table = Table("banzipao", seed=1)
        >>> (action,) = table.actions_of("pass")
        >>> table.step(action)
        'pass'
        """
        self._write_moves()
        if self.over:
            raise IllegalMove(message("the game is over"))
        if not self.game.is_action(action):
            last = self.game.actions - 1
            raise IllegalMove(f"an action is a whole number from 0 to {last}, not {shown(action)}")
        action, before = int(action), self._rows
        rows = copy_rows(before)
        if not self.game.loops.step(rows, action):
            reason = self.game.explain(self._move_start[0], [*self._picks, action])
            raise IllegalMove(
                message(
                    "seat {seat} cannot take action {action}: {reason}",
                    seat=self.seat,
                    action=action,
                    reason=with_joker_note(reason),
                )
            )
        move = self.game.notation.write_move(before[0], action)
        if move is None:
            self._rows, self._picks = rows, (*self._picks, action)
        else:
            self._finish_move(Move(self._move_start, move, rows, before, action))
        return move

    def advance(self, action: Any) -> None:
        """As `step`, but quicker, since the move is not put into words until someone asks."""
        rows = copy_rows(self._rows)
        made = self.game.is_action(action) and self.game.loops.step(rows, int(action))
        if not made or (self._engine.max_deals and rows["over"][0]):
            self.step(action)  # says why not, or deals again
            return
        if not self._unwritten:
            self._written_to = self._rows
        self._rows, self._unwritten = rows, (*self._unwritten, int(action))

    def follow(self, choices: Iterable[Choice]) -> "Table":
        """Make each of these in turn: an action, or a whole move in notation. Returns the table."""
        for choice in choices:
            if isinstance(choice, str):
                self.play(choice)
            else:
                self.advance(choice)
        return self

    def play_through(self, moves: Iterable[str]) -> Iterator["Table"]:
        """Make moves of the present deal, and yield a copy of the table after each."""
        self._write_moves()
        for move in moves_in(self._engine, self._move_start, moves):
            self._finish_move(move)
            yield self.copy()

    def actions_of(self, move: str) -> list[int]:
        """The actions that make a whole move. Plays that differ only in suits may share them."""
        self._write_moves()
        return self._engine.play(self._move_start, move)[1]

    def copy(self) -> "Table":
        """A table that can be played on without changing this one. It costs very little."""
        return copy.copy(self)

    def resample(self, seat: int, seed: int) -> "Table":
        """A table that `seat` cannot tell from this one, with all that it has not seen redrawn.

        The result depends only on the seat's view and the seed, and has no record. A finished
        game stays as it is.
        """
        past = self._deal_so_far().known_to(self._engine.checked_seat(seat))
        key = _resample_key(seed)
        rows = self._rows if self.over else self._engine.redrawn(self._move_start, seat, key)
        world = Table.at(self._engine, rows, past, self._picks if seat == self.seat else ())
        world._resampled = True
        return world

    def record(self) -> dict[str, Any]:
        """The rules, the cards and the whole moves so far, ready for JSON or `save_record`."""
        if self._resampled:
            raise InputError("a resampled table has no record: its cards were never dealt")
        self._write_moves()
        if self._deals[0].opening["episode"]["deals"][0] and self._engine.max_deals:
            raise InputError("this table began in the middle of a match, so it has no record")
        return record_of(self._engine, [self._played(deal) for deal in self._deals])

    def facts(self, deal: int = -1) -> dict[str, Any]:
        """What happened in a finished deal, such as its bids and tricks, ready for JSON.

        `deal` indexes the finished deals of a match. `docs/data.md` lists each game's keys.
        """
        if self.game.facts is None:
            raise InputError(f"{self.game.name} does not declare the facts of its deals")
        self._write_moves()
        finished = self._deals if self.over else self._deals[:-1]
        if not finished:
            raise InputError("no deal is finished yet, and facts would show its hidden cards")
        chosen = finished[whole_number("deal", deal, -len(finished), len(finished) - 1)]
        cards, texts = self._played(chosen)
        moves = list(moves_in(self._engine, self._engine.with_deal(chosen.opening, cards), texts))
        return self.game.facts(moves) | {"returns": moves[-1].after["returns"][0].tolist()}

    @classmethod
    def from_record(cls, record: Any, seed: int = 0) -> "Table":
        """The table after a record's moves. The seed draws any further deals of a match.

        A record that does not replay raises `InputError`, which names the first bad move.
        """
        *_, table = cls.replay(record, seed)
        return table

    @classmethod
    def replay(cls, record: Any, seed: int = 0, number: int = 0) -> Iterator["Table"]:
        """Yield the table at the start of each of a record's deals, and after each move.

        Any further deals of a match are those of the seed's episode `number`.
        """
        game, rules, deals, match, max_deals = Record.from_json(record)
        table = cls(game, seed, rules=rules, match=match, max_deals=max_deals, number=number)
        for count, (deal, moves) in enumerate(deals, 1):
            where = f"deal {count}, " if match else ""
            if table.over or len(table._deals) != count:
                cause = "the match is over" if table.over else "the one before it is unfinished"
                raise InputError(f"deal {count} cannot be played: {cause}")
            table._rows = table._move_start = table._engine.with_deal(table._rows, deal)
            table._deals, table._last = (*table._deals[:-1], _Deal(table._rows)), None
            yield table.copy()
            try:
                yield from table.play_through(moves)
            except IllegalMove as error:
                raise IllegalMove(f"{where}{error}") from None

    def _write_moves(self) -> None:
        """Make the actions of `advance` again, this time putting their moves into words."""
        if actions := self._unwritten:
            self._rows, self._unwritten = self._written_to, ()
            for action in actions:
                self.step(action)

    def _finish_move(self, move: Move) -> None:
        *earlier, deal = self._deals
        self._deals = (*earlier, deal._replace(moves=(*deal.moves, move.text)))
        self._last, self._recent = move, (*self._recent, move)
        self._rows, self._picks = move.after, ()
        if move.after["over"][0] and not self.over:
            self._rows = copy_rows(move.after)
            self.game.loops.next_deal(self._rows, self._engine.blank)
            self._deals = (*self._deals, _Deal(self._rows))
            self._past, self._recent = Past.empty(self.game), ()
        self._move_start = self._rows

    def _latest(self) -> Move | None:
        self._write_moves()
        return self._last

    def _deal_so_far(self) -> Past:
        self._write_moves()
        self._past, self._recent = self._past.after(self.game, self._recent), ()
        return self._past

    def _played(self, deal: _Deal) -> Played:
        if deal.earlier is None:
            return Played(self.game.notation.write_deal(deal.opening[0]), deal.moves)
        if self.game.positions is None:
            raise InputError(f"an imagined table of {self.game.name} has no record")
        cards, moves = self.game.positions.write(self._engine, deal.opening, deal.earlier.log, None)
        return Played(cards, [*moves, *deal.moves])

    def __repr__(self) -> str:
        status = "over" if self.over else f"seat {self.seat} to move"
        return f"<Table {self.game.name}, {status}>"


class View(BaseView):
    """All that one seat knows of the present deal, and nothing else.

    `table.view(seat)`, `batch.view(row)` and `View.from_record` make one. It never changes, can be
    pickled, and keeps neither the deal's seed nor any card that its seat has not seen.

    >>> from paizhuo import envs
    >>> table = envs.Table("banzipao", seed=1)
    >>> table.play("pass")
    >>> view = table.view()
    >>> len(view.hand), [move for seat, move in view.moves], sorted(view.legal_moves())
    (13, ['pass'], ['pass', 'solo'])
    >>> envs.View.from_record(view.record()).hand == view.hand
    True
    """

    @staticmethod
    def from_record(record: Any) -> "View":
        """The view that a position describes: one from `view.record()`, or typed from a real game.

        What cannot have happened raises `InputError`, which names the first impossible move.
        """
        engine, rows, moves, seat = read_position(record)
        logs = Logs.blank(engine.history, 1)
        for action in replay_in_place(engine, rows, moves, one_deal=True):
            engine.game.loops.note(copy_rows(rows), action, *logs)
        table, picked = Table.at(engine, rows, Past(logs.log(0), {})), record.get("picked", [])
        if engine.max_deals and rows["over"][0]:
            raise InputError(
                "this deal is over: give the standing and the cards of the match's next"
            )
        if not isinstance(picked, list) or (picked and table.seat != seat):
            raise InputError("'picked' is a list of the actions of the seat's own unfinished move")
        if any(table.step(action) is not None for action in picked):
            raise InputError("'picked' makes a whole move, which belongs in 'moves'")
        return table.view(seat)

    def table(self, seed: int = 0) -> Table:
        """A whole table that agrees with the view. The seed draws what the seat has not seen."""
        world = self._engine.redrawn(self._move_start, self.seat, _resample_key(seed))
        return Table.at(self._engine, world, self._past, self._picks)

    def worlds(self, count: int, key: int, history: bool = False) -> "Worlds":
        """`count` imagined deals that agree with the view, for the seat to move to search.

        All such deals are equally likely; `agent.worlds` also heeds how the others have played. The
        same `key`, any whole number of 64 bits, gives the same worlds. With `history` they also
        keep their histories.
        """
        if self.to_move != self.seat:
            raise InputError(f"worlds are drawn for the seat to move, and seat {self.seat} is not")
        logs = Logs.of(self._engine.history, self._past.log) if history else None
        worlds = Worlds.drawn(self._engine, self._rows(), count, key, logs)
        worlds.past = self._past
        return worlds

    def text(self, language: str = "en") -> str:
        """All that a person or a language model needs in order to move, in "en" or "zh".

        It has the rules in force, the moves so far, the table, the hand, and how to write a move.
        """
        return write_prompt(self, language)


class Worlds(BaseWorlds):
    """Imagined deals that agree with all that a seat has seen, to be played out together.

    `agent.worlds`, `view.worlds` and `batch.worlds` make them. Unlike a row of a `Batch`, a
    finished world is not dealt again. Where a method takes `chosen`, that is rising indices of
    worlds, or None for all.

    >>> from paizhuo import envs
    >>> worlds = envs.Table("gelin", seed=1).view().worlds(8, key=0)
    >>> while len(going := worlds.unfinished()):
    ...     observations, masks = worlds.look(going)
    ...     worlds.step(masks.argmax(axis=1), going)
    >>> worlds.returns.shape
    (8, 2)
    """

    def table(self, index: int) -> Table:
        """One world as a table with all its cards. Playing on it leaves the world as it is."""
        index, game = whole_number("index", index, 0, len(self) - 1), self.engine.game
        past = self.past if self.logs is None else Past(self.logs.log(index), {})
        if past is None and game.history is not None:
            raise InputError("these worlds have not kept their moves: draw them with history=True")
        rows, (picks,) = self._at_move_start(self.rows[index : index + 1])
        return Table.at(self.engine.without_seed(), rows, past or Past.empty(game), tuple(picks))


def _resample_key(seed: int) -> int:
    return stream_key("resample", whole_number("seed", seed, 0))
