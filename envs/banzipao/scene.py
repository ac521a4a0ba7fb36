"""What there is to see at a Banzipao table."""

from ..kernels.bits import count, has, members
from ..kernels.row import Row, allows
from ..scene import Card, Offer, Pile, Place, Scene, face_down
from .notation import CARD_NAMES, WORDS
from .patterns import NO_PATTERN, RANK_SET, is_dragon
from .refusals import describe
from .rendering import notes_on
from .rules import pattern_of
from .scoring import both_out, first_out_team_lead, with_dealer
from .state import (
    ACTIONS,
    CALL,
    CALLING,
    MODES,
    NO_CARD,
    ONE_V_ONE,
    ONE_V_THREE,
    PLAY,
    PLAYING,
    SEATS,
    UNDECIDED,
)

_PROMPTS = (
    "claim the winning hand",
    "go solo, or pass",
    "counter the solo, or pass",
    "call a card",
)


def scene(s: Row, viewer: int | None) -> Scene:
    moving = viewer == s.seat and not s.over
    facts = [] if s.mode == UNDECIDED else [MODES[s.mode]]
    if s.called != NO_CARD:
        facts.append(f"called {CARD_NAMES[s.called]}")
    if s.trick_size:
        facts.append(f"{s.trick_size} in the trick")
    return Scene(
        title="Banzipao 板子炮",
        facts=facts,
        places=[_place(s, seat, viewer, _playable(s) if moving else 0) for seat in range(SEATS)],
        to_move=None if s.over else int(s.seat),
        prompt="" if s.over else _prompt(s),
        offers=_offers(s) if moving else (),
        piles=[] if s.called == NO_CARD else [Pile("called card", _cards(s, 1 << int(s.called)))],
        scoring=_scoring(s) if s.over else (),
        returns=s.returns.tolist() if s.over else (),
    )


def _cards(s: Row, cards: int, playable: int = 0) -> list[Card]:
    return [
        Card(CARD_NAMES[card], bool(card == s.called), has(playable, card))
        for card in members(cards)
    ]


def _place(s: Row, seat: int, viewer: int | None, playable: int) -> Place:
    hand, notes = s.hands[seat], notes_on(s, seat, viewer)
    on_top = bool(s.standing != NO_PATTERN and seat == s.owner)
    return Place(
        seat,
        _cards(s, hand, playable) if viewer in (None, seat) else face_down(count(hand)),
        tags=[note for note in notes if note != "passed"],
        played=_cards(s, s.standing_cards) if on_top else (),
        said="pass" if "passed" in notes else "",
        on_top=on_top,
    )


def _prompt(s: Row) -> str:
    if s.phase != PLAYING:
        return _PROMPTS[s.phase]
    return "lead" if s.standing == NO_PATTERN else f"beat the {describe(s.standing)}, or pass"


def _playable(s: Row) -> int:
    ranks = 0
    for action in range(PLAY, ACTIONS):
        ranks |= int(RANK_SET[pattern_of(action)]) if allows(s, action) else 0
    return ranks * 0xF


def _offers(s: Row) -> list[Offer]:
    if s.phase == CALLING:
        names = [name for card, name in enumerate(CARD_NAMES) if allows(s, CALL + card)]
        return [Offer(f"call {name}", f"call {name}", Card(name)) for name in reversed(names)]
    said = [Offer(word, word) for word, action in reversed(WORDS.items()) if allows(s, action)]
    return [Offer("play", "{cards}"), *said] if s.phase == PLAYING else said


def _scoring(s: Row) -> list[str]:
    if s.mode == UNDECIDED:
        hand = "滚龙" if is_dragon(s.hands[s.seat]) else "十三烂"
        return [f"seat {s.seat} holds {hand}: {s.returns[s.seat] // 3} from each other seat"]
    stake = abs(s.returns[s.first_out] - s.bonus[s.first_out])
    if s.mode == ONE_V_THREE:
        ending = "wins" if s.first_out == s.soloist else "loses"
        lines = [f"seat {s.first_out} is out first, so the soloist {ending} 3 with each other seat"]
    elif s.mode == ONE_V_ONE:
        lines = [f"seat {s.first_out} is out first, and wins {stake} from its rival"]
    else:
        side = with_dealer(s, s.first_out)
        one, other = (seat for seat in range(SEATS) if with_dealer(s, seat) == side)
        lead = first_out_team_lead(s)
        if both_out(s):
            lines = [f"seats {one} and {other} are the first two out (双飞): each wins {stake}"]
        elif lead >= 0:
            lines = [f"seats {one} and {other} lead by {lead} captured cards: each wins {stake}"]
        else:
            lines = [f"seats {one} and {other} trail by {-lead} captured cards: each loses {stake}"]
        if not both_out(s):
            lines.append("the last seat's captures count for the first seat out")
    if s.bonus.any():
        lines.append("bonuses for 豆 and 滚筒: " + " ".join(f"{each:+}" for each in s.bonus))
    return lines
