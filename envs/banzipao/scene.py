"""What there is to see at a Banzipao table."""

from ..kernels.bits import count, has, members
from ..kernels.row import Row, allows
from ..messages import Cards, message
from ..scene import Card, Offer, Pile, Place, Scene, face_down
from .notation import CARD_NAMES, WORDS
from .patterns import NO_PATTERN, RANK_SET, is_dragon
from .rendering import has_passed, tags
from .rules import pattern_of
from .scoring import both_out, first_out_team_lead, with_dealer
from .state import (
    ACTIONS,
    CALL,
    CALLING,
    NO_CARD,
    ONE_V_ONE,
    ONE_V_THREE,
    PLAY,
    PLAYING,
    SEATS,
    TWO_V_TWO,
    UNDECIDED,
)
from .wording import describe, say_move

_MODES = {ONE_V_THREE: message("1v3"), ONE_V_ONE: message("1v1"), TWO_V_TWO: message("2v2")}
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
        scoring=_scoring(s) if s.over else (),
        returns=s.returns.tolist() if s.over else (),
    )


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
            Offer(say_move(f"call {name}"), f"call {name}", Card(name)) for name in reversed(names)
        ]
    said = [
        Offer(say_move(word), word) for word, action in reversed(WORDS.items()) if allows(s, action)
    ]
    return [Offer(message("play"), "{cards}"), *said] if s.phase == PLAYING else said


def _scoring(s: Row) -> list[str]:
    if s.mode == UNDECIDED:
        return [
            message(
                "seat {seat} holds {hand}: {amount} from each other seat",
                seat=s.seat,
                hand="滚龙" if is_dragon(s.hands[s.seat]) else "十三烂",
                amount=s.returns[s.seat] // 3,
            )
        ]
    seat = s.first_out
    stake = abs(s.returns[seat] - s.bonus[seat])
    if s.mode == ONE_V_THREE and seat == s.soloist:
        lines = [
            message(
                "seat {seat} is out first, so the soloist wins 3 with each other seat", seat=seat
            )
        ]
    elif s.mode == ONE_V_THREE:
        lines = [
            message(
                "seat {seat} is out first, so the soloist loses 3 with each other seat", seat=seat
            )
        ]
    elif s.mode == ONE_V_ONE:
        lines = [
            message(
                "seat {seat} is out first, and wins {stake} from its rival", seat=seat, stake=stake
            )
        ]
    else:
        lines = _team_scoring(s, stake)
    if s.bonus.any():
        amounts = " ".join(f"{each:+}" for each in s.bonus)
        lines.append(message("bonuses for 豆 and 滚筒: {amounts}", amounts=amounts))
    return list(lines)


def _team_scoring(s: Row, stake: int) -> list[str]:
    side, lead = with_dealer(s, s.first_out), first_out_team_lead(s)
    one, other = (seat for seat in range(SEATS) if with_dealer(s, seat) == side)
    team = message("seats {one} and {other}", one=one, other=other)
    if both_out(s):
        return [
            message(
                "{team} are the first two out (双飞): each wins {stake}", team=team, stake=stake
            )
        ]
    facts = {"team": team, "count": abs(lead), "stake": stake}
    return [
        message("{team} lead by {count} captured cards: each wins {stake}", **facts)
        if lead >= 0
        else message("{team} trail by {count} captured cards: each loses {stake}", **facts),
        message("the last seat's captures count for the first seat out"),
    ]
