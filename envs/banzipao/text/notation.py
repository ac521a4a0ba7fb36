"""Banzipao's deals and moves as text."""

from typing import Any

from ...core.history import SeenMove
from ...errors import IllegalMove, check_keys
from ...kernels.bits import count, members
from ...kernels.row import Row, Rows, allows
from ...messages import join, message
from ...text.cards import SUITS, hand_piles, read_piles, read_verb
from ..observe.history import KINDS, LED
from ..rules.moves import called_bit, cards_for
from ..rules.patterns import HAND_SIZE, SIZE, WIDTH, of_rank
from ..rules.state import CALL, CLAIM, COUNTER, PASS, PLAY, PLAY_CALLED, PLAYING, SEATS, SOLO
from .card_names import CARD_NAMES, named, read_cards, write_cards
from .refusals import expected
from .typed_moves import VERBS, pattern_named, read_words, say_move

WORDS = {"pass": PASS, "claim": CLAIM, "solo": SOLO, "counter": COUNTER}


def read_deal(s: Row, deal: Any) -> None:
    check_keys("deal", deal, ("hands",))
    hands = read_piles(hand_piles(deal["hands"], SEATS, HAND_SIZE), CARD_NAMES)
    s.hands[:] = [read_cards(hand) for hand in hands]


def write_deal(s: Row) -> dict[str, Any]:
    return {"hands": [write_cards(hand) for hand in s.hands]}


def read_move(s: Row, text: str) -> list[int]:
    """An action leaves suits open, so a play's exact cards are also noted in the row."""
    if text in WORDS:  # as in a record
        return [WORDS[text]]
    if s.phase != PLAYING and read_verb(text, VERBS)[0] in (None, "play"):
        raise IllegalMove(expected(s))
    verb, names = read_words(text)
    if verb in WORDS:
        return [WORDS[verb]]
    if verb == "call":
        return [_read_call(s, names[0])]
    if not names:
        raise IllegalMove(expected(s))
    exact = read_cards(names)
    if absent := exact & ~int(s.hands[s.seat]):
        raise IllegalMove(message("the hand does not hold {cards}", cards=named(absent)))
    return [_read_play(s, pattern_named(names), exact)]


def _read_call(s: Row, name: str) -> int:
    """A rank alone will do if the hand lacks only one card of it."""
    meant = [CALL + card for card, each in enumerate(CARD_NAMES) if each.startswith(name)]
    legal = [action for action in meant if allows(s, action)]
    if len(legal) > 1:
        choices = join(message(", or "), [say_move(write_move(s, action)) for action in legal])
        raise IllegalMove(message("say which suit: {choices}", choices=choices))
    return (legal or meant)[0]


def _read_play(s: Row, pattern: int, exact: int) -> int:
    """The suits that were left out matter only if the called card may go or stay."""
    ways = {}
    for action in (PLAY + pattern, PLAY_CALLED + pattern):
        if allows(s, action) and (cards := _with_suits(s, action, pattern, exact)):
            ways[action] = cards
    if len(ways) > 1:
        raise IllegalMove(
            message(
                "the suits matter here: {with_it} plays the called card {card}, "
                "and {without} keeps it",
                with_it=named(ways[PLAY_CALLED + pattern]),
                card=named(called_bit(s)),
                without=named(ways[PLAY + pattern]),
            )
        )
    action, s.named = ways.popitem() if ways else (PLAY + pattern, 0)
    return action


def _with_suits(s: Row, action: int, pattern: int, exact: int) -> int:
    """The cards of a legal action that include the exact ones; 0 if it cannot include them."""
    called = called_bit(s)
    if action < PLAY_CALLED and exact & called:
        return 0
    cards = exact | (called if action >= PLAY_CALLED else 0)
    for card in members(cards_for(s, action)):
        if count(of_rank(cards, card // len(SUITS))) < WIDTH[pattern]:
            cards |= 1 << card
    return cards if count(cards) == SIZE[pattern] else 0


def write_move(s: Row, action: int) -> str:
    if action >= PLAY:
        return write_cards(cards_for(s, action))
    if action >= CALL:
        return f"call {CARD_NAMES[action - CALL]}"
    return next(word for word, number in WORDS.items() if number == action)


def gist(move: str) -> str:
    """The caller knows nothing that tells two absent cards of one rank apart."""
    return move[:-1] if move.startswith("call ") else move


def write_history(s: Row, seat: int, events: Rows) -> list[SeenMove]:
    """A seat's events as moves, each with the seat that made it."""
    seen: list[tuple[int, list[str]]] = []
    for event in events:
        if event.first:
            verb = [KINDS[event.kind - 1]] if event.kind < LED else []
            seen.append(((seat + int(event.seat)) % SEATS, verb))
        if event.card:
            seen[-1][1].append(CARD_NAMES[event.card - 1])
    return [(mover, " ".join(words)) for mover, words in seen]
