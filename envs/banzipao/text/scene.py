"""What there is to see at a Banzipao table."""

from ...kernels.bits import count, has, members
from ...kernels.row import Row, allows
from ...messages import Cards, message
from ...scene import Card, Offer, Pile, Place, Scene, face_down
from ..rules.moves import pattern_of
from ..rules.patterns import NO_PATTERN, RANK_SET
from ..rules.state import (
    ACTIONS,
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
from .narration import has_passed, tags
from .notation import CARD_NAMES, WORDS
from .words import describe, say_move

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


def scene(s: Row, viewer: int | None) -> Scene:
    moving = viewer == s.seat and not s.over
    facts = [] if s.mode == UNDECIDED else [_MODES[int(s.mode)]]
    if s.called != NO_CARD:
        facts.append(message("called {card}", card=Cards([CARD_NAMES[s.called]])))
    if s.trick_size:
        facts.append(message("{count} in the trick", count=s.trick_size))
    return Scene(
        title=message("Banzipao 板子炮"),
        facts=facts,
        places=[_place(s, seat, viewer, _playable(s) if moving else 0) for seat in range(SEATS)],
        to_move=None if s.over else int(s.seat),
        prompt="" if s.over else _prompt(s),
        offers=_offers(s) if moving else (),
        piles=[]
        if s.called == NO_CARD
        else [Pile(message("called card"), _cards(s, 1 << int(s.called)))],
        notes=_notes(s, viewer),
        scoring=score_sheet.scoring(s) if s.over else (),
        returns=s.returns.tolist() if s.over else (),
    )


def _notes(s: Row, viewer: int | None) -> list[str]:
    """What is being played for, so that a seat which was never asked knows it too."""
    if s.over or s.phase != PLAYING:
        return [briefing.SOLO] if s.phase == COUNTERING else []
    if s.mode != TWO_V_TWO:
        return [briefing.SOLO if s.mode == ONE_V_THREE else briefing.COUNTER]
    if not has(s.hands[s.partner], s.called):
        return []
    card = Cards([CARD_NAMES[s.called]])
    if viewer == s.partner:
        return [
            message(
                "you hold {card}, so you are the dealer's partner; the others do not know yet",
                card=card,
            )
        ]
    return [
        message(
            "whoever holds {card} is the dealer's partner, in secret until it is played", card=card
        )
    ]


def _cards(s: Row, cards: int, playable: int = 0) -> list[Card]:
    return [
        Card(CARD_NAMES[card], bool(card == s.called), has(playable, card))
        for card in members(cards)
    ]


def _place(s: Row, seat: int, viewer: int | None, playable: int) -> Place:
    hand = s.hands[seat]
    on_top = bool(s.standing != NO_PATTERN and seat == s.owner)
    return Place(
        seat,
        _cards(s, hand, playable) if viewer in (None, seat) else face_down(count(hand)),
        tags=tags(s, seat, viewer),
        played=_cards(s, s.standing_cards) if on_top else (),
        said=message("pass") if has_passed(s, seat) else "",
        on_top=on_top,
    )


def _prompt(s: Row) -> str:
    if s.phase != PLAYING:
        return _PROMPTS[s.phase]
    if s.standing == NO_PATTERN:
        return message("lead")
    return message("beat the {pattern}, or pass", pattern=describe(s.standing))


def _playable(s: Row) -> int:
    ranks = 0
    for action in range(PLAY, ACTIONS):
        ranks |= int(RANK_SET[pattern_of(action)]) if allows(s, action) else 0
    return ranks * 0xF


def _offers(s: Row) -> list[Offer]:
    if s.phase == CALLING:
        names = [name for card, name in enumerate(CARD_NAMES) if allows(s, CALL + card)]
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
