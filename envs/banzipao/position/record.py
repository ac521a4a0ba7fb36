"""A Banzipao deal as one seat knows it: its own cards, the dealer and the moves."""

import contextlib
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.game import Referee
from ...errors import IllegalMove, InputError, check_keys, whole_number
from ...kernels.bits import count, has, members
from ...kernels.row import NOBODY, Row, Rows, copy_rows
from ...records.format import Played
from ...records.positions import at_move, read_own_hand
from ..rules.moves import claimant, dealt_to, holder
from ..rules.patterns import DECK, HAND_SIZE, TWO, is_all_different, is_dragon, of_rank, rank_of
from ..rules.state import CALLING, CLAIMING, DEALER_CARD, NO_CARD, PLAYING, ROW, SEATS
from ..text.card_names import CARD_NAMES, read_cards, write_cards
from ..text.typed_moves import read_words

ATTEMPTS = 1000
"""Random deals tried before concluding that none fits."""


def write(engine: Referee, rows: np.ndarray, log: Rows, seat: int | None) -> Played:
    """The deal and the moves as the seat knows them; without a seat, as in a whole record."""
    s = rows[0]
    hands = [write_cards(dealt_to(s, each)) for each in range(SEATS)]
    moves = [move for _, move in engine.moves_of(rows, log, 0)]
    if seat is None:
        return Played({"hands": hands}, moves)
    own = [hand if each == seat else None for each, hand in enumerate(hands)]
    claim = {"claimant": int(s.seat)} if s.phase == CLAIMING else {}
    return Played({"hands": own, "dealer": int(s.dealer)} | claim, moves)


def read(engine: Referee, blank: np.ndarray, seat: int, known: Played) -> Played:
    """A whole deal and its moves that look like `known` to the seat."""
    cards, moves = _read_known(known.deal, seat), []
    hands, named_elsewhere = cards.hands(), _named_cards(known.moves)
    rows = engine.with_deal(blank, _written(hands))
    for number, text in enumerate(known.moves, 1):
        with at_move(number):
            if not rows["over"][0] and rows["seat"][0] != seat:
                text = cards.learn(rows[0], text, named_elsewhere)
                if not cards.allow(hands):
                    hands = cards.hands()
                    rows = _with_hands(engine, rows, hands)
            move, _ = engine.play(rows, text)
            rows, cards.called = move.after, int(move.after["called"][0])
            moves.append(move.text)
    return Played(_written(hands), moves)


@dataclass
class KnownHands:
    """What a seat knows of the cards that were dealt."""

    held: list[int]
    """By seat, cards that it was surely dealt."""
    dealer: int
    winner: int
    """The seat with the best winning hand (天牌), if any."""
    called: int = NO_CARD

    def learn(self, s: Row, text: str, named_elsewhere: int) -> str:
        """Take in another seat's move, and give it with its suits."""
        verb, names = read_words(text)
        if verb == "call" and s.phase == CALLING:
            if names[0] not in CARD_NAMES:
                raise IllegalMove(f"say which {names[0]} was called, as in 'call {names[0]}H'")
            self.called = CARD_NAMES.index(names[0])
            if self.called == DEALER_CARD:
                raise IllegalMove("the dealer holds 7S, and cannot call a card of its own")
        if verb != "play" or s.phase != PLAYING or not names:
            return text
        mover, cards = int(s.seat), read_cards(names)
        if reason := self._why_not(mover, cards, int(s.played.sum())):
            raise IllegalMove(reason)
        for rank in (name for name in names if name not in CARD_NAMES):
            cards |= 1 << self._any_suit(s, rank, cards, named_elsewhere)
        self.held[mover] |= cards
        return write_cards(cards)

    def _why_not(self, mover: int, cards: int, played: int) -> str | None:
        if cards & played:
            return f"{write_cards(cards & played)} has already been played"
        for seat, held in enumerate(self.held):
            if seat != mover and cards & held:
                return f"seat {seat} holds {write_cards(cards & held)}, so seat {mover} does not"
        if cards & self._denied(mover):
            return f"the dealer called {CARD_NAMES[self.called]}, so it does not hold that card"
        return None

    def _any_suit(self, s: Row, rank: str, taken: int, named_elsewhere: int) -> int:
        """A card for a rank typed alone. It avoids those that other moves name in full."""
        mover, played = int(s.seat), int(s.played.sum()) | taken
        cards = [card for card, name in enumerate(CARD_NAMES) if name[0] == rank]
        cards = [card for card in cards if not self._why_not(mover, 1 << card, played)]
        if not cards:
            raise IllegalMove(f"no {rank} is left that seat {mover} could hold")
        if self.called in cards and len(cards) > 1:
            raise IllegalMove(f"give the suits, since {CARD_NAMES[self.called]} is the called card")
        return min(cards, key=lambda card: (has(named_elsewhere, card), card != DEALER_CARD))

    def _denied(self, seat: int) -> int:
        return 1 << self.called if seat == self.dealer and self.called != NO_CARD else 0

    def allow(self, hands: Sequence[int]) -> bool:
        """Whether these hands fit what is known."""
        lacks = any(held & ~hand for held, hand in zip(self.held, hands, strict=True))
        if lacks or hands[self.dealer] & self._denied(self.dealer):
            return False
        return _claimant(tuple(hands), self.dealer) == self.winner

    def hands(self) -> list[int]:
        """A deal that fits what is known. The same knowledge always gives the same one."""
        for seat, held in enumerate(self.held):
            if count(held) > HAND_SIZE:
                kept = ", with the dealer's 7S" * (seat == self.dealer)
                raise InputError(f"seat {seat} would have had more than {HAND_SIZE} cards{kept}")
        room = [seat for seat, held in enumerate(self.held) if count(held) < HAND_SIZE]
        if self._denied(self.dealer) & ~sum(self.held) and room == [self.dealer]:
            raise InputError(f"no seat is left to hold the called {CARD_NAMES[self.called]}")
        if hands := _fitting_deal(tuple(self.held), self.dealer, self.winner, self.called):
            return list(hands)
        if self.winner != NOBODY:
            raise InputError(f"seat {self.winner} cannot have had the best winning hand (天牌)")
        raise InputError("a seat would have had a winning hand (天牌), and nobody claimed one")

    def filled(self, random: np.random.Generator) -> list[int]:
        hands = list(self.held)
        free = random.permutation(members(DECK & ~sum(hands))).tolist()
        if self.winner != NOBODY:  # chance alone would take too long
            wanted = _for_a_winning_hand(hands[self.winner], free, random)
            free.sort(key=lambda card: not has(wanted, card))
        for seat in sorted(range(SEATS), key=lambda each: each != self.winner):
            missing = HAND_SIZE - count(hands[seat])
            hands[seat] |= sum(1 << card for card in free[:missing])
            free = free[missing:]
        return hands


