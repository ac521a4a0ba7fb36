"""A Shengji deal's result and its failed throws, worked out in words."""

from collections.abc import Iterator

from ...kernels.bits import has
from ...kernels.row import Row
from ...messages import CardNames, in_context, join, message, plural
from ...text.sums import Term, added_up
from ..rules.bidding import is_void
from ..rules.order import ACE, RANK_NAMES, points, suit_of_pile
from ..rules.piles import BitPile, load, one, size
from ..rules.runs import longest
from ..rules.scoring import BAND_PER_DECK, MUST_PLAY, kitty_multiplier, level_after
from ..rules.state import SEATS, same_team
from .card_names import named, slots_in, suit_word

_MUST_STOP = message("5, 10 and K must be played: a team stays there until it has held the bank")


def scoring(s: Row) -> list[str]:
    if is_void(s):
        return [message("all four passed, so nobody scores")]
    result = int(s.returns[s.banker])
    held = result > 0
    rise = result if held else -result - 1
    return [
        *_kitty(s),
        _attackers_points(s),
        _verdict(s, held, rise),
        *_next_deal(s, held, rise),
        _returns(held, rise),
    ]


def level_word(level: int) -> CardNames:
    return CardNames([RANK_NAMES[level]])


def winner_of(s: Row, trick: int) -> int:
    """The winner of a finished trick: the next leader, unless it was the last."""
    return int(s.winner if trick == s.tricks else s.leaders[trick + 1])


def plays_to(s: Row, trick: int) -> list[tuple[int, BitPile]]:
    """Each seat and its cards, from the leader on."""
    seats = [int(s.leaders[trick] + offset) % SEATS for offset in range(SEATS)]
    return [(seat, load(s.plays[trick, seat])) for seat in seats]


def points_of(s: Row, trick: int) -> int:
    return int(sum(points(cards, s.level) for _, cards in plays_to(s, trick)))


def throw_failed(s: Row, trick: int) -> bool:
    return load(s.tried[trick]) != load(s.plays[trick, s.leaders[trick]])


def why_the_throw_failed(s: Row, trick: int) -> list[str]:
    """Everyone saw what was tried and what was led, but not who could beat it, or with what."""
    seat = s.leaders[trick]
    led = load(s.plays[trick, seat])
    tried = message(
        "seat {seat} tried to throw {cards}", seat=seat, cards=named(s, load(s.tried[trick]))
    )
    reason = message(
        "the throw failed: another seat held a higher {part} in {suit} than {led}, "
        "so only that was led",
        part=_part_word(size(led) // 2),
        suit=suit_word(s, suit_of_pile(led, s.order)),
        led=named(s, led),
    )
    if not s.rules.throw_fine:
        return [tried, reason]
    fined = message("a fine of {fine} goes to the attackers", fine=s.rules.throw_fine)
    if not same_team(seat, s.banker):
        fined = message("the attackers are fined {fine}", fine=s.rules.throw_fine)
    return [tried, reason, fined]


def _part_word(pairs: int) -> str:
    if pairs > 1:
        return message("tractor of {count} pairs", count=pairs)
    return in_context("shengji", "pair") if pairs else in_context("shengji", "single")


def _digs_the_kitty(s: Row) -> bool:
    return bool(s.points_buried) and not same_team(s.winner, s.banker)


def _kitty(s: Row) -> Iterator[str]:
    values = (points(one(slot), s.level) for slot in slots_in(load(s.kitty)))
    buried = [value for value in values if value]
    if not buried:
        yield message("the kitty holds no points")
        return
    worked = [added_up(map(Term, buried))] if buried[1:] else []
    total = join(" = ", [*worked, str(s.points_buried)])
    yield message("the kitty holds {points} points", points=total)
    if not _digs_the_kitty(s):
        yield message("the banker's side won the last trick, so the kitty does not count")
        return
    yield message(
        "the attackers won the last trick, and so the kitty, times {factor} for a {part}: "
        "{points} × {factor} = {product}",
        part=_part_word(longest(s.led_shape)),
        points=s.points_buried,
        factor=kitty_multiplier(s),
        product=s.points_buried * kitty_multiplier(s),
    )


def _attackers_points(s: Row) -> str:
    tricks = range(s.tricks + 1)
    won = [trick for trick in tricks if not same_team(winner_of(s, trick), s.banker)]
    taken = sum(points_of(s, trick) for trick in won)
    failed = [same_team(s.leaders[trick], s.banker) for trick in tricks if throw_failed(s, trick)]
    extras = [
        Term(s.points_buried * kitty_multiplier(s) * _digs_the_kitty(s), message("kitty")),
        Term(
            s.rules.throw_fine * failed.count(True), message("failed throws of the banker's side")
        ),
        Term(-s.rules.throw_fine * failed.count(False), message("their own failed throws")),
    ]
    if not (extras := [term for term in extras if term.amount]):
        return message("the attackers took {points} points in tricks", points=taken)
    terms = added_up([Term(taken, message("tricks")), *extras])
    return message(
        "the attackers have {terms} = {points} points", terms=terms, points=s.attacker_points
    )


def _verdict(s: Row, held: bool, rise: int) -> str:
    band = BAND_PER_DECK * s.rules.decks
    floor = s.attacker_points // band * band
    span = message("{low} to {high} points", low=max(floor, 5), high=floor + band - 5)
    facts = {
        "span": span if s.attacker_points > 0 else message("no points"),
        "levels": plural("{count} level", "{count} levels", rise),
    }
    if held:
        return message(
            "with {span} against it, the banker's side holds the bank and rises {levels}", **facts
        )
    if rise:
        return message("with {span}, the attackers take the bank and rise {levels}", **facts)
    return message("with {span}, the attackers take the bank, but rise no level", span=span)


def _next_deal(s: Row, held: bool, rise: int) -> Iterator[str]:
    match, banker = s.episode, (s.banker + (2 if held else 1)) % SEATS
    if held and s.level == ACE:
        yield (
            message("holding the bank at A wins the match")
            if match.max_deals
            else message("in a match, holding the bank at A would win it")
        )
        return
    if match.max_deals or held:
        # A match has already counted the rise.
        must_play = bool(s.rules.must_play)
        after = (
            match.levels[banker % 2]
            if match.max_deals
            else level_after(s.level, rise, held, must_play)
        )
        if rise and after == ACE:
            yield message("nobody rises past A")
        elif rise and must_play and has(MUST_PLAY, after):
            yield _MUST_STOP
        level = message("level {level}", level=level_word(after))
    elif rise:  # a single deal gives the attackers no level of their own
        yield from [_MUST_STOP] * bool(s.rules.must_play)
        level = message("its team's level plus {rise}", rise=rise)
    else:
        level = message("its team's level")
    facts = {"seat": banker, "level": level}
    if not match.max_deals:
        yield message("in a match, seat {seat} would bank next, at {level}", **facts)
    elif match.over:
        yield message("the match ends here; seat {seat} would bank next, at {level}", **facts)
    else:
        yield message("seat {seat} banks next, at {level}", **facts)


def _returns(held: bool, rise: int) -> str:
    if held:
        return message(
            "the score is the levels won: {amount:+} each for the banker's side", amount=rise
        )
    terms = [Term(1, message("the bank")), Term(rise, message("levels"))]
    return message(
        "the score is {terms} = {amount:+} each for the attackers",
        terms=added_up(terms),
        amount=1 + rise,
    )
