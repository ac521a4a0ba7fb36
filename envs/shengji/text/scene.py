"""What there is to see at a Shengji table."""

from collections.abc import Sequence
from dataclasses import replace

from ...kernels.bits import has, members
from ...kernels.row import Row, legal_actions, unpacked
from ...messages import CardNames, in_context, message
from ...scene import Card, Offer, Pile, Place, Scene, face_down, with_turn_or_result
from ..rules.bidding import UNDECIDED, is_turned, standing_trump
from ..rules.dealing import cards_drawn, is_drawing
from ..rules.duties import cores_and_pools
from ..rules.order import NO_TRUMP_SUIT, SUIT_OF, TRUMPS
from ..rules.piles import EMPTY, BitPile, load, size
from ..rules.scoring import BAND_PER_DECK
from ..rules.state import (
    BID,
    BID_CARDS,
    BID_STRENGTH,
    BID_TRUMP,
    BIDDING,
    BIDS,
    BURYING,
    FOLLOWING,
    HAND_SIZE,
    KITTY_SIZE,
    LEADING,
    NO_BID,
    SEATS,
    hand_of,
    same_team,
)
from . import score_sheet
from .card_names import (
    DECK,
    TRUMP_WORDS,
    named_turned,
    names_as_dealt,
    rising_names,
    slots_in,
    so_many_cards,
    write_cards,
)
from .stakes import stakes
from .typed_moves import say_move


def scene(row: Row, viewer: int | None) -> Scene:
    s = unpacked(row)
    # A finished trick stays on the table until the next lead.
    shown_trick = s.tricks - (s.phase == LEADING)
    last_trick = s.tricks - (not s.over)
    table = Scene(
        title=message("Shengji 升级"),
        facts=_facts(s, viewer),
        places=[_place(s, seat, viewer, shown_trick) for seat in range(SEATS)],
        piles=_piles(s, viewer),
        last_trick=_trick(s, last_trick) if last_trick >= 0 and s.phase >= LEADING else (),
        notes=_notes(s, viewer),
        draw_pass="pass" if is_drawing(s) else "",
        bids=_all_bids(s) if s.phase == BIDDING and not s.over else (),
        is_bidding=bool(s.phase == BIDDING and not s.over),
        stakes=stakes(s),
    )
    return with_turn_or_result(table, s, viewer, _prompt, _offers, score_sheet.scoring)


def _cards(s: Row, pile: BitPile, playable: int = 0) -> list[Card]:
    bid_suit = BID_TRUMP[s.bid] if s.phase == BIDDING and s.bid != NO_BID else NO_TRUMP_SUIT
    return [
        Card(name, SUIT_OF[s.order, slot] in (TRUMPS, bid_suit), bool(has(playable, slot)))
        for slot, name in zip(slots_in(pile), rising_names(s, pile), strict=True)
    ]


