"""The table as English text, and its moves as messages."""

from ...kernels.row import NOBODY, Row
from ...messages import Cards, message
from ..rules.bidding import UNDECIDED, is_turned, standing_trump
from ..rules.dealing import cards_drawn, is_drawing
from ..rules.order import RANK_NAMES, SUITS, of_suit
from ..rules.piles import BitPile, load, size
from ..rules.state import (
    BID_CARDS,
    BIDDING,
    BURYING,
    FOLLOWING,
    HAND_SIZE,
    LEADING,
    PHASES,
    SEATS,
    hand_of,
)
from .names import (
    TRUMP_WORDS,
    named_turned,
    names_as_dealt,
    rising_names,
    so_many_cards,
    write_cards,
)
from .words import say_move


def render(s: Row, viewer: int | None) -> str:
    title = ["Shengji", f"level {RANK_NAMES[s.level]}"]
    if standing_trump(s) != UNDECIDED:
        title.append(TRUMP_WORDS[standing_trump(s)])
    if is_turned(s):
        title.append(f"{named_turned(s)} was turned")
    if is_drawing(s):
        title.append(how_far_drawn(s))
    if s.phase >= LEADING:
        title.append(f"attackers have {s.attacker_points}")
    title.append("over" if s.over else f"seat {s.seat} to {PHASES[s.phase]}")
    lines = [" · ".join(title), *_match(s)]
    for seat in range(SEATS):
        marker = ">" if seat == s.seat and not s.over else " "
        role = "banker" if seat == s.banker else "dealer" if seat == s.dealer else ""
        lines.append(
            f"{marker} seat {seat} {role:<6}  {_pile(s, hand_of(s, seat), viewer in (None, seat))}"
        )
    if s.phase != BURYING:
        seen = viewer is None or (s.phase != BIDDING and (viewer == s.banker or s.over))
        lines.append(f"  kitty          {_pile(s, load(s.kitty), seen)}")
    if is_drawing(s) and viewer in (None, s.seat):
        lines.append(f"  drawn: {just_drawn(s)}")
    if load(s.picked).once and viewer in (None, s.seat):
        lines.append(f"  picked: {write_cards(s, load(s.picked))}")
    lines += _shown(s)
    if s.tricks and not s.over:
        lines.append(f"  last trick: {_trick(s, s.tricks - 1)}")
    if s.phase == FOLLOWING:
        lines.append(f"  trick: {_trick(s, s.tricks)}; seat {s.winner} is on top")
    if s.over:
        lines.append("  returns " + " ".join(f"{value:+}" for value in s.returns))
    return "\n".join(lines)


def how_far_drawn(s: Row) -> str:
    card, whole = cards_drawn(s, s.seat, s.turns), HAND_SIZE[s.rules.decks]
    return message("drawing card {card} of {whole}", card=card, whole=whole)


def just_drawn(s: Row) -> Cards:
    """Only the seat to move has seen it."""
    return Cards(names_as_dealt(s, [s.dealt[s.seat, s.turns // SEATS]]))


def narrate(before: Row, move: str, after: Row, viewer: int | None) -> str:
    if before.phase == BIDDING:
        return _narrate_bidding(before, say_move(move), after)
    if before.phase == BURYING and viewer not in (None, before.seat):
        return message("bury {cards}", cards=so_many_cards(before.move_size))
    if before.phase == LEADING and after.failed_throws > before.failed_throws:
        led = write_cards(after, load(after.plays[after.tricks, before.seat]))
        failure = say_move(f"{move} -> {led}")
        if not before.rules.throw_fine:
            return failure
        return message(
            "{move} (a fine of {fine}; attackers have {points})",
            move=failure,
            fine=before.rules.throw_fine,
            points=after.attacker_points,
        )
    if before.phase == FOLLOWING and (after.over or after.phase == LEADING):
        winner = after.winner if after.over else after.seat
        return message(
            "{move} (seat {seat} takes the trick; attackers have {points})",
            move=say_move(move),
            seat=winner,
            points=after.attacker_points,
        )
    return say_move(move)


def _narrate_bidding(before: Row, move: str, after: Row) -> str:
    if is_turned(after):
        return message(
            "{move} (nobody has bid; {card} is turned, and seat {seat} is the banker)",
            move=move,
            card=named_turned(after),
            seat=after.banker,
        )
    if after.bid != before.bid and is_drawing(before):
        card = cards_drawn(before, before.seat, before.turns)
        return message("{move} (at card {card})", move=move, card=card)
    return move


def _pile(s: Row, pile: BitPile, face_up: bool) -> str:
    if not pile.once:
        return "-"
    if not face_up:
        return f"{size(pile)} hidden"
    suits = (rising_names(s, of_suit(pile, s.order, suit)) for suit in range(SUITS))
    return " | ".join(" ".join(names) for names in suits if names)


def _match(s: Row) -> list[str]:
    if not s.episode.max_deals:
        return []
    even, odd = (RANK_NAMES[level] for level in s.episode.levels)
    return [f"  match: seats 0 and 2 are at level {even}, seats 1 and 3 at {odd}"]


def _shown(s: Row) -> list[str]:
    if s.phase == BIDDING:
        if s.bidder == NOBODY:
            return []
        return [f"  standing bid: {write_cards(s, load(BID_CARDS[s.bid]))} by seat {s.bidder}"]
    piles = [(seat, load(s.shown[seat])) for seat in range(SEATS)]
    shown = [f"seat {seat} {write_cards(s, pile)}" for seat, pile in piles if pile.once]
    return [f"  shown: {', '.join(shown)}"] if shown and not s.over else []


def _trick(s: Row, trick: int) -> str:
    seats = [(s.leaders[trick] + offset) % SEATS for offset in range(SEATS)]
    plays = [(seat, load(s.plays[trick, seat])) for seat in seats]
    return ", ".join(f"seat {seat} {write_cards(s, play)}" for seat, play in plays if play.once)
