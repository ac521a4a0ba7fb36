"""What there is to see at a Banzipao table."""

from ...kernels.bits import count, has, members
from ...kernels.row import Row, allows, legal_actions, unpacked
from ...messages import message
from ...scene import Card, Offer, Pile, Place, Scene, face_down, with_turn_or_result
from ..rules.deductions import possible_partners
from ..rules.moves import called_bit, pattern_of
from ..rules.patterns import NO_PATTERN, RANK_SET
from ..rules.state import (
    CALL,
    CALLING,
    COUNTERING,
    NO_CARD,
    ONE_V_ONE,
    ONE_V_THREE,
    PLAY,
    PLAYING,
    SEATS,
    TWO_V_TWO,
    UNDECIDED,
)
from . import briefing, score_sheet
from .card_names import CARD_NAMES, named
from .notation import WORDS
from .stakes import stakes
from .typed_moves import describe, say_move

_MODES = {
    ONE_V_THREE: message("solo (包牌): 1 against 3"),
    ONE_V_ONE: message("countered (反包): 1 against 1"),
    TWO_V_TWO: message("2 against 2"),
}
_MEANINGS = {"solo": briefing.SOLO, "counter": briefing.COUNTER}
_PROMPTS = (
    message("claim the winning hand"),
    message("go solo, or pass"),
    message("counter the solo, or pass"),
    message("call a card"),
)


def scene(row: Row, viewer: int | None) -> Scene:
    s = unpacked(row)
    facts, piles = [] if s.mode == UNDECIDED else [_MODES[int(s.mode)]], []
    if s.called != NO_CARD:
        facts.append(message("called {card}", card=named(called_bit(s))))
        piles.append(Pile(message("called card"), _cards(s, called_bit(s))))
    if s.trick_size:
        facts.append(message("{count} in the trick", count=s.trick_size))
    table = Scene(
        title=message("Banzipao 板子炮"),
        facts=facts,
        places=[_place(s, seat, viewer) for seat in range(SEATS)],
        piles=piles,
        notes=_notes(s, viewer),
        is_bidding=bool(s.phase < CALLING and not s.over),
        stakes=stakes(s),
    )
    return with_turn_or_result(table, s, viewer, _prompt, _offers, score_sheet.scoring)


def _notes(s: Row, viewer: int | None) -> list[str]:
    """What is being played for, so that a seat which was never asked knows it too."""
    if s.over or s.phase != PLAYING:
        return [briefing.SOLO] if s.phase == COUNTERING else []
    if s.mode != TWO_V_TWO:
        return [briefing.SOLO if s.mode == ONE_V_THREE else briefing.COUNTER]
    if not has(s.hands[s.partner], s.called):
        return []
    card = named(called_bit(s))
    if viewer == s.partner:
        note = message(
            "you hold {card}, so you are the dealer's partner; the others do not know yet",
            card=card,
        )
    else:
        note = message(
            "whoever holds {card} is the dealer's partner, in secret until it is played", card=card
        )
    return [note]


def _cards(s: Row, cards: int, playable: int = 0) -> list[Card]:
    return [
        Card(CARD_NAMES[card], bool(card == s.called), has(playable, card))
        for card in members(cards)
    ]


def _place(s: Row, seat: int, viewer: int | None) -> Place:
    hand = s.hands[seat]
    playable = _playable(s) if viewer == seat == s.seat and not s.over else 0
    has_passed = has(s.declined if s.mode == UNDECIDED else s.passed, seat)
    on_top = bool(s.standing != NO_PATTERN and seat == s.owner)
    return Place(
        seat,
        _cards(s, hand, playable) if viewer in (None, seat) else face_down(count(hand)),
        tags=[*_roles(s, seat, viewer), *_gains(s, seat)],
        played=_cards(s, s.standing_cards) if on_top else (),
        said=message("pass") if has_passed else "",
        on_top=on_top,
    )


def _roles(s: Row, seat: int, viewer: int | None) -> list[str]:
    roles = {
        message("dealer"): seat == s.dealer,
        message("soloist"): seat == s.soloist,
        message("countered"): s.mode == ONE_V_ONE and seat == (s.soloist + 1) % SEATS,
        message("watching"): not has(s.in_play, seat),
    }
    if s.mode == TWO_V_TWO and (viewer is None or count(possible_partners(s, viewer)) == 1):
        (mate,) = {*score_sheet.team_of(s, seat)} - {seat}
        if mate == viewer:
            roles[message("your partner")] = True
        elif mate == s.dealer:
            roles[message("dealer's partner")] = True
        elif seat != s.dealer:
            roles[message("seat {seat}'s partner", seat=mate)] = True
    return [role for role, applies in roles.items() if applies]


def _gains(s: Row, seat: int) -> list[str]:
    gains = {
        message("out #{place}", place=s.place[seat]): s.place[seat],
        message("captured {count}", count=s.captured[seat]): s.captured[seat],
        message("bonus {amount:+}", amount=s.bonus[seat]): s.bonus[seat],
    }
    return [gain for gain, amount in gains.items() if amount]


def _prompt(s: Row) -> str:
    if s.phase != PLAYING:
        return _PROMPTS[s.phase]
    if s.standing == NO_PATTERN:
        return message("lead")
    return message("beat the {pattern}, or pass", pattern=describe(s.standing))


def _playable(s: Row) -> int:
    ranks = 0
    for action in legal_actions(s):
        ranks |= int(RANK_SET[pattern_of(action)]) if action >= PLAY else 0
    return ranks * 0xF


def _offers(s: Row) -> list[Offer]:
    if s.phase == CALLING:
        names = [CARD_NAMES[action - CALL] for action in legal_actions(s)]
        return [
            Offer(say_move(f"call {name}"), f"call {name}", Card(name), meaning=briefing.CALL)
            for name in reversed(names)
        ]
    said = [
        Offer(say_move(word), word, meaning=_MEANINGS.get(word, ""))
        for word, action in reversed(WORDS.items())
        if allows(s, action)
    ]
    return [Offer(message("play"), "{cards}"), *said] if s.phase == PLAYING else said