def _just_taken(s: Row, seat: int) -> Sequence[str]:
    """The kitty while it is being buried, or the card that was just drawn."""
    if seat == s.seat and s.phase == BURYING:
        return sorted(names_as_dealt(s, s.dealt_kitty[: KITTY_SIZE[s.rules.decks]]), key=DECK.index)
    if seat == s.seat and is_drawing(s):
        return names_as_dealt(s, [s.dealt[seat, s.turns // SEATS]])
    return ()


def _with_fresh(hand: Sequence[Card], names: Sequence[str]) -> list[Card]:
    cards = list(hand)
    for name in names:
        place = next(at for at, card in enumerate(cards) if card.name == name and not card.fresh)
        cards[place] = replace(cards[place], fresh=True)
    return cards


def _notes(s: Row, viewer: int | None) -> list[str]:
    if s.phase == BURYING and viewer in (None, s.seat):
        return [message("from the kitty: {cards}", cards=CardNames(_just_taken(s, s.seat)))]
    if s.phase < LEADING or s.over:
        return []
    # A failed throw stays in sight while its trick is the present one or the last.
    tricks = [trick for trick in (s.tricks - 1, s.tricks) if trick >= 0]
    failed = [trick for trick in tricks if score_sheet.throw_failed(s, trick)]
    return [line for trick in failed for line in score_sheet.why_the_throw_failed(s, trick)]


def _facts(s: Row, viewer: int | None) -> list[str]:
    facts: list[str] = [message("level {level}", level=score_sheet.level_word(s.level))]
    if standing_trump(s) != UNDECIDED:
        facts.append(TRUMP_WORDS[standing_trump(s)])
    if is_turned(s):
        facts.append(message("{card} was turned", card=named_turned(s)))
    if is_drawing(s):
        card, whole = cards_drawn(s, s.seat, s.turns), HAND_SIZE[s.rules.decks]
        facts.append(message("drawing card {card} of {whole}", card=card, whole=whole))
        if viewer == s.seat:
            facts.append(message("you drew {card}", card=CardNames(_just_taken(s, s.seat))))
    if s.phase >= LEADING:
        points, goal = s.attacker_points, 2 * BAND_PER_DECK * s.rules.decks
        facts.append(
            message("attackers have {points} ({goal} takes the bank)", points=points, goal=goal)
        )
    if s.phase == FOLLOWING and s.trick_points and not s.over:
        facts.append(message("{points} points in the trick", points=s.trick_points))
    return facts


def _place(s: Row, seat: int, viewer: int | None, trick: int) -> Place:
    hand, played, said = hand_of(s, seat), EMPTY, ""
    if s.phase == BIDDING:
        played = load(BID_CARDS[s.bid]) if seat == s.bidder else EMPTY
        since = (s.seat - seat - (not s.over)) % SEATS
        said = message("pass") if since < s.passes else ""
    elif s.phase >= LEADING and trick >= 0:
        played = load(s.plays[trick, seat])
        if seat == s.leaders[trick] and score_sheet.throw_failed(s, trick):
            said = message("the throw failed")
    on_top = {BIDDING: s.bidder, LEADING: s.seat}.get(int(s.phase), s.winner)
    cards = face_down(size(hand))
    if viewer in (None, seat):
        playable = _playable(s) if viewer == s.seat and not s.over else 0
        cards = _with_fresh(_cards(s, hand, playable), _just_taken(s, seat))
    is_on_top = bool(seat == on_top and played.once)
    return Place(seat, cards, _tags(s, seat), _cards(s, played), said, is_on_top)


def _tags(s: Row, seat: int) -> list[str]:
    tags: list[str]
    if s.banker < 0:
        tags = [in_context("shengji", "dealer")] * int(seat == s.dealer)
    elif seat == s.banker:
        tags = [message("banker")]
    else:
        tags = [message("banker's partner") if same_team(seat, s.banker) else message("attacker")]
    if s.episode.max_deals:
        level = score_sheet.level_word(s.episode.levels[seat % 2])
        tags.append(message("at level {level}", level=level))
    return tags


def _piles(s: Row, viewer: int | None) -> list[Pile]:
    kitty, piles = load(s.kitty), []
    if kitty.once:
        seen = viewer is None or (s.phase != BIDDING and (viewer == s.banker or s.over))
        piles.append(Pile(message("kitty"), _cards(s, kitty) if seen else face_down(size(kitty))))
    for seat in range(SEATS if s.phase != BIDDING and not s.over else 0):
        if (shown := load(s.shown[seat])).once:
            piles.append(Pile(message("shown by seat {seat}", seat=seat), _cards(s, shown), seat))
    if (picked := load(s.picked)).once and viewer in (None, s.seat):
        piles.append(Pile(message("picked"), _cards(s, picked), int(s.seat)))
    return piles


def _trick(s: Row, trick: int) -> list[Place]:
    winner = score_sheet.winner_of(s, trick)
    return [
        Place(seat, (), played=_cards(s, cards), on_top=seat == winner)
        for seat, cards in score_sheet.plays_to(s, trick)
    ]


def _prompt(s: Row) -> str:
    return (
        message("bid, or pass"),
        message("bury {cards}", cards=so_many_cards(s.move_size)),
        message("lead"),
        message("follow with {cards}", cards=so_many_cards(s.move_size)),
    )[s.phase]


def _offers(s: Row) -> list[Offer]:
    if s.phase == BURYING:
        return [Offer(message("bury"), "bury {cards}", count=int(s.move_size))]
    if s.phase != BIDDING:
        return [Offer(message("play"), "{cards}", count=int(s.move_size))]
    return [*(_bid(s, bid) for bid in _legal_bids(s)), Offer(say_move("pass"), "pass")]


def _bid(s: Row, bid: int) -> Offer:
    move = f"bid {write_cards(s, load(BID_CARDS[bid]))}"
    return Offer(say_move(move), move)


def _all_bids(s: Row) -> list[Offer]:
    """A suit's pair follows its single card. One deck has no pairs."""
    strengths = BID_STRENGTH[s.rules.mixed_jokers]
    bids = [bid for bid in range(BIDS) if strengths[bid]]
    held = [bid for bid in bids if s.rules.decks > 1 or not load(BID_CARDS[bid]).twice]
    return [_bid(s, bid) for bid in sorted(held, key=BID_TRUMP.__getitem__)]


def _legal_bids(s: Row) -> list[int]:
    return [action - BID for action in legal_actions(s) if action >= BID]


def _playable(s: Row) -> int:
    """The slots that some legal move uses."""
    if s.phase == BIDDING:
        return sum({1 << slot for bid in _legal_bids(s) for slot in members(BID_CARDS[bid, 0])})
    hand, slots = hand_of(s, s.seat), 0
    if s.phase == LEADING:
        return hand.once
    for core, pool in cores_and_pools(s):
        slots |= core.once if size(core) == s.move_size else pool.once
    return slots
