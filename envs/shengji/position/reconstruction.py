"""Following a deal's moves as one seat saw them, and finding cards that could have made them."""

import bisect
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.game import Referee
from ...errors import IllegalMove, InputError, shown
from ...kernels.row import Row, copy_rows
from ...records.positions import split_outcome
from ..observe.resample import KITTY
from ..rules import moves, tricks
from ..rules.bidding import is_turned
from ..rules.dealing import cards_drawn, pile_of
from ..rules.order import SLOTS
from ..rules.piles import EMPTY, BitPile, doubled, either, minus, one, plus, size, store
from ..rules.runs import longest_run
from ..rules.state import BIDDING, BURYING, HAND_SIZE, KITTY_SIZE, LEADING, PASS, SEATS, whole_deck
from ..rules.throws import is_throw
from ..text.card_names import read_cards, slots_in, so_many_cards, write_cards
from ..text.refusals import expected
from ..text.typed_moves import read_words
from . import solver
from .constraints import bounds_of, constraints_of, pile_in
from .typed_bids import TypedMove

THE_REST = one(SLOTS)
"""A card of no suit. It stands for what another seat keeps, and obliges it to nothing."""
UNSEEN_BURIAL = "bury ?"


class RealCards(NamedTuple):
    """Which cards of a row's deal the seat has given. All the others are stand-ins."""

    seat: int
    drawn: int
    kitty: bool
    first_of_kitty: bool


class Reconstruction:
    """Takes a row through a position's moves, lending other seats the cards that they play."""

    def __init__(self, engine: Referee, rows: np.ndarray, known: RealCards) -> None:
        self.engine, self.known, self.seat = engine, known, known.seat
        self.rows = [rows]
        """At the start, and after each move. Other positions share them, so do not change them."""
        self.moves: list[str] = []

    def follow(self, typed: Sequence[TypedMove]) -> solver.Piles:
        """Make the moves. Returns where the cards may now be, or refuses the first that fails."""
        refusal = None
        for move in typed:
            made = _remembered(self.known, self.rows[-1].tobytes(), move)
            try:
                made[:] = rows, written = made or self._make(move)
            except InputError as error:
                refusal = IllegalMove(f"move {move.number}: {error}")
                break
            self.rows.append(rows)
            self.moves.append(written)
        found = self._cards_after(len(self.moves))
        if isinstance(found, solver.Impossible):
            failed = bisect.bisect(range(len(self.moves)), False, key=self._is_impossible)
            move, mover = typed[failed - 1], self.rows[failed - 1]["seat"][0]
            cause = (
                f"seat {mover} cannot have played {shown(move.text)}: {self._cards_after(failed)}"
            )
            raise IllegalMove(f"move {move.number}: {cause}")
        if refusal:
            raise refusal
        return found

    def _make(self, move: TypedMove) -> tuple[np.ndarray, str]:
        rows = copy_rows(self.rows[-1])
        s, (text, outcome) = rows[0], split_outcome(move.text)
        if s.over:
            raise IllegalMove("the deal is over")
        if move.seat not in (None, s.seat):
            raise IllegalMove(f"seat {s.seat} is to move, not seat {move.seat}")
        if outcome and s.phase != LEADING:
            raise IllegalMove("only a throw that failed is written with '->'")
        if s.phase == BURYING and s.seat != self.seat:
            _check_face_down(s, text)
            tricks.bury(s, EMPTY)
            written = UNSEEN_BURIAL
        elif "?" in text:
            raise IllegalMove(f"only another seat's burial is unseen, and {expected(s)}")
        else:
            rows, written = self._play(rows, text, outcome)
        self._check_cards_known(rows[0])
        return rows, written

    def _check_cards_known(self, s: Row) -> None:
        if s.phase == BURYING and s.banker == self.seat and not self.known.kitty:
            raise InputError(f"seat {self.seat} is the banker, so the deal needs its 'kitty'")
        if is_turned(s) and not self.known.first_of_kitty:
            raise InputError("nobody has bid, so the deal needs 'turned', the card that was shown")

    def _play(self, rows: np.ndarray, text: str, outcome: str) -> tuple[np.ndarray, str]:
        s = rows[0]
        if text == "pass" and s.phase == BIDDING:  # a hundred of these are worth a short cut
            self.engine.game.loops.step(rows, PASS)
            return rows, text
        if s.seat != self.seat:
            self._lend_cards(s, text)
        self.engine.game.loops.relist(rows)
        made, _ = self.engine.play(rows, text)
        if s.phase != LEADING:
            return made.after, made.text
        tried = pile_in(made.after[0].tried[s.tricks])  # stand-ins cannot say how a throw ends
        moves.lead(s, tried, _part_led(s, tried, outcome) if outcome else tried)
        return rows, made.text

    def _lend_cards(self, s: Row, text: str) -> None:
        """Give another seat the cards of its move, if it can have them."""
        try:
            cards = read_cards(s, read_words(text)[1])
        except InputError:
            cards = EMPTY  # playing it will say what is wrong
        if cards.once:
            self._check_holds(s, cards)
        keeps = s.phase == BIDDING or size(cards) < _cards_left(s, s.seat)
        store(s.hands[s.seat], plus(cards, THE_REST) if keeps else cards)

    def _check_holds(self, s: Row, cards: BitPile) -> None:
        mover, has = int(s.seat), _cards_left(s, s.seat)
        cannot = f"seat {mover} cannot have {write_cards(s, cards)}"
        if size(either(cards, pile_in(s.shown[mover])) if s.phase == BIDDING else cards) > has:
            raise IllegalMove(f"{cannot}: it has only {so_many_cards(has)}")
        free = minus(whole_deck(s), plus(pile_in(s.gone), plus(*self._own(s))))
        if (absent := minus(cards, free)).once:
            where = f"every copy is played, or among the cards of seat {self.seat}"
            raise IllegalMove(f"{cannot}: no further {write_cards(s, absent)} is left; {where}")
        for other in {*range(SEATS)} - {mover, self.seat}:
            if (absent := minus(cards, free := minus(free, pile_in(s.shown[other])))).once:
                raise IllegalMove(f"{cannot}: seat {other} has shown {write_cards(s, absent)}")
        if (denied := minus(cards, pile_in(s.most[mover]))).once:
            move, lacked = self._move_that_denied(mover, denied), write_cards(s, denied)
            raise IllegalMove(f"{cannot}: {move} showed that it had no {lacked} left")

    def _move_that_denied(self, seat: int, cards: BitPile) -> str:
        for made in reversed(range(len(self.moves))):
            before, after = self.rows[made][0], self.rows[made + 1][0]
            played = minus(pile_in(after.gone), pile_in(before.gone))
            left = minus(pile_in(before.most[seat]), played if before.seat == seat else EMPTY)
            if minus(left, pile_in(after.most[seat])).once & cards.once:
                return f"seat {before.seat}'s {self.moves[made]} in trick {before.tricks + 1}"
        return "the play"

    def _own(self, s: Row) -> tuple[BitPile, BitPile]:
        """What the seat knows to be its own: the hand, and its burial or its cards to come."""
        hand, kitty = pile_in(s.hands[self.seat]), pile_in(s.kitty)
        if s.phase != BIDDING:
            return hand, kitty if s.banker == self.seat else EMPTY
        dealt = pile_of(s.dealt[self.seat], self.known.drawn)
        return hand, plus(minus(dealt, hand), kitty if self.known.kitty else EMPTY)

    def _is_impossible(self, moves_made: int) -> bool:
        return isinstance(self._cards_after(moves_made), solver.Impossible)

    def _cards_after(self, moves_made: int) -> solver.Piles | solver.Impossible:
        """One way that the cards can lie after so many moves, or the reason why there is none."""
        s = self.rows[moves_made][0]
        cards, (hand, aside) = minus(whole_deck(s), pile_in(s.gone)), self._own(s)
        sizes = [_cards_left(s, seat) for seat in range(SEATS)]
        bounds = bounds_of(s).holding(self.seat, hand).holding(KITTY, aside)
        for seat, (least, most) in enumerate(zip(*bounds, strict=True)):
            if (clash := minus(least, most)).once:
                held = write_cards(s, clash)
                return solver.Impossible(f"the rules do not allow it while seat {seat} has {held}")
        try:
            return solver.find(
                cards, [*sizes, size(cards) - sum(sizes)], bounds, [*constraints_of(s)]
            )
        except solver.Impossible as impossible:
            return impossible


