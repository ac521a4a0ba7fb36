"""A Banzipao deal's result, worked out in words."""

from collections.abc import Iterator, Sequence

from ...kernels.bits import members
from ...kernels.row import Row
from ...messages import COMMA, SEMICOLON, join, layout, message
from ...text.scene_text import labelled, seat_word
from ...text.sums import Term, added_up
from ..rules.patterns import is_dragon
from ..rules.scoring import (
    ALL_DIFFERENT,
    BOTH_OUT_STAKE,
    CAPTURES_STAKE,
    COUNTER_STAKE,
    DRAGON,
    SOLO_STAKE,
    both_out,
    with_dealer,
)
from ..rules.state import ONE_V_ONE, ONE_V_THREE, SEATS, UNDECIDED


def scoring(s: Row) -> list[str]:
    if s.mode == UNDECIDED:
        return [_claim(s)]
    game = _solo if s.mode == ONE_V_THREE else _counter if s.mode == ONE_V_ONE else _teams
    return [*game(s), *_bonuses(s)]


def team_of(s: Row, seat: int) -> list[int]:
    """After a call."""
    return [each for each in range(SEATS) if with_dealer(s, each) == with_dealer(s, seat)]


def _claim(s: Row) -> str:
    dragon = is_dragon(s.hands[s.seat])
    amount = DRAGON if dragon else ALL_DIFFERENT
    return message(
        "seat {seat} holds {hand}, and wins {amount} at once: {share} from each other seat",
        seat=s.seat,
        hand=message("滚龙 (four each of three ranks in a row)")
        if dragon
        else message("十三烂 (13 different ranks)"),
        amount=amount,
        share=amount // (SEATS - 1),
    )


def _solo(s: Row) -> Iterator[str]:
    yield message("seat {seat} went solo (包牌), alone against the other three", seat=s.soloist)
    facts = {"seat": s.first_out, "stake": SOLO_STAKE, "share": SOLO_STAKE // (SEATS - 1)}
    if s.first_out == s.soloist:
        yield message(
            "seat {seat} is out first, so the soloist wins {stake}: {share} from each other seat",
            **facts,
        )
    else:
        yield message(
            "seat {seat} is out first, so the soloist loses {stake}: {share} to each other seat",
            **facts,
        )


def _counter(s: Row) -> Iterator[str]:
    yield message(
        "seat {seat} went solo (包牌) and seat {rival} countered (反包), so only those two played",
        seat=s.soloist,
        rival=(s.soloist + 1) % SEATS,
    )
    (loser,) = {*members(s.in_play)} - {s.first_out}
    yield message(
        "seat {seat} is out first, and wins {stake} from seat {loser}",
        seat=s.first_out,
        stake=COUNTER_STAKE,
        loser=loser,
    )


def _pair(team: Sequence[int]) -> str:
    return message("seats {one} and {other}", one=team[0], other=team[1])


def _teams(s: Row) -> Iterator[str]:
    first = team_of(s, s.first_out)
    others = [seat for seat in range(SEATS) if seat not in first]
    winners, losers, stake = first, others, BOTH_OUT_STAKE
    if both_out(s):
        why = message("partners are the first two out (双飞)")
    else:
        last = s.place.tolist().index(0)
        yield message(
            "seat {last} is last, so the cards that it captured go to seat {first}, the first out",
            last=last,
            first=s.first_out,
        )
        counted = ([*sorted({*first} - {last}), last], sorted({*others} - {last}))
        own, theirs = (int(s.captured[seats].sum()) for seats in counted)
        yield from (_captures(s, first, counted[0]), _captures(s, others, counted[1]))
        why = message("{more} cards beat {fewer}", more=max(own, theirs), fewer=min(own, theirs))
        if own == theirs:
            why = message("a tie goes to the team of the first seat out")
        stake = CAPTURES_STAKE
        if own < theirs:
            winners, losers = others, first
    yield message(
        "{why}: {winners} win {stake} each, and {losers} lose {stake} each",
        why=why,
        winners=_pair(winners),
        losers=_pair(losers),
        stake=stake,
    )


def _captures(s: Row, team: Sequence[int], counted: Sequence[int]) -> str:
    terms = [Term(s.captured[seat], message("seat {seat}'s", seat=seat)) for seat in counted]
    return message(
        "{team} have {terms} = {total} captured cards",
        team=_pair(team),
        terms=added_up(terms),
        total=sum(term.amount for term in terms),
    )


def _bonuses(s: Row) -> Iterator[str]:
    """A row keeps only net bonuses. What every seat in play has earned alike cancels out."""
    if not s.bonus.any():
        return
    seats = members(s.in_play)
    least, payers = s.bonus[seats].min(), len(seats) - 1
    owed = (
        message(
            "seat {seat} is owed {amount} ({share} from each)",
            seat=seat,
            amount=share * payers,
            share=share,
        )
        for seat in seats
        if (share := (s.bonus[seat] - least) // len(seats))
    )
    yield labelled(message("for 豆 and 滚筒 that won tricks"), join(COMMA, owed))
    sums = (
        labelled(seat_word(seat), _with_bonus(int(s.returns[seat]), int(s.bonus[seat])))
        for seat in seats
    )
    yield join(SEMICOLON, sums)


def _with_bonus(total: int, bonus: int) -> str:
    terms = added_up([Term(total - bonus), Term(bonus, message("bonus"))])
    return layout("{terms} = {total:+}", terms=terms, total=total)
