"""What is true of every position of a game, worked out apart from the code that keeps it so.

Each function asserts of one row, and can be compiled.
"""

from paizhuo.envs.banzipao.rules import state as banzipao
from paizhuo.envs.gelin.rules import state as gelin
from paizhuo.envs.kernels.bits import count, has
from paizhuo.envs.kernels.compiling import kernel
from paizhuo.envs.shengji.rules import state as shengji

DECK_OF_52, DECK_OF_54 = 2**52 - 1, 2**54 - 1
GELIN_DECK, MINI_DECK = 2**18 - 1, 0b000001111_000001111


@kernel
def of_banzipao(s):
    cards = played = captured = bonus = out = 0
    for seat in range(4):
        dealt = s.hands[seat] | s.played[seat]
        assert not s.hands[seat] & s.played[seat], "a card is both held and played"
        assert count(dealt) == 13, "a seat was not dealt 13 cards"
        assert (s.place[seat] > 0) == (s.hands[seat] == 0), "a place does not match a hand"
        assert has(s.in_play, seat) or not s.played[seat], "an onlooker has played"
        cards, played = cards | dealt, played + count(s.played[seat])
        out += s.hands[seat] == 0
        captured, bonus = captured + s.captured[seat], bonus + s.bonus[seat]
    assert cards == DECK_OF_52, "a card is lost"
    assert captured + s.trick_size == played, "the tricks do not hold the cards played"
    assert bonus == 0, "the bonuses do not cancel"
    assert out == s.seats_out < 4, "the seats that are out are miscounted"
    assert s.over or (s.hands[s.seat] and has(s.in_play, s.seat)), "the mover is not in play"
    if s.mode == banzipao.TWO_V_TWO:
        assert s.partner != s.dealer, "the dealer called its own card"
        assert has(s.hands[s.partner] | s.played[s.partner], s.called), "the partner is wrong"
    if s.over and s.phase != banzipao.CLAIMING:
        assert out >= (2 if s.mode == banzipao.TWO_V_TWO else 1), "the deal ended early"


@kernel
def size(pile):
    return count(pile[0]) + count(pile[1])


@kernel
def holds(whole, part):
    return not (part[0] & ~whole[0] or part[1] & ~whole[1])


@kernel
def with_pile(seen, pile):
    """`seen` is the cards met at least once, twice, and three times."""
    assert not pile[1] & ~pile[0], "a pile has a second copy without a first"
    once, twice, thrice = seen
    for cards in (pile[0], pile[1]):
        once, twice, thrice = once | cards, twice | (once & cards), thrice | (twice & cards)
    return once, twice, thrice


@kernel
def with_slots(seen, slots):
    for slot in slots:
        seen = with_pile(seen, (1 << int(slot), 0))
    return seen


@kernel
def of_shengji_deal(s, hand_size, kitty_size):
    """The order of the deal is a whole deck, in which every bid's cards come in time."""
    seen = with_slots((0, 0, 0), s.dealt_kitty[:kitty_size])
    for seat in range(4):
        seen = with_slots(seen, s.dealt[seat, :hand_size])
        for bid in range(shengji.BIDS):
            if has(s.bids[seat], bid):
                drawn = (
                    min(s.bid_turns[bid] // 4 + 1, hand_size) if s.rules.live_bids else hand_size
                )
                held = with_slots((0, 0, 0), s.dealt[seat, :drawn])
                assert holds(held, shengji.BID_CARDS[bid]), "a card was bid before it was drawn"
    assert seen == (DECK_OF_54, DECK_OF_54 * (s.rules.decks - 1), 0), "the deal is not a deck"


@kernel
def of_shengji(s):
    seen = with_pile(with_pile((0, 0, 0), s.kitty), s.gone)
    hand_size, kitty_size = (25, 8) if s.rules.decks == 2 else (12, 6)
    if (
        s.phase == shengji.BURYING or s.over or (s.phase == shengji.BIDDING and s.turns % 7 == 1)
    ):  # it is slow
        of_shengji_deal(s, hand_size, kitty_size)
    for seat in range(4):
        seen = with_pile(seen, s.hands[seat])
        if s.phase == shengji.BIDDING and s.rules.live_bids:
            drawn = (s.turns - (seat - s.dealer) % 4) // 4 + 1
            seen = with_slots(seen, s.dealt[seat, drawn:hand_size])
        assert holds(s.most[seat], s.hands[seat]), "a card in a hand has been ruled out"
        assert seat == s.banker or holds(s.hands[seat], s.shown[seat]), "a shown card is not held"
    assert seen == (DECK_OF_54, DECK_OF_54 * (s.rules.decks - 1), 0), "a card is lost or doubled"
    assert holds(s.hands[s.seat], s.picked), "a picked card is not in the hand"
    assert size(s.kitty) == kitty_size * (s.phase != shengji.BURYING), "the kitty's size is wrong"
    if s.phase == shengji.LEADING or s.over:
        left = hand_size - size(s.gone) // 4
        for seat in range(4):
            assert size(s.hands[seat]) == left, "the hands differ in size between tricks"
        assert left == 0 or s.phase == shengji.BIDDING or not s.over, "the deal ended early"
    assert s.attacker_points % 5 == 0, "points come in fives"
    fines = s.rules.throw_fine * s.failed_throws
    assert s.attacker_points >= -fines, "too few points"
    most = 100 * s.rules.decks + fines
    assert s.over or s.attacker_points + s.points_buried <= most, "too many points"
    assert s.passes <= 4 and (s.passes == 0 or not s.rules.live_bids or s.turns > 4 * hand_size)
    assert s.returns[0] == s.returns[2] == -s.returns[1], "partners' returns differ"


@kernel
def with_card(cards, card):
    if card < 0:
        return cards
    assert not has(cards, int(card)), "a card is in two places"
    return cards | 1 << int(card)


@kernel
def of_gelin(s):
    for seat in range(2):
        assert not s.hands[seat] & s.discarded[seat], "a card is both held and discarded"
        cards = s.hands[seat] | s.discarded[seat]
        for line in range(6):
            cards = with_card(with_card(cards, s.open[seat, line]), s.hidden[seat, line])
            cards = with_card(with_card(cards, s.support[seat, line]), s.assassin[1 - seat, line])
            assert s.support[seat, line] < 0 or s.assassin[seat, line] >= 0, "a needless support"
        assert cards == (MINI_DECK if s.rules.mini else GELIN_DECK), "a card is lost"
        assert s.phase != gelin.BETTING or not s.hands[seat], "the showdown began early"
        assert s.rules.betting or not s.raised[seat], "a raise without betting"
        if s.over:
            assert s.shown[seat] == cards, "a card was never shown"
            assert s.returns[seat] == s.net[seat], "a return is not the points won"
    assert s.net[0] == -s.net[1], "the points do not cancel"


INVARIANTS = {"banzipao": of_banzipao, "shengji": of_shengji, "gelin": of_gelin}
