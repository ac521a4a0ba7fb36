"""What there is to see at a Green Poker table."""

from ..kernels.bits import count, has, members
from ..kernels.row import Row, allows
from ..messages import join, layout, message
from ..scene import Card, Offer, Pile, Place, Scene, Side, Triangle, face_down
from .lines import FACES, LINES, NO_CARD, is_killed, total_of
from .naming import CARD_NAMES, LINE_WORDS, lines_used
from .rendering import duel_result
from .rules import TRIANGLE, line_and_card
from .showdown import line_at_stake, points_won, stake_on
from .state import (
    ACTIONS,
    BETTING,
    BOOST,
    BOOSTING,
    HIDING,
    KING,
    LIVES,
    SEATS,
    STAB,
    SUPPORT,
    line_of,
    ten_of,
)
from .wording import VERB_WORDS


def scene(s: Row, viewer: int | None) -> Scene:
    moving = viewer == s.seat and not s.over
    return Scene(
        title=message("Green Poker 格林扑克"),
        facts=[message("a Green is {total} or more", total=ten_of(s))],
        legend=[message("assassins have an orange edge")],
        places=[_place(s, seat, viewer, moving) for seat in range(SEATS)],
        to_move=None if s.over else int(s.seat),
        prompt="" if s.over else _prompt(s),
        offers=_offers(s) if moving else (),
        piles=_piles(s, viewer),
        triangles=[
            _triangle(s, seat, colour, viewer) for seat in range(SEATS) for colour in (0, 1)
        ],
        scoring=_scoring(s) if s.over else (),
        returns=s.returns.tolist() if s.over else (),
    )


def _card(s: Row, owner: int, card: int, face_up: bool = True, playable: bool = False) -> Card:
    promoted = has(int(s.promoted[owner]), int(card))
    return Card(CARD_NAMES[card], promoted, playable) if face_up else Card(None)


def _named(s: Row, actions: range) -> list[tuple[int, int]]:
    """The line and card of each of these actions that is legal."""
    return [line_and_card(action) for action in actions if allows(s, action)]


def _place(s: Row, seat: int, viewer: int | None, moving: bool) -> Place:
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
    notes: list[str] = (
        [message("boost +{amount}", amount=s.boost[seat, line])] if s.boost[seat, line] else []
    )
    if settled:
        won = points_won(s, seat, line) * stake_on(s, seat, line)
        notes = [_total(s, seat, line), f"{won:+}" if won else message("tie")]
    elif has(s.raised[seat], line):
        notes.append(message("raised"))
    hiding = s.phase == HIDING and seat == s.seat and line == s.line
    fighting = s.phase == BETTING and not s.over and line == line_at_stake(s, seat)
    return Side(
        LINE_WORDS[line],
        [_card(s, seat, card, own) for card in pile],
        None if assassin == NO_CARD else _card(s, 1 - seat, assassin, theirs),
        join(" · ", notes),
        bool(hiding or fighting),
        _duel(s, line if seat == s.first else FACES[line]) if settled else "",
    )


def _total(s: Row, seat: int, line: int) -> str:
    cards = line_of(s, seat, line)
    total, ten = total_of(cards, ten_of(s)), ten_of(s)
    kind = message("total") if total < ten else message("Green") if total % ten else message("Rus")
    ranked = layout("{kind} {total}", kind=kind, total=total)
    return message("killed, {total}", total=ranked) if is_killed(cards) else ranked


def _prompt(s: Row) -> str:
    return (
        message("hide a card on {line}", line=LINE_WORDS[s.line]),
        message("choose a card, then stab or support a line, or try for the king"),
        message("boost a line by {amount}, or decline", amount=s.to_boost),
        message("raise or check on {line}", line=LINE_WORDS[line_at_stake(s, s.seat)]),
    )[s.phase]


def _offers(s: Row) -> list[Offer]:
    def on_lines(verb: str, move: str, owner: int, actions: range) -> list[Offer]:
        lines = [LINE_WORDS[line] for line in sorted({line for line, _ in _named(s, actions)})]
        return (
            [Offer(VERB_WORDS[verb], move, owner=int(owner), lines=lines, one_card=True)]
            if lines
            else []
        )

    if s.phase == HIDING:
        return [Offer(VERB_WORDS["hide"], "hide {cards}", one_card=True)]
    if s.phase == BETTING:
        return [Offer(VERB_WORDS["raise"], "raise"), Offer(VERB_WORDS["check"], "check")]
    if s.phase == BOOSTING:
        boosts = on_lines("boost", "boost {line}", s.seat, range(BOOST, BOOST + LINES))
        return [*boosts, Offer(VERB_WORDS["decline"], "decline")]
    return [
        *on_lines("stab", "stab {line} {cards}", 1 - s.seat, range(STAB, SUPPORT)),
        *on_lines("support", "support {line} {cards}", s.seat, range(SUPPORT, KING)),
        *(
            [Offer(VERB_WORDS["king"], "king {cards}", one_card=True)]
            if _named(s, range(KING, BOOST))
            else []
        ),
    ]


def _duel(s: Row, line: int) -> str:
    return message(
        "{line} ({total}) against {other_line} ({other_total}): {result}",
        line=LINE_WORDS[line],
        total=_total(s, s.first, line),
        other_line=LINE_WORDS[FACES[line]],
        other_total=_total(s, 1 - s.first, FACES[line]),
        result=duel_result(s, line) or message("tie"),
    )


def _scoring(s: Row) -> list[str]:
    first, lines = s.first, [_duel(s, line) for line in lines_used(s)]
    duels = sum(points_won(s, first, line) * stake_on(s, first, line) for line in lines_used(s))
    if kings := s.net[first] - duels:
        winner = first if kings > 0 else 1 - first
        lines.append(
            message(
                "seat {seat} wins {amount} from tries for the king", seat=winner, amount=abs(kings)
            )
        )
    return lines
