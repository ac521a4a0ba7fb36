"""Shengji's rules in brief, for a reader who has to move."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...messages import message
from ...text.cards import JOKER_NOTE
from ..rules.scoring import BAND_PER_DECK
from ..rules.state import HAND_SIZE, KITTY_SIZE

PRESETS = {
    "club": message(
        "As people play it: bid while the cards are drawn, and throw at the risk of a fine."
    ),
    "standard": message("The usual card play, with throws, but bidding waits for the whole deal."),
    "house": message("A stricter game: no throws, trump when out of a suit, and bury no points."),
}


def rules_in_brief(rules: Mapping[str, Any], match: bool) -> Iterator[str]:
    options = options_in_words(rules)
    yield options["decks"]
    yield message(
        "Seats 0 and 2 are partners against 1 and 3. The banker's side defends, and the other "
        "attacks, by taking points in tricks: a 5 is worth 5, and a 10 or K 10."
    )
    for line in (*_bidding(options), *_tricks(options), *_result(options, rules["decks"], match)):
        if line:
            yield line


def options_in_words(rules: Mapping[str, Any]) -> dict[str, str]:
    decks = rules["decks"]
    jokers = (
        message("any two jokers")
        if rules["mixed_jokers"]
        else message("two small jokers, two big ones")
    )
    return {
        "decks": message(
            "Four seats play in turn, with {deck} cards: {hand} each and a kitty of {kitty}.",
            deck=4 * HAND_SIZE[decks] + KITTY_SIZE[decks],
            hand=HAND_SIZE[decks],
            kitty=KITTY_SIZE[decks],
        ),
        "live_bids": _LIVE_BIDS if rules["live_bids"] else _BIDS_IN_TURN,
        "mixed_jokers": message(
            "The bids, from the weakest: one card of the level, two identical ones, {jokers}.",
            jokers=jokers,
        ),
        "no_bid": _TURNED_KITTY
        if rules["no_bid"] == "kitty"
        else message("If nobody bids, the deal is void."),
        "bury_points": message("The banker may bury any cards.")
        if rules["bury_points"]
        else _NO_BURIED_POINTS,
        "throws": _THROWS
        if rules["throws"]
        else message("A lead is a single, a pair or a tractor: there are no throws."),
        "throw_fine": _fine(rules["throw_fine"]) if rules["throws"] else "",
        "must_trump": message(
            "A seat that runs out of the led suit must play trumps before other cards."
        )
        if rules["must_trump"]
        else message("A seat that runs out of the led suit may play any cards."),
        "kitty_factor": message(
            "Attackers who win the last trick add the buried points: × 2 if only singles were led, "
            "× 4 for a pair, × 8 for a tractor of two pairs, × {factor} for one of three.",
            factor=12 if rules["kitty_factor"] == "cards" else 16,
        ),
        "must_play": message(
            "A team must stop at 5, 10 and K, and leaves them only by holding the bank."
        )
        if rules["must_play"]
        else "",
    }


_LIVE_BIDS = message(
    "The seats draw one card each in turn, and after each draw that seat passes or bids. "
    "After the last draw, turns go on until four in a row are passes. The seat whose bid "
    "stands may only reinforce a single card, by bidding its pair."
)
_BIDS_IN_TURN = message(
    "Each seat in turn passes or bids, and may bid after having passed. "
    "Bidding ends when three seats in a row pass after a bid."
)
_TURNED_KITTY = message(
    "If nobody bids, the kitty's first card is turned up and sets trumps, "
    "and the dealer is banker if there is none yet."
)
_NO_BURIED_POINTS = message(
    "The banker may bury points only together with every card that is neither a trump nor a "
    "point card."
)
_THROWS = message(
    "Several singles, pairs and tractors of one suit may be led together, as a throw. If any other "
    "seat can beat a part in that suit, the throw fails, and the smallest such part is led."
)


def _fine(points: int) -> str:
    if not points:
        return message("A failed throw is not fined.")
    return message("A failed throw costs its team {points} points.", points=points)


def _bidding(options: Mapping[str, str]) -> Iterator[str]:
    yield message(
        "Each deal is played at a level, which is a rank. A bid shows cards of that rank, or "
        "jokers, and must be stronger than the last. The last bid's suit is trumps; jokers mean "
        "no trump suit. If there is no banker yet, the last bidder is."
    )
    yield from (options["mixed_jokers"], options["live_bids"], options["no_bid"])
    yield message("The banker takes the kitty, buries as many cards, and leads.")
    yield options["bury_points"]


def _tricks(options: Mapping[str, str]) -> Iterator[str]:
    yield message(
        "Ranks rise from 2 to A. The trumps are one suit, and rise thus: the trump suit, the other "
        "suits' level cards (all equal), its own level card, the small joker, the big one. A pair "
        "is two identical cards. A tractor is two or more pairs of one suit on consecutive steps "
        "of that order."
    )
    yield from (options["throws"], options["throw_fine"])
    yield message(
        "Follow with as many cards, as many as possible of the led suit, and match the lead's "
        "tractors and pairs as well as the hand can."
    )
    yield options["must_trump"]
    yield message(
        "Only a play with the lead's shape, all of the led suit or all trumps, can win. Trumps "
        "beat a side suit; then the higher play wins, by its longest part, and the earlier on a "
        "tie. The winner's team takes the trick's points, and the winner leads."
    )


def _result(options: Mapping[str, str], decks: int, match: bool) -> Iterator[str]:
    yield options["kitty_factor"]
    band = BAND_PER_DECK * decks
    yield message(
        "The banker's side holds the bank and rises 3 levels if the attackers end with no points, "
        "2 below {band}, and 1 below {goal}. From {goal} the attackers take the bank, and rise a "
        "level for each further {band}. A deal scores 1 for each level, and 1 for taking the bank.",
        band=band,
        goal=2 * band,
    )
    if match:
        yield message(
            "In this match a bank that is held goes to the banker's partner, and one that is taken "
            "to the next seat. Each deal is at the banker's level. Holding the bank at A wins."
        )
    yield options["must_play"]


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
