"""What there is to see at a Green Poker table."""

from ...kernels.bits import count, has, members
from ...kernels.row import Row, legal_actions, unpacked
from ...messages import message
from ...scene import Card, Offer, Pile, Place, Scene, Target, face_down, with_turn_or_result
from ..rules.lines import HIDDEN_COLOUR, LINES, NO_CARD, is_killed
from ..rules.moves import TRIANGLE, line_and_card
from ..rules.showdown import line_at_stake
from ..rules.state import (
    ACTIONS,
    BETTING,
    BOOST,
    BOOSTING,
    HIDING,
    KING,
    KINGED,
    LIVES,
    SEATS,
    STAB,
    SUPPORT,
    line_of,
    ten_of,
)
from . import briefing, score_sheet
from .board import Side, Triangle, Triangles
from .card_names import CARD_NAMES, COLOUR_WORDS, LINE_WORDS, lines_used
from .stakes import STAKES
from .typed_moves import VERB_WORDS


def scene(row: Row, viewer: int | None) -> Scene:
    s = unpacked(row)
    triangles = [_triangle(s, seat, colour, viewer) for seat in range(SEATS) for colour in (0, 1)]
    table = Scene(
        title=message("Green Poker 格林扑克"),
        facts=[message("a Green is {total} or more", total=ten_of(s))],
        legend=[message("orange edge: assassin"), message("gold tag: boost")],
        places=[_place(s, seat, viewer) for seat in range(SEATS)],
        piles=_piles(s, viewer),
        board=Triangles(triangles, showdown=bool(s.phase == BETTING)),
        notes=() if s.over else _notes(s, viewer),
        stakes=STAKES,
    )
    return with_turn_or_result(table, s, viewer, _prompt, _offers, score_sheet.scoring)


def _card(s: Row, owner: int, card: int, face_up: bool = True, playable: bool = False) -> Card:
    promoted = has(int(s.promoted[owner]), int(card))
    return Card(CARD_NAMES[card], promoted, playable) if face_up else Card(None)


def _named(s: Row, actions: range) -> list[tuple[int, int]]:
    """The line and card of each of these actions that is legal."""
    return [line_and_card(action) for action in legal_actions(s) if action in actions]


def _place(s: Row, seat: int, viewer: int | None) -> Place:
    moving = viewer == s.seat and not s.over
    playable = {card for _, card in _named(s, range(ACTIONS))} if moving else set()
    hand = [_card(s, seat, card, playable=card in playable) for card in members(s.hands[seat])]
    tags = [
        message("first") if seat == s.first else message("second"),
        message("net {amount:+}", amount=s.net[seat]),
    ]
    if s.episode.max_deals:
        tags.append(message("lives {count}", count=LIVES + s.episode.lives_won[seat]))
    return Place(seat, hand if viewer in (None, seat) else face_down(count(s.hands[seat])), tags)


def _piles(s: Row, viewer: int | None) -> list[Pile]:
    piles = []
    for seat in range(SEATS):
        promoted = s.promoted[seat] & ~s.shown[seat] if viewer not in (None, seat) else 0
        for fate, cards in (
            (message("discarded"), s.discarded[seat]),
            (message("promoted"), promoted),
        ):
            if cards:
                shown = [_card(s, seat, card) for card in members(cards)]
                label = message("seat {seat}'s {fate} cards", seat=seat, fate=fate)
                piles.append(Pile(label, shown, seat, fate))
    return piles


def _triangle(s: Row, seat: int, colour: int, viewer: int | None) -> Triangle:
    places = range(TRIANGLE * colour, TRIANGLE * (colour + 1))
    corners = [s.open[seat, place] for place in places]
    return Triangle(
        seat,
        [_card(s, seat, card) for card in corners if card != NO_CARD],
        [_side(s, seat, line, viewer) for line in places if line in lines_used(s)],
    )


def _side(s: Row, seat: int, line: int, viewer: int | None) -> Side:
    settled, assassin = has(s.settled[seat], line), s.assassin[seat, line]
    own, theirs = (settled or viewer in (None, owner) for owner in (seat, 1 - seat))
    pile = [card for card in (s.hidden[seat, line], s.support[seat, line]) if card != NO_CARD]
    state = message("raised") if has(s.raised[seat], line) else ""
    total = payment = ""
    if settled:
        state = message("killed") if is_killed(line_of(s, seat, line)) else ""
        total, won = score_sheet.ranked_total(s, seat, line), score_sheet.winnings(s, seat, line)
        payment = f"{won:+}" if won else message("tie")
    hiding = s.phase == HIDING and seat == s.seat and line == s.line
    fighting = s.phase == BETTING and not s.over and line == line_at_stake(s, seat)
    return Side(
        key=_key(seat, line),
        name=LINE_WORDS[line],
        cards=[_card(s, seat, card, own) for card in pile],
        assassin=None if assassin == NO_CARD else _card(s, 1 - seat, assassin, theirs),
        boost=int(s.boost[seat, line]),
        state=state,
        total=total,
        payment=payment,
        lit=bool(hiding or fighting),
    )


def _key(seat: int, line: int) -> str:
    return f"{seat}:{LINE_WORDS[line]}"


def _notes(s: Row, viewer: int | None) -> list[str]:
    """The duel just settled, or else the tries for the king from the viewer's last turn on."""
    if settled := members(s.settled[s.first]):
        return [score_sheet.duel(s, settled[-1])]
    own = [turn for turn in range(s.turns) if viewer in (None, s.turn_seat[turn])]
    earlier = list(s.turn_kind[: max(own, default=0)]).count(KINGED)
    return [king.in_words for king in score_sheet.kings(s)][earlier:]


def _prompt(s: Row) -> str:
    return (
        message(
            "hide a {colour} card on {line}",
            colour=COLOUR_WORDS[HIDDEN_COLOUR[s.line]],
            line=LINE_WORDS[s.line],
        ),
        message("choose a card, then stab or support a line, or try for the king"),
        message("boost a line by {amount}, or decline", amount=s.to_boost),
        message("raise or check on {line}", line=LINE_WORDS[line_at_stake(s, s.seat)]),
    )[s.phase]


def _offers(s: Row) -> list[Offer]:
    def on_lines(verb: str, gaps: str, owner: int, actions: range) -> list[Offer]:
        lines = sorted({line for line, _ in _named(s, actions)})
        targets = [Target(_key(owner, line), LINE_WORDS[line]) for line in lines]
        count = int("{cards}" in gaps)
        return [Offer(VERB_WORDS[verb], f"{verb} {gaps}", None, targets, count)] if lines else []

    if s.phase == HIDING:
        return [Offer(VERB_WORDS["hide"], "hide {cards}", count=1)]
    if s.phase == BETTING:
        raising = Offer(VERB_WORDS["raise"], "raise", meaning=briefing.BETS)
        return [raising, Offer(VERB_WORDS["check"], "check")]
    if s.phase == BOOSTING:
        boosts = on_lines("boost", "{target}", s.seat, range(BOOST, BOOST + LINES))
        return [*boosts, Offer(VERB_WORDS["decline"], "decline")]
    king = Offer(VERB_WORDS["king"], "king {cards}", count=1, meaning=briefing.king(ten_of(s)))
    return [
        *on_lines("stab", "{target} {cards}", 1 - s.seat, range(STAB, SUPPORT)),
        *on_lines("support", "{target} {cards}", s.seat, range(SUPPORT, KING)),
        *([king] if _named(s, range(KING, BOOST)) else []),
    ]