@functools.lru_cache(maxsize=2048)
def _remembered(known: RealCards, row: bytes, move: TypedMove) -> list[Any]:
    """A place for what this move gave. A bot's next position repeats all the moves of its last."""
    return []


def _cards_left(s: Row, seat: int) -> int:
    if s.phase == BIDDING:
        return int(cards_drawn(s, seat, s.turns))
    taken = KITTY_SIZE[s.rules.decks] * (s.phase == BURYING and seat == s.banker)
    return int(HAND_SIZE[s.rules.decks] + taken - np.bitwise_count(s.plays[:, seat]).sum())


def _check_face_down(s: Row, text: str) -> None:
    words = text.replace("？", "?").replace("?", " ").strip()
    if not words or read_words(words) != ("bury", []):
        raise IllegalMove(f"seat {s.seat} buries next, face down: write {UNSEEN_BURIAL!r}")


def _part_led(s: Row, tried: BitPile, outcome: str) -> BitPile:
    parts, pairs = [*map(one, slots_in(BitPile(tried.once & ~tried.twice, 0)))], tried.twice
    while pairs:
        parts.append(doubled(longest_run(pairs, s.order)))
        pairs &= ~parts[-1].once
    if not is_throw(tried, s.order):
        raise IllegalMove(f"{write_cards(s, tried)} is not a throw, so it cannot fail")
    if (led := read_cards(s, read_words(outcome)[1])) not in parts:
        listed = ", ".join(write_cards(s, part) for part in parts)
        raise IllegalMove(f"a failed throw leaves one of its parts: {listed}")
    return led
