"""Shengji's rules in brief, for a reader who has to move."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..cards import JOKER_NOTE
from ..messages import message
from .scoring import BAND_PER_DECK
from .state import HAND_SIZE, KITTY_SIZE


def rules_in_brief(rules: Mapping[str, Any], match: bool) -> Iterator[str]:
    decks = rules["decks"]
    yield message(
        "Four seats play in turn, 0 and 2 as partners against 1 and 3, with {deck} cards: "
        "{hand} each and a kitty of {kitty}. A 5 is worth 5 points, and a 10 or K 10.",
        deck=4 * HAND_SIZE[decks] + KITTY_SIZE[decks],
        hand=HAND_SIZE[decks],
        kitty=KITTY_SIZE[decks],
    )
    yield from _bidding(rules)
    yield from _tricks(rules)
    yield from _result(rules, match)


def _bidding(rules: Mapping[str, Any]) -> Iterator[str]:
    if rules["live_bids"]:
        yield message(
            "The seats draw one card each in turn, and after each draw that seat passes or bids. "
            "After the last draw, turns go on until four in a row are passes. The seat whose bid "
            "stands may only reinforce a single card, by bidding its pair."
        )
    else:
        yield message(
            "Each seat in turn passes or bids, and may bid after having passed. "
            "Bidding ends when three seats in a row pass after a bid."
        )
    yield message(
        "A bid shows cards, and must be stronger than the last. From the weakest: one card of the "
        "level, two identical ones, {jokers}. The last bid's suit is trumps; jokers mean no trump "
        "suit. If there is no banker yet, the last bidder is. The other team attacks.",
        jokers=message("any two jokers") if rules["mixed_jokers"] else message("BJ BJ, RJ RJ"),
    )
    if rules["no_bid"] == "kitty":
        yield message(
            "If nobody bids, the kitty's first card is turned up and sets trumps, "
            "and the dealer is banker if there is none yet."
        )
    else:
        yield message("If nobody bids, the deal is void.")
    yield message("The banker takes the kitty, buries as many cards, and leads.")
    if not rules["bury_points"]:
        yield message(
            "It may bury points only together with every card that is neither a trump nor a "
            "point card."
        )


def _tricks(rules: Mapping[str, Any]) -> Iterator[str]:
    yield message(
        "Ranks rise from 2 to A. The trumps are one suit, and rise thus: the trump suit, the other "
        "suits' level cards (all equal), its own level card, BJ, RJ. A pair is two identical "
        "cards. A tractor is two or more pairs of one suit on consecutive steps of that order."
    )
    yield message("A lead is a single, a pair or a tractor.")
    if rules["throws"]:
        yield message(
            "Several of those in one suit may be thrown together. If any other seat can beat a "
            "part in that suit, the throw fails, and the smallest such part is led."
        )
    if rules["throws"] and rules["throw_fine"]:
        yield message("A failed throw costs its team {points} points.", points=rules["throw_fine"])
    yield message(
        "Follow with as many cards, as many as possible of the led suit, and match the lead's "
        "tractors and pairs as well as the hand can."
    )
    if rules["must_trump"]:
        yield message("A seat that runs out of the led suit must play trumps before other cards.")
    else:
        yield message("A seat that runs out of the led suit may play any cards.")
    yield message(
        "Only a play with the lead's shape, all of the led suit or all trumps, can win. Trumps "
        "beat a side suit; then the higher play wins, by its longest part, and the earlier on a "
        "tie. The winner's team takes the trick's points, and the winner leads."
    )


def _result(rules: Mapping[str, Any], match: bool) -> Iterator[str]:
    yield message(
        "Attackers who win the last trick add the buried points: × 2 if only singles were led, "
        "× 4 for a pair, × 8 for a tractor of two pairs, × {factor} for one of three.",
        factor=12 if rules["kitty_factor"] == "cards" else 16,
    )
    band = BAND_PER_DECK * rules["decks"]
    yield message(
        "The banker's side wins 3 if the attackers end with no points, 2 below {band}, and 1 below "
        "{goal}. From {goal} the attackers win 1, and 1 more for each further {band}.",
        band=band,
        goal=2 * band,
    )
    if match:
        yield message(
            "In this match the banker's side rises as many levels as it wins. Attackers who win "
            "take the bank, and rise one level fewer. Holding the bank at A wins the match."
        )
    if match and rules["must_play"]:
        yield message("A team must stop at 5, 10 and K, and leaves them only by holding the bank.")


def how_to_write() -> Iterator[str]:
    yield message(
        "A card is its rank (2 to 9, T, J, Q, K, A) and its suit: S spades, H hearts, C clubs, "
        "D diamonds. The table marks trumps with *, and the winning play with ★."
    )
    yield message("Jokers: {note}.", note=JOKER_NOTE)
    yield message(
        "Answer with one move: 'pass', 'bid' and the cards shown, 'bury' and the cards buried, "
        "or just the cards played, as in '3S 3S'."
    )
