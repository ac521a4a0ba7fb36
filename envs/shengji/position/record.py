"""A Shengji deal as one seat knows it: its cards, the kitty if it took that, and the moves."""

import functools
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...core.game import Referee
from ...errors import InputError, check_keys, shown, whole_number
from ...kernels.compiling import compile_loop
from ...kernels.row import Row, Rows, copy_rows
from ...records.format import Played
from ...records.positions import read_own_hand, split_outcome
from ...text.cards import read_pile
from ..observe.deal_order import redeal
from ..observe.resample import KITTY
from ..rules.bidding import is_turned
from ..rules.dealing import cards_drawn
from ..rules.options import TURN_KITTY
from ..rules.order import RANK_NAMES
from ..rules.piles import store
from ..rules.state import BIDDING, HAND_SIZE, KITTY_SIZE, SEATS
from ..text.card_names import DECK, named_turned, slots_as_dealt, write_cards
from ..text.notation import read_level, read_setting, write_deal, write_dealt
from .reconstruction import UNSEEN_BURIAL, RealCards, Reconstruction
from .typed_bids import in_time_for_bids, read_typed, with_every_pass


def write(engine: Referee, rows: np.ndarray, log: Rows, seat: int | None) -> Played:
    """The deal and the moves as the seat knows them; without a seat, as in a whole record."""
    s, deal = rows[0], write_deal(rows[0])
    seen = engine.moves_of(rows, log, max(int(s.banker), 0) if seat is None else seat)
    moves = [move for _, move in seen if not move.startswith("draw")]
    if seat is None:
        return Played(deal, [split_outcome(move)[0] for move in moves])
    own = write_dealt(s, s.dealt[seat, : cards_drawn(s, seat, s.turns)])
    deal["hands"] = [own if each == seat else None for each in range(SEATS)]
    if s.phase == BIDDING or seat != s.banker:
        deal["kitty"] = None
    return Played(deal | ({"turned": str(named_turned(s))} if is_turned(s) else {}), moves)


def read(engine: Referee, blank: np.ndarray, seat: int, known: Played) -> Played:
    """A whole deal and its moves that look like `known` to the seat."""
    check_keys("deal", known.deal, ("hands", "level", "dealer"), ("kitty", "banker", "turned"))
    rows = copy_rows(blank)
    s = rows[0]
    read_setting(s, known.deal)
    hand, kitty, turned = _read_cards(s, known.deal, seat)
    typed = [read_typed(number, text) for number, text in enumerate(known.moves, 1)]
    turns, later = with_every_pass(s, typed, seat, len(hand), bool(kitty or turned))
    if len(hand) != (drawn := cards_drawn(s, seat, len(turns))) or (later and _lacks(s, hand)):
        due = HAND_SIZE[s.rules.decks] if later else drawn
        raise InputError(f"hand {seat} has {len(hand)} cards: give all {due}, the played ones too")
    if s.rules.live_bids:
        hand = in_time_for_bids(s, hand, seat, turns)
    s.dealt[seat, : len(hand)] = slots_as_dealt(s, hand)
    s.dealt_kitty[: len(kitty or turned)] = slots_as_dealt(s, kitty or turned)
    engine.game.loops.start_given(rows)
    followed = Reconstruction(
        engine, rows, RealCards(seat, len(hand), bool(kitty), bool(kitty or turned))
    )
    piles = followed.follow([*turns, *later])
    end = copy_rows(followed.rows[-1])
    _check_saw(end[0], seat, kitty, turned)
    for stored, pile in zip([*end[0].hands, end[0].kitty], piles, strict=True):
        store(stored, pile)
    burial = f"bury {write_cards(end[0], piles[KITTY])}"
    _put_in_order()(end, seat)
    moves = [burial if move == UNSEEN_BURIAL else move for move in followed.moves]
    return Played(write_deal(end[0]), moves)


def _lacks(s: Row, hand: list[str]) -> bool:
    return len(hand) < HAND_SIZE[s.rules.decks]


def _read_cards(s: Row, deal: Mapping[str, Any], seat: int) -> tuple[list[str], ...]:
    """The hand, the kitty with any turned card first, and that card. The last two may be empty."""
    decks = int(s.rules.decks)
    hand = read_own_hand(deal["hands"], SEATS, seat, DECK * decks)
    if len(hand) > HAND_SIZE[decks]:
        raise InputError(
            f"hand {seat} has {len(hand)} cards: give the {HAND_SIZE[decks]} that were dealt, "
            "and a banker's others as 'kitty'"
        )
    kitty, turned = (
        [] if deal.get(key) is None else read_pile(f"the deal's {key!r}", deal[key])
        for key in ("kitty", "turned")
    )
    if deal.get("kitty") is not None and len(kitty) != KITTY_SIZE[decks]:
        raise InputError(f"the kitty has {len(kitty)} cards, not {KITTY_SIZE[decks]}")
    if deal.get("turned") is not None and len(turned) != 1:
        raise InputError(f"'turned' is one card, not {shown(deal['turned'])}")
    if turned and s.rules.no_bid != TURN_KITTY:
        raise InputError("a card is turned only with the option no_bid=kitty")
    if kitty and turned:
        if turned[0] not in kitty:
            raise InputError(f"the turned {turned[0]} is not in the kitty")
        kitty.sort(key=lambda card: card != turned[0])
    if extra := Counter(hand + (kitty or turned)) - Counter(DECK * decks):
        raise InputError(f"hand {seat} and the kitty have more of {min(extra)} than the deck has")
    return hand, kitty, turned


def _check_saw(s: Row, seat: int, kitty: list[str], turned: list[str]) -> None:
    if kitty and (s.phase == BIDDING or seat != s.banker):
        raise InputError(f"seat {seat} has not taken the kitty, so write null for it")
    if turned and not is_turned(s):
        raise InputError("the deal has a 'turned' card, but one is turned only if nobody bids")


@functools.cache
def _put_in_order() -> Callable[[Rows, int], None]:
    def put_in_order(rows: Rows, seat: int) -> None:
        redeal(rows[0], seat, 0)

    return compile_loop(put_in_order, "shengji")


def write_standing(s: Row) -> dict[str, Any]:
    match = s.episode
    banker = int(match.banker) if match.has_banker else None
    return {"levels": [RANK_NAMES[level] for level in match.levels], "banker": banker}


def read_standing(s: Row, standing: Mapping[str, Any]) -> None:
    check_keys("match", standing, ("levels", "banker"))
    match, levels = s.episode, standing["levels"]
    if not isinstance(levels, list | tuple) or len(levels) != 2:
        raise InputError("the match's 'levels' are two: of seats 0 and 2, and of seats 1 and 3")
    match.levels[:] = [read_level("a team's level", level) for level in levels]
    if standing["banker"] is not None:
        match.banker = whole_number("the match's banker", standing["banker"], 0, SEATS - 1)
        match.has_banker = True
    if (match.levels.any() and not match.has_banker) or (match.has_banker and not match.deals):
        raise InputError("a match begins at level 2 with no banker, until a deal is played")
