"""Drawing again the hands that one seat has not seen."""

from ...kernels.bits import count, has
from ...kernels.chance import draw, draw_member, draw_subset, fork
from ...kernels.compiling import kernel
from ...kernels.row import NOBODY, Row
from ..rules.moves import claimant, dealt_to, holder
from ..rules.patterns import DECK, RANKS, TWO
from ..rules.state import CLAIMING, DEALER_CARD, NO_CARD, SEATS

# 十三烂 is about ten thousand times as common as 滚龙, so it gets the first tries.
TRIES_BEFORE_DRAGONS = 200


@kernel
def resample(s: Row, seat: int, key: int) -> None:
    """Deal the unseen cards until the deal agrees with all that `seat` knows."""
    unseen, winner, attempt = unseen_by(s, seat), known_claimant(s), 0
    while True:
        attempt += 1
        chance = fork(key, attempt)
        winning = 0
        if winner != NOBODY and winner != seat:
            dragon = attempt > TRIES_BEFORE_DRAGONS and attempt % 2 == 0
            winning = winning_cards(fork(chance, SEATS), unseen, dragon)
        deal_out(s, seat, unseen, winning, chance)
        if agrees(s, winner):
            break
    find_partner(s, seat)


@kernel
def unseen_by(s: Row, seat: int) -> int:
    unseen = DECK & ~s.hands[seat]
    for other in range(SEATS):
        unseen &= ~s.played[other]
    return unseen


@kernel
def known_claimant(s: Row) -> int:
    return s.seat if s.phase == CLAIMING else NOBODY


@kernel
def find_partner(s: Row, seat: int) -> None:
    """After the cards that this seat has not seen were moved."""
    if s.called != NO_CARD and has(unseen_by(s, seat), s.called):
        s.partner = holder(s, s.called)


@kernel
def winning_cards(key: int, unseen: int, dragon: bool) -> int:
    """As much of a winning hand as the unseen cards allow: chance alone would take too long."""
    if dragon:
        return unseen & (0xFFF << (4 * draw(key, 0, TWO - 2)))
    cards = 0
    for rank in range(RANKS):
        suits = unseen & (0xF << (4 * rank))
        if suits:
            cards |= 1 << draw_member(key, rank, suits)
    return cards


@kernel
def deal_out(s: Row, seat: int, unseen: int, for_mover: int, key: int) -> None:
    pool = unseen & ~for_mover
    for other in range(SEATS):
        if other != seat:
            fixed = for_mover if other == s.seat else 0
            drawn = draw_subset(fork(key, other), pool, count(s.hands[other]) - count(fixed))
            s.hands[other] = fixed | drawn
            pool &= ~drawn


@kernel
def agrees(s: Row, winner: int) -> bool:
    dealt = dealt_to(s, s.dealer)
    called_own = s.called != NO_CARD and has(dealt, s.called)
    return has(dealt, DEALER_CARD) and not called_own and claimant(s) == winner