@functools.lru_cache(maxsize=1024)  # a bot's next position repeats all the moves of its last
def _fitting_deal(held: tuple[int, ...], dealer: int, winner: int, called: int) -> tuple[int, ...]:
    """Empty if none is found."""
    known, random = KnownHands(list(held), dealer, winner, called), np.random.default_rng(0)
    return tuple(next(filter(known.allow, (known.filled(random) for _ in range(ATTEMPTS))), ()))


@functools.lru_cache(maxsize=1024)
def _claimant(hands: tuple[int, ...], dealer: int) -> int:
    s = np.zeros(1, ROW)[0]
    s.hands[:], s.dealer = hands, dealer
    return claimant(s)


def _for_a_winning_hand(held: int, free: Sequence[int], random: np.random.Generator) -> int:
    """The cards of a 滚龙, or those that the hand lacks for 十三烂."""
    if random.integers(2):
        return 0xFFF << 4 * int(random.integers(TWO - 2))
    of_each = {rank_of(card): card for card in free}
    return sum(1 << card for rank, card in of_each.items() if not of_rank(held, rank))


def _read_known(deal: Mapping[str, Any], seat: int) -> KnownHands:
    check_keys("deal", deal, ("hands",), ("dealer", "claimant"))
    own = read_cards(read_own_hand(deal["hands"], SEATS, seat, CARD_NAMES))
    if count(own) != HAND_SIZE:
        raise InputError(
            f"hand {seat} has {count(own)} cards: give all {HAND_SIZE}, the played ones too"
        )
    if "dealer" not in deal and not has(own, DEALER_CARD):
        raise InputError("the deal has no 'dealer', the seat that was dealt 7S")
    dealer = whole_number("dealer", deal.get("dealer", seat), 0, SEATS - 1)
    if has(own, DEALER_CARD) != (dealer == seat):
        raise InputError(f"the dealer is the seat that was dealt 7S, and that is not seat {dealer}")
    held = [0] * SEATS
    held[dealer] = 1 << DEALER_CARD
    held[seat] = own
    if deal.get("claimant") is not None:
        return KnownHands(held, dealer, whole_number("claimant", deal["claimant"], 0, SEATS - 1))
    return KnownHands(held, dealer, seat if is_dragon(own) or is_all_different(own) else NOBODY)


def _named_cards(moves: Sequence[str]) -> int:
    names = []
    for text in moves:
        with contextlib.suppress(InputError):  # it is refused when its turn comes
            names += read_words(text)[1]
    return read_cards(names)


def _with_hands(engine: Referee, rows: np.ndarray, hands: Sequence[int]) -> np.ndarray:
    """The same position, had these hands been dealt."""
    changed = copy_rows(rows)
    s = changed[0]
    s.hands[:] = np.array(hands) & ~s.played
    if s.called != NO_CARD and holder(s, s.called) != NOBODY:
        s.partner = holder(s, s.called)
    engine.game.loops.relist(changed)
    return changed


def _written(hands: Sequence[int]) -> dict[str, Any]:
    return {"hands": [write_cards(hand) for hand in hands]}
