"""A Green Poker deal as one seat knows it: the corners, and the moves with what they showed."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.game import Referee
from ...errors import IllegalMove, InputError, check_keys, shown, whole_number
from ...kernels.bits import has, members
from ...kernels.row import Row, Rows, copy_rows
from ...records.format import Played
from ...records.positions import at_move, split_outcome
from ...text.cards import bare, read_verb
from ..observe.history import HID, KIND_OF_ACTION, KINGED, STABBED, VERBS
from ..rules.lines import HIDDEN_COLOUR, LINE_NAMES, NO_CARD, OF_COLOUR, colour_of
from ..rules.moves import line_and_card
from ..rules.state import LIVES, MOST_TURNS, SEATS
from ..text.card_names import CARD_NAMES, read_card, read_line, read_names
from ..text.notation import MOVES, read_move, write_deal
from ..text.typed_moves import VERBS as TYPED_VERBS

_UNSEEN = re.compile("[?？]+")


class KnownMove(NamedTuple):
    """One move. The card of the opponent's face-down moves is settled later."""

    kind: int
    line: int
    text: str
    drawn: int = NO_CARD

    def with_card(self, card: int) -> "KnownMove":
        line = [LINE_NAMES[self.line]] * (self.kind != HID)
        return self._replace(text=" ".join([VERBS[self.kind - 1], *line, CARD_NAMES[card]]))

    @property
    def verb_and_line(self) -> str:
        return f"{VERBS[self.kind - 1]} {LINE_NAMES[self.line]}"


def write(engine: Referee, rows: np.ndarray, log: Rows, seat: int | None) -> Played:
    """The deal and the moves as the seat knows them; without a seat, as in a whole record."""
    deal = write_deal(rows[0])
    if seat is not None:
        del deal["draws"]
        return Played(deal, [move for _, move in engine.moves_of(rows, log, seat)])
    seen = [engine.moves_of(rows, log, each) for each in range(SEATS)]
    own = [split_outcome(seen[mover][index][1]) for index, (mover, _) in enumerate(seen[0])]
    moves = [KnownMove(0, 0, text, _drawn(rows[0], text, news.split(","))) for text, news in own]
    draws = _played(engine, engine.with_deal(engine.blank, deal), moves)["draws"][0]
    return Played(deal | {"draws": draws.tolist()}, [move.text for move in moves])


def read(engine: Referee, blank: np.ndarray, seat: int, known: Played) -> Played:
    """A whole deal and its moves that look like `known` to the seat."""
    check_keys("deal", known.deal, ("open", "first"))
    deal = {**known.deal, "draws": [0] * MOST_TURNS}
    opening = rows = engine.with_deal(blank, deal)
    cards = OpponentsCards(1 - seat, int(opening["hands"][0, 1 - seat]))
    moves: list[KnownMove] = []
    for number, text in enumerate(known.moves, 1):
        with at_move(number):
            if rows["over"][0]:
                raise IllegalMove("the game is over")
            cards.learn(rows[0], text)
            earlier, moves = moves, cards.whole_moves()
            unchanged = moves[:-1] == earlier
            rows = _played(engine, *((rows, moves[-1:]) if unchanged else (opening, moves)))
            cards.check_turned_up(rows[0])
    return Played(deal | {"draws": rows["draws"][0].tolist()}, [move.text for move in moves])


def _played(engine: Referee, rows: np.ndarray, moves: Sequence[KnownMove]) -> np.ndarray:
    """The row after the moves, with each blind draw made to give the card that it gave."""
    for move in moves:
        if move.drawn != NO_CARD:
            engine.play(rows, move.text)  # a king that is not allowed has no draw to set
            s = (rows := copy_rows(rows))[0]
            if move.drawn not in (hand := members(s.hands[1 - s.seat])):
                raise IllegalMove(f"seat {1 - s.seat} does not hold {CARD_NAMES[move.drawn]}")
            s.draws[s.kings] = hand.index(move.drawn)
        rows = engine.play(rows, move.text)[0].after
    return rows


def _drawn(s: Row, move: str, news: list[str]) -> int:
    """Takes a king's draw off the front of the news."""
    if not move.startswith("king"):
        return NO_CARD
    names = read_names(bare(news.pop(0))) if news else []
    if len(names) != 1:
        raise IllegalMove(f"a king is written with the card that it drew, as in '{move} -> B2'")
    return read_card(s, names[0])


