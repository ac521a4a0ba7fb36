"""Shengji's deals and moves as text."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.history import SeenMove
from ...errors import IllegalMove, InputError, check_keys, shown, whole_number
from ...kernels.row import NOBODY, Row, Rows, allows
from ...messages import join, message
from ...text.cards import hand_piles, read_piles, read_verb
from ..observe.history import BURIED, DREW, KINDS, PASSED, SHOWED, TOOK, TURNED
from ..rules.moves import completes_move, picked_with
from ..rules.options import LEVEL, RULEBOOK
from ..rules.order import NO_TRUMP_SUIT, RANK_NAMES
from ..rules.piles import EMPTY, BitPile, load, minus, size, store
from ..rules.state import (
    BID,
    BID_CARDS,
    BID_TRUMP,
    BIDDING,
    BURYING,
    END_LEAD,
    HAND_SIZE,
    KITTY_SIZE,
    LEADING,
    PASS,
    SEATS,
    hand_of,
)
from .card_names import (
    DECK,
    named,
    names_as_dealt,
    read_cards,
    slots_as_dealt,
    slots_in,
    write_cards,
)
from .refusals import expected, short_of, what_bids_are
from .typed_moves import NO_TRUMPS, VERBS, read_words

_BIDS = [BitPile(*cards) for cards in BID_CARDS.tolist()]


def read_deal(s: Row, deal: Any) -> None:
    check_keys("deal", deal, ("hands", "kitty", "level", "dealer"), ("banker",))
    read_setting(s, deal)
    decks = int(s.rules.decks)
    piles = [
        *hand_piles(deal["hands"], SEATS, HAND_SIZE[decks]),
        ("the kitty", deal["kitty"], KITTY_SIZE[decks]),
    ]
    dealt = read_piles(piles, DECK * decks)
    for stored, names in zip([*s.dealt, s.dealt_kitty], dealt, strict=True):
        stored[: len(names)] = slots_as_dealt(s, names)


def read_setting(s: Row, deal: Mapping[str, Any]) -> None:
    """All of a deal but its cards."""
    s.level = read_level("level", deal["level"])
    s.dealer = whole_number("dealer", deal["dealer"], 0, SEATS - 1)
    banker = deal.get("banker")
    s.banker = NOBODY if banker is None else whole_number("banker", banker, 0, SEATS - 1)
    if s.episode.max_deals:
        _check_fits_match(s)


def read_level(name: str, value: Any) -> int:
    with contextlib.suppress(InputError):
        if level := LEVEL.read(name, value):
            return RANK_NAMES.index(level)
    raise InputError(f"{name} must be one of {', '.join(RANK_NAMES)}, not {shown(value)}")


def _check_fits_match(s: Row) -> None:
    match = s.episode
    if not match.has_banker:
        if (s.level, s.banker) != (0, NOBODY):
            raise InputError("a match begins at level 2, with no banker")
    elif (s.level, s.dealer, s.banker) != (
        level := match.levels[match.banker % 2],
        *[match.banker] * 2,
    ):
        raise InputError(
            f"the match's next deal is at level {RANK_NAMES[level]}, "
            f"with seat {match.banker} as dealer and banker"
        )


def write_deal(s: Row) -> dict[str, Any]:
    """The row holds its deal to the end, so this works after any move too."""
    decks = s.rules.decks
    return {
        "hands": [write_dealt(s, hand[: HAND_SIZE[decks]]) for hand in s.dealt],
        "kitty": write_dealt(s, s.dealt_kitty[: KITTY_SIZE[decks]]),
        "level": RANK_NAMES[s.level],
        "dealer": int(s.dealer),
        "banker": None if s.bank_open else int(s.banker),
    }


def write_dealt(s: Row, slots: np.ndarray) -> str:
    """The cards in the order dealt, or sorted if the options from `live_bids` on are all off."""
    names = names_as_dealt(s, slots.tolist())
    newer = (name for name, option in RULEBOOK.options.items() if option.edition)
    return " ".join(
        names if any(s.rules[name] for name in newer) else sorted(names, key=DECK.index)
    )


def read_move(s: Row, text: str) -> list[int]:
    if text == "pass":  # most of a record's moves, where cards are drawn
        return [PASS]
    if s.phase in (BIDDING, BURYING) and read_verb(text, VERBS)[0] is None:
        raise IllegalMove(expected(s))
    verb, names = read_words(text)
    if verb == "pass":
        return [PASS]
    if verb == NO_TRUMPS and s.phase == BIDDING:
        return [BID + _only_bid_of_jokers(s)]
    if not names or verb != {BIDDING: "bid", BURYING: "bury"}.get(int(s.phase), "play"):
        raise IllegalMove(expected(s))
    cards = read_cards(s, names)
    if (absent := minus(cards, hand_of(s, s.seat))).once:
        raise IllegalMove(short_of(s, absent))
    if s.phase == BIDDING:
        if cards not in _BIDS:
            raise IllegalMove(what_bids_are(s))
        return [BID + _BIDS.index(cards)]
    if s.phase == LEADING:
        return [*slots_in(cards), END_LEAD]
    if size(cards) != s.move_size:
        raise IllegalMove(message("{needed}, not {count}", needed=expected(s), count=size(cards)))
    return slots_in(cards)


def _only_bid_of_jokers(s: Row) -> int:
    jokers = (bid for bid in range(len(_BIDS)) if BID_TRUMP[bid] == NO_TRUMP_SUIT)
    bids = [bid for bid in jokers if allows(s, BID + bid)]
    if not bids:
        raise IllegalMove(message("the hand has no jokers that may be bid now"))
    if len(bids) > 1:
        choices = join(message(", or "), [named(s, _BIDS[bid]) for bid in bids])
        raise IllegalMove(message("say which jokers: {choices}", choices=choices))
    return bids[0]


def write_move(s: Row, action: int) -> str | None:
    if s.phase == BIDDING:
        return "pass" if action == PASS else f"bid {write_cards(s, _BIDS[action - BID])}"
    if not completes_move(s, action):
        return None
    return ("bury " if s.phase == BURYING else "") + write_cards(s, picked_with(s, action))


def write_history(s: Row, seat: int, events: Rows) -> list[SeenMove]:
    """A seat's events as moves, each with its seat. Turning and taking the kitty are no moves."""
    grouped: list[tuple[int, dict[int, list[int]]]] = []
    for kind, mover, first, card in events[["kind", "seat", "first", "card"]].tolist():
        if kind in (TURNED, TOOK):
            continue
        if first:
            grouped.append(((seat + mover) % SEATS, {}))
        grouped[-1][1].setdefault(kind, []).append(card)
    return [
        (mover, " -> ".join(_write_events(kind, cards) for kind, cards in parts.items()))
        for mover, parts in grouped
    ]


def _write_events(kind: int, cards: list[int]) -> str:
    if kind == PASSED:
        return "pass"
    verb = [KINDS[kind - 1]] if kind in (DREW, SHOWED, BURIED) else []
    return " ".join([*verb, *(DECK[card - 1] if card else "?" for card in sorted(cards))])


def put_back(s: Row) -> list[int]:
    picks = slots_in(load(s.picked))
    store(s.picked, EMPTY)
    return picks
