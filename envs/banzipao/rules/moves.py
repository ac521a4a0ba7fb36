"""Dealing, choosing teams and playing tricks."""

from ...kernels.bits import count, has, lowest, nth, without_lowest
from ...kernels.chance import shuffled
from ...kernels.compiling import kernel
from ...kernels.row import NOBODY, Row, allow, allow_each
from .patterns import (
    BELOW_TWO,
    CARDS,
    DECK,
    KIND,
    LOW,
    LOWEST_PATTERN,
    NO_PATTERN,
    RANK_SET,
    SHORTEST_RUN,
    STRAIGHT,
    TOP,
    WIDTH,
    beats,
    is_all_different,
    is_dragon,
    of_rank,
    rank_of,
    ranks_with,
    run_starts,
    tally,
)
from .scoring import deal_ends, pay_bonus, score_claim, score_play
from .state import (
    CALL,
    CALLING,
    CLAIM,
    CLAIMING,
    COUNTER,
    COUNTERING,
    DEALER_CARD,
    NO_CARD,
    ONE_V_ONE,
    ONE_V_THREE,
    PASS,
    PLAY,
    PLAY_CALLED,
    PLAYING,
    SEATS,
    SOLO,
    SOLOING,
    TWO_V_TWO,
)

EVERY_SEAT = (1 << SEATS) - 1


@kernel
def shuffle(s: Row, key: int) -> None:
    """Rule "Dealing": the four hands."""
    order = shuffled(key, CARDS)
    for place in range(CARDS):
        s.hands[place % SEATS] |= 1 << order[place]


@kernel
def holder(s: Row, card: int) -> int:
    for seat in range(SEATS):
        if has(s.hands[seat], card):
            return seat
    return NOBODY


@kernel
def dealt_to(s: Row, seat: int) -> int:
    return s.hands[seat] + s.played[seat]  # the two share no card


@kernel
def claimant(s: Row) -> int:
    """Rule "Winning hands": the seat that was dealt the best one, if any was."""
    best = NOBODY
    for turn in range(SEATS):
        seat = (s.dealer + turn) % SEATS
        dealt = dealt_to(s, seat)
        if is_dragon(dealt):
            return seat
        if best == NOBODY and is_all_different(dealt):
            best = seat
    return best


@kernel
def start(s: Row) -> None:
    """Rule "Dealing": find the dealer. It speaks first, unless a seat has a winning hand."""
    s.soloist = s.partner = s.owner = s.first_out = NOBODY
    s.called, s.standing, s.in_play = NO_CARD, NO_PATTERN, EVERY_SEAT
    s.dealer = holder(s, DEALER_CARD)
    winner = claimant(s)
    s.phase, s.seat = (SOLOING, s.dealer) if winner == NOBODY else (CLAIMING, winner)


@kernel
def called_bit(s: Row) -> int:
    return 0 if s.called == NO_CARD else 1 << s.called


@kernel
def list_legal(s: Row) -> None:
    if s.phase == PLAYING:
        if s.standing != NO_PATTERN:
            allow(s, PASS)
        allow_plays(s)
    elif s.phase == CALLING:
        allow_each(s, CALL, DECK & ~s.hands[s.seat])
    elif s.phase == CLAIMING:
        allow(s, CLAIM)
    else:
        allow(s, PASS)
        allow(s, SOLO if s.phase == SOLOING else COUNTER)


@kernel
def allow_plays(s: Row) -> None:
    """Rule "Patterns": allow each one in the hand that may be led, or that beats the standing."""
    counts = tally(s.hands[s.seat])
    for width in range(1, 5):
        ranks = ranks_with(counts, width)
        if width >= 3 and not s.rules.two_bombs:
            ranks &= BELOW_TWO
        allow_patterns(s, LOWEST_PATTERN[width, 1], ranks)
        length, starts = SHORTEST_RUN, run_starts(ranks, SHORTEST_RUN)
        while starts and width < 4:
            allow_patterns(s, LOWEST_PATTERN[width, length], starts)
            length, starts = length + 1, starts & (starts >> 4)