class OpponentsCards:
    """Follows the moves, and keeps which cards each of the opponent's face-down ones may be."""

    def __init__(self, opponent: int, hand: int) -> None:
        self._opponent, self._moves = opponent, list[KnownMove]()
        self._unspent = hand
        """Its cards that no king has taken out of the deal."""
        self._may_be: dict[int, int] = {}
        """By the move's index."""
        self._turned_up: set[int] = set()

    def learn(self, s: Row, typed: str) -> None:
        """Take in the next move, with what it showed after its `->`."""
        text, outcome = split_outcome(typed)
        news = [each for each in re.split("[,，、]", outcome) if each.strip()]
        action = _action(s, text)
        kind, (line, card) = int(KIND_OF_ACTION[action]), map(int, line_and_card(action))
        move = KnownMove(kind, int(s.line) if kind == HID else line, MOVES[action])
        move = move._replace(drawn=_drawn(s, move.text, news))
        theirs = s.seat == self._opponent
        if (face_down := theirs and kind < KINGED) != bool(_UNSEEN.search(text)):
            needs = "'?' for the card, which is face down" if face_down else "its card"
            raise IllegalMove(f"this is a move of seat {s.seat}, so it is written with {needs}")
        if face_down:
            colours = ~0 if kind == STABBED else int(OF_COLOUR[HIDDEN_COLOUR[move.line]])
            self._may_be[len(self._moves)] = self._unspent & colours
        elif kind == KINGED:
            promoted = not theirs and colour_of(card) == colour_of(move.drawn)
            self._seen_in_hand(card if theirs else move.drawn, stays=promoted)
        self._moves.append(move)
        for each in news:
            self._turn_up(s, each)

    def _seen_in_hand(self, card: int, stays: bool) -> None:
        if not has(self._unspent, card):
            raise IllegalMove(f"seat {self._opponent} does not hold {CARD_NAMES[card]}")
        self._may_be = {index: cards & ~(1 << card) for index, cards in self._may_be.items()}
        self._unspent &= ~0 if stays else ~(1 << card)

    def _turn_up(self, s: Row, news: str) -> None:
        verb, rest = read_verb(news, TYPED_VERBS)
        if verb is None or len(names := read_names(rest)) != 2:
            raise IllegalMove(f"a card turned up is written 'stab red-left R2', not {shown(news)}")
        place = f"{verb} {LINE_NAMES[read_line(s, names[0])]}"
        found = [index for index in self._may_be if self._moves[index].verb_and_line == place]
        if not found or found[0] in self._turned_up:
            raise IllegalMove(f"seat {self._opponent} has no face-down card from {shown(place)}")
        self._may_be[found[0]] &= 1 << read_card(s, names[1])
        self._turned_up.add(found[0])

    def whole_moves(self) -> list[KnownMove]:
        """The moves, with a different card for each face-down one: a bipartite matching."""
        move_of: dict[int, int] = {}

        def place(index: int, tried: set[int]) -> bool:
            for card in sorted(members(self._may_be[index]), key=move_of.__contains__):
                if card not in tried:
                    tried.add(card)
                    if card not in move_of or place(move_of[card], tried):
                        move_of[card] = index
                        return True
            return False

        if not all(place(index, set()) for index in self._may_be):
            raise IllegalMove(
                f"seat {self._opponent}'s cards cannot have made its face-down moves and been "
                "where they were seen"
            )
        moves = list(self._moves)
        for card, index in move_of.items():
            moves[index] = moves[index].with_card(card)
        return moves

    def check_turned_up(self, s: Row) -> None:
        """Refuse unless the cards said to be turned up are just those of the settled duels."""
        for index in self._may_be:
            move = self._moves[index]
            owner = 1 - self._opponent if move.kind == STABBED else self._opponent
            if has(s.settled[owner], move.line) and index not in self._turned_up:
                raise IllegalMove(f"a duel turned a card up: add '-> {move.verb_and_line} CARD'")
            if index in self._turned_up and not has(s.settled[owner], move.line):
                raise IllegalMove(f"the card from '{move.verb_and_line}' is still face down")


def _action(s: Row, text: str) -> int:
    """With any card in the place of a `?`. Only a support's colour can be wrong."""
    try:
        return read_move(s, _UNSEEN.sub(" R1", text))[0]
    except IllegalMove:
        return read_move(s, _UNSEEN.sub(" B1", text))[0]


def write_standing(s: Row) -> dict[str, Any]:
    return {"lives": (LIVES + s.episode.lives_won).tolist(), "first": int(s.first)}


def read_standing(s: Row, standing: Mapping[str, Any]) -> None:
    check_keys("match", standing, ("lives", "first"))
    if not isinstance(lives := standing["lives"], list) or len(lives) != SEATS:
        raise InputError(f"a match's 'lives' is a list of {SEATS} numbers")
    won = [whole_number("a seat's lives", each, 1, 2 * LIVES - 1) - LIVES for each in lives]
    if sum(won) or (any(won) and not s.episode.deals):
        raise InputError(f"each seat begins with {LIVES} lives, and wins only the other's")
    s.episode.lives_won[:] = won
    first = whole_number("first", standing["first"], 0, SEATS - 1)
    s.episode.first = first if s.episode.deals else 0
