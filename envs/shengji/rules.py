"""Dealing, bidding, burying and playing tricks."""

from ..kernels.chance import draw, fork, shuffled
from ..kernels.compiling import kernel
from ..kernels.row import NOBODY, Row, count_legal
from .deductions import note_follow, note_played, note_shown, note_throw
from .order import (
    NO_TRUMP_SUIT,
    RANK_NAMES,
    SLOTS,
    SUITED,
    TRUMPS,
    UNSUITED,
    of_suit,
    points,
    suit_of_pile,
    with_trump_last,
)
from .piles import EMPTY, Pile, add, load, minus, one, plus, size, store
from .runs import CANNOT_WIN, shape_of, strength
from .scoring import score_deal
from .state import (
    BID,
    BID_CARDS,
    BID_TRUMP,
    BIDDING,
    BURYING,
    END_LEAD,
    FOLLOWING,
    KITTY_SIZE,
    LEADING,
    NO_BID,
    PASS,
    SEATS,
    hand_of,
    others_of,
    same_team,
    whole_deck,
)
from .throws import beaten_part, is_throw

LEVELS = len(RANK_NAMES)


@kernel
def shuffle(s: Row, key: int) -> None:
    cards = shuffled(fork(key, 0), SLOTS * s.rules.decks)
    buried = KITTY_SIZE[s.rules.decks]
    for place in range(buried):
        add(s.kitty, one(cards[place] % SLOTS))
    for place in range(buried, len(cards)):
        add(s.hands[place % SEATS], one(cards[place] % SLOTS))
    s.dealer, s.banker = draw(key, 1, SEATS), NOBODY
    if s.episode.max_deals == 0:
        s.level = draw(key, 2, LEVELS) if s.rules.level < 0 else s.rules.level
        if draw(key, 3, 2) if s.rules.banker < 0 else s.rules.banker:
            s.banker = s.dealer
    elif s.episode.has_banker:
        s.dealer = s.banker = s.episode.banker
        s.level = s.episode.levels[s.banker % 2]


@kernel
def start(s: Row) -> None:
    s.phase, s.seat, s.bid = BIDDING, s.dealer, NO_BID
    s.bidder = s.winner = NOBODY
    s.trump, s.order = NO_TRUMP_SUIT, UNSUITED
    for seat in range(SEATS):
        store(s.most[seat], whole_deck(s))


@kernel
def apply(s: Row, action: int) -> None:
    if s.phase == BIDDING:
        answer_bidding(s, action)
        return
    picked = load(s.picked) if action == END_LEAD else plus(load(s.picked), one(action))
    if not completes_move(s, action):
        store(s.picked, picked)
        return
    store(s.picked, EMPTY)
    if s.phase == BURYING:
        bury(s, picked)
    elif s.phase == LEADING:
        lead(s, picked)
    else:
        put_down(s, picked)
        note_follow(s, picked)
        pass_turn(s)


@kernel
def completes_move(s: Row, action: int) -> bool:
    if s.phase == LEADING:
        return action == END_LEAD
    return size(load(s.picked)) + 1 == s.move_size


@kernel
def answer_bidding(s: Row, action: int) -> None:
    s.bid_chances += count_legal(s) > 1
    if action == PASS:
        s.passes += 1
    else:
        s.bid, s.bidder, s.passes = action - BID, s.seat, 0
        s.bids[s.seat] |= 1 << s.bid
        note_shown(s, load(BID_CARDS[s.bid]))
    if s.passes == SEATS:
        s.over = True
    elif s.passes == SEATS - 1 and s.bid != NO_BID:
        end_bidding(s)
    else:
        s.seat = (s.seat + 1) % SEATS


@kernel
def end_bidding(s: Row) -> None:
    if s.banker == NOBODY:
        s.banker = s.bidder
    add(s.hands[s.banker], load(s.kitty))
    store(s.kitty, EMPTY)
    s.phase, s.seat, s.move_size = BURYING, s.banker, KITTY_SIZE[s.rules.decks]
    s.trump = BID_TRUMP[s.bid]
    if s.trump != NO_TRUMP_SUIT:
        s.order = SUITED
        for seat in range(SEATS):
            store(s.hands[seat], with_trump_last(hand_of(s, seat), s.trump))
            store(s.shown[seat], with_trump_last(load(s.shown[seat]), s.trump))


@kernel
def bury(s: Row, cards: Pile) -> None:
    kept = minus(hand_of(s, s.seat), cards)
    store(s.hands[s.seat], kept)
    store(s.kitty, cards)
    s.points_buried = points(cards, s.level)
    for suit in range(TRUMPS):
        s.voids_made += (
            size(of_suit(cards, s.order, suit)) > 0 == size(of_suit(kept, s.order, suit))
        )
    begin_trick(s)


@kernel
def begin_trick(s: Row) -> None:
    s.phase, s.leaders[s.tricks] = LEADING, s.seat
    s.winner, s.winning_strength = NOBODY, CANNOT_WIN
    s.move_size = s.trick_points = 0


@kernel
def lead(s: Row, tried: Pile) -> None:
    led = tried
    if is_throw(tried, s.order):
        part = beaten_part(tried, s.order, others_of(s.hands, s.seat))
        if part.once:
            led = part
        s.throws, s.failed_throws = s.throws + 1, s.failed_throws + (part.once != 0)
        note_throw(s, tried, led)
    store(s.tried[s.tricks], tried)
    s.phase, s.move_size = FOLLOWING, size(led)
    s.led_suit, s.led_shape = suit_of_pile(led, s.order), shape_of(led.twice, s.order)
    put_down(s, led)
    pass_turn(s)


@kernel
def put_down(s: Row, play: Pile) -> None:
    store(s.hands[s.seat], minus(hand_of(s, s.seat), play))
    store(s.plays[s.tricks, s.seat], play)
    add(s.gone, play)
    note_played(s, play)
    s.trick_points += points(play, s.level)
    power = strength(play, s.order, s.led_suit, s.led_shape)
    if power > s.winning_strength:
        s.winner, s.winning_strength = s.seat, power


@kernel
def pass_turn(s: Row) -> None:
    if (s.seat + 1) % SEATS != s.leaders[s.tricks]:
        s.seat = (s.seat + 1) % SEATS
        return
    if not same_team(s.winner, s.banker):
        s.attacker_points += s.trick_points
    if hand_of(s, s.seat).once == 0:
        score_deal(s)
    else:
        s.tricks, s.seat = s.tricks + 1, s.winner
        begin_trick(s)