@kernel
def allow_patterns(s: Row, lowest_pattern: int, starts: int) -> None:
    """Of the patterns of one shape that start at these ranks, allow those high enough."""
    called = s.hands[s.seat] & called_bit(s)
    while starts:
        pattern = lowest_pattern + rank_of(lowest(starts))
        starts = without_lowest(starts)
        if s.standing != NO_PATTERN and not beats(pattern, s.standing):
            continue
        if called & (RANK_SET[pattern] * 0xF):
            allow(s, PLAY_CALLED + pattern)
            if count(of_rank(s.hands[s.seat], rank_of(s.called))) == WIDTH[pattern]:
                continue
        allow(s, PLAY + pattern)


@kernel
def pattern_of(action: int) -> int:
    return action - (PLAY_CALLED if action >= PLAY_CALLED else PLAY)


@kernel
def cards_for(s: Row, action: int) -> int:
    """The cards that a play takes from the hand."""
    if s.named:
        return s.named
    pattern, hand = pattern_of(action), s.hands[s.seat]
    cards = called_bit(s) if action >= PLAY_CALLED else 0
    # A fixed order of suits would tell the others which suits the hand lacks.
    scramble = hand % 65521
    for rank in range(LOW[pattern], TOP[pattern] + 1):
        while count(of_rank(cards, rank)) < WIDTH[pattern]:
            suits = of_rank(hand & ~cards & ~called_bit(s), rank)
            cards |= 1 << (4 * rank + nth(suits, scramble % count(suits)))
    return cards


@kernel
def apply(s: Row, action: int) -> None:
    if s.phase == PLAYING:
        if action == PASS:
            let_pass(s)
        else:
            play(s, pattern_of(action), cards_for(s, action))
    elif s.phase == SOLOING:
        answer_solo(s, action == SOLO)
    elif s.phase == COUNTERING:
        answer_counter(s, action == COUNTER)
    elif s.phase == CALLING:
        s.called, s.partner = action - CALL, holder(s, action - CALL)
        s.mode, s.phase = TWO_V_TWO, PLAYING
    else:
        score_claim(s)


@kernel
def answer_solo(s: Row, goes_solo: bool) -> None:
    """Rule "Teams": after a solo the next seat may counter; after four passes the dealer calls."""
    if goes_solo:
        s.soloist, s.phase = s.seat, COUNTERING
    else:
        s.declined |= 1 << s.seat
        if s.declined == EVERY_SEAT:
            s.phase = CALLING
    s.seat = (s.seat + 1) % SEATS


@kernel
def answer_counter(s: Row, counters: bool) -> None:
    """Rule "Teams": a seat that counters leads, and otherwise the soloist does."""
    s.phase = PLAYING
    if counters:
        s.mode, s.in_play = ONE_V_ONE, (1 << s.seat) | (1 << s.soloist)
    else:
        s.mode, s.seat = ONE_V_THREE, s.soloist


@kernel
def play(s: Row, pattern: int, cards: int) -> None:
    """Rule "Tricks": the cards become the standing play, and may end the deal."""
    s.hands[s.seat] &= ~cards
    s.played[s.seat] |= cards
    s.standing, s.standing_cards, s.owner = pattern, cards, s.seat
    s.trick_size += count(cards)
    s.passed = s.named = 0
    if s.hands[s.seat] == 0:
        s.seats_out += 1
        s.place[s.seat] = s.seats_out
        if s.seats_out == 1:
            s.first_out = s.seat
        if deal_ends(s):
            capture(s)
            score_play(s)
            return
    s.seat = next_with_cards(s, s.seat)


@kernel
def let_pass(s: Row) -> None:
    """Rule "Tricks": a pass. Once all the others have passed, the owner captures the trick."""
    s.passed |= 1 << s.seat
    kind, above = KIND[s.standing], TOP[s.standing] + 1
    if kind <= STRAIGHT and not 0 < s.let_pass[s.seat, kind] < above:
        s.let_pass[s.seat, kind] = above
    following = next_with_cards(s, s.seat)
    if following != s.owner and not has(s.passed, following):
        s.seat = following
        return
    s.seat = s.owner if s.hands[s.owner] else next_with_cards(s, s.owner)
    capture(s)
    s.standing, s.standing_cards, s.owner, s.passed = NO_PATTERN, 0, NOBODY, 0


@kernel
def capture(s: Row) -> None:
    s.captured[s.owner] += s.trick_size
    s.trick_size = 0
    pay_bonus(s)


@kernel
def next_with_cards(s: Row, seat: int) -> int:
    seat = (seat + 1) % SEATS
    while s.hands[seat] == 0 or not has(s.in_play, seat):
        seat = (seat + 1) % SEATS
    return seat
