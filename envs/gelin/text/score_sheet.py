"""Green Poker's totals and payments, worked out in words."""

from collections.abc import Iterator
from typing import NamedTuple

from ...kernels.bits import has
from ...kernels.row import Row
from ...messages import COMMA, NEW_LINE, join, layout, message, plural
from ...text.scene_text import labelled
from ...text.sums import Term, added_up, labelled_terms
from ..rules.lines import CORNERS, FACES, Line, colour_of, is_killed, number_of, total_of, value_of
from ..rules.scoring import KING_PRIZE, OTHER_VALUE_FINE, SAME_COLOUR_FINE, points_won, stake_on
from ..rules.state import KINGED, LIVES, SEATS, line_of, ten_of
from .card_names import LINE_WORDS, card_word, lines_used


class King(NamedTuple):
    """One try for the king."""

    attacker: int
    card: str
    drawn: str
    outcome: str
    won: int
    """By the attacker."""

    @property
    def in_words(self) -> str:
        tried = message(
            "seat {seat} tries for the king with {card}, and draws {drawn}",
            seat=self.attacker,
            card=self.card,
            drawn=self.drawn,
        )
        return join(NEW_LINE, [tried, self.outcome])


def scoring(s: Row) -> list[str]:
    duels = [duel(s, line) for line in lines_used(s)]
    return [*(king.in_words for king in kings(s)), *duels, _net(s), *_lives(s)]


def card_in_words(card: int, promoted: int) -> str:
    return layout("{card}{mark}", card=card_word(card), mark="*" * has(int(promoted), int(card)))


def kings(s: Row) -> Iterator[King]:
    ten, promoted = ten_of(s), [0] * SEATS
    for turn in range(s.turns):
        if s.turn_kind[turn] != KINGED:
            continue
        attacker, card, drawn = (
            int(each[turn]) for each in (s.turn_seat, s.turn_card, s.turn_drawn)
        )
        defender = 1 - attacker
        cards = ((card, promoted[attacker]), (drawn, promoted[defender]))
        own, theirs = (value_of(*each, ten) for each in cards)
        if colour_of(card) == colour_of(drawn):
            promoted[defender] |= 1 << drawn
            won, value = -SAME_COLOUR_FINE, number_of(drawn) + ten
            fate = message("the same colour, so it is promoted to {value}", value=value)
        elif own == theirs:
            won, fate = KING_PRIZE, message("the other colour and the same value, so both go")
        else:
            won = -OTHER_VALUE_FINE
            fate = message(
                "the other colour, so both go, and seat {seat} may boost by {high} − {low} = {gap}",
                seat=defender,
                high=max(own, theirs),
                low=min(own, theirs),
                gap=abs(own - theirs),
            )
        payer = defender if won > 0 else attacker
        outcome = message(
            "{fate}; seat {seat} pays {amount}", fate=fate, seat=payer, amount=abs(won)
        )
        yield King(attacker, card_in_words(*cards[0]), card_in_words(*cards[1]), outcome, won)


def own_line(s: Row, seat: int, line: int) -> int:
    """The seat's line in a duel. A duel goes by the line of the seat that went first."""
    return line if seat == s.first else FACES[line]


def winnings(s: Row, seat: int, line: int) -> int:
    return int(points_won(s, seat, line) * stake_on(s, seat, line))


def ranked_total(s: Row, seat: int, line: int) -> str:
    total = _total(s, seat, line)
    return labelled(str(total), _rank(total, ten_of(s)))


def duel(s: Row, line: int) -> str:
    """Both totals of the duel at this line of `first`, and then who wins and why."""
    sides = ((s.first, line), (1 - s.first, FACES[line]))
    return join(NEW_LINE, [*(_worked_total(s, *side) for side in sides), _verdict(s, line)])


def _total(s: Row, seat: int, line: int) -> int:
    return int(total_of(line_of(s, seat, line), ten_of(s)))


def _rank(total: int, ten: int) -> str:
    if total < ten:
        return message("no Green")
    return message("Green {rank}", rank=total % ten) if total % ten else message("Rus")


def _worked_total(s: Row, seat: int, line: int) -> str:
    cards, ten, total = line_of(s, seat, line), ten_of(s), _total(s, seat, line)
    corners = (number_of(s.open[seat, place]) for place in CORNERS[line])
    terms = [*labelled_terms(corners, message("corners")), *_pile(cards, ten)]
    if aces := (total - sum(term.amount for term in terms)) // ten:
        lifted = plural("an ace counts {value}", "{count} aces count {value}", aces, value=ten + 1)
        terms.append(Term(aces * ten, lifted))
    return message(
        "seat {seat}'s {line}: {terms} = {total}, {rank}",
        seat=seat,
        line=LINE_WORDS[line],
        terms=added_up(terms),
        total=total,
        rank=_rank(total, ten),
    )


def _pile(cards: Line, ten: int) -> list[Term]:
    terms = [Term(cards.hidden, message("hidden"))]
    if cards.support:
        promoted = cards.support > ten
        terms.append(
            Term(cards.support, message("promoted support") if promoted else message("support"))
        )
    if cards.boost:
        terms.append(Term(cards.boost, message("boost")))
    if is_killed(cards):
        killed = message("killed by an assassin of the same value")
        return [*terms, Term(-abs(cards.assassin), killed)]
    kind = message("promoted assassin") if abs(cards.assassin) > ten else message("assassin")
    if cards.assassin > 0:
        terms.append(Term(cards.assassin, message("{assassin}, same colour", assassin=kind)))
    elif cards.assassin < 0:
        is_ace = cards.assassin == -1
        label = message(
            "{assassin}, other colour", assassin=message("ace assassin") if is_ace else kind
        )
        terms.append(Term(-(ten + 1) if is_ace else cards.assassin, label))
    return terms


def _verdict(s: Row, line: int) -> str:
    points, stake = points_won(s, s.first, line), stake_on(s, s.first, line)
    if not points:
        return message("the lines rank alike, so nobody pays")
    winner = s.first if points > 0 else 1 - s.first
    own, amount = own_line(s, winner, line), str(abs(points))
    if stake > 1:
        raises = plural("{count} raise", "{count} raises", stake - 1)
        amount = message(
            "{points} × {stake} ({raises}) = {amount}",
            points=abs(points),
            stake=stake,
            raises=raises,
            amount=abs(points) * stake,
        )
    totals = _total(s, winner, own), _total(s, 1 - winner, FACES[own])
    why = _why_it_wins(*totals, ten_of(s), abs(points))
    return message("{why}: seat {seat} wins {amount}", why=why, seat=winner, amount=amount)


def _why_it_wins(total: int, beaten: int, ten: int, points: int) -> str:
    if total < ten:
        return message("with no Green, {total} beats {beaten}", total=total, beaten=beaten)
    if total % ten == 0:
        return message(
            "a Rus, a multiple of {ten}, beats {beaten} for {points}, and earns 1 more",
            ten=ten,
            points=points - 1,
            beaten=_rank(beaten, ten) if beaten >= ten else message("a line that is no Green"),
        )
    if beaten < ten:
        return message("a Green beats a line that is none, which pays double")
    return message(
        "Greens rank by {measure}, so {rank} beats {beaten}",
        measure=message("their last digit")
        if ten == 10
        else message("what is left on dividing by {ten}", ten=ten),
        rank=_rank(total, ten),
        beaten=_rank(beaten, ten),
    )


def _net(s: Row) -> str:
    seat = int(s.net[1] > 0)
    own = [own_line(s, seat, line) for line in lines_used(s)]
    tries = (king.won if king.attacker == seat else -king.won for king in kings(s))
    terms = [
        *labelled_terms((winnings(s, seat, line) for line in own), message("duels")),
        *labelled_terms(tries, message("tries for the king")),
    ]
    return message(
        "in all, seat {seat} wins {terms} = {net}",
        seat=seat,
        terms=added_up(terms),
        net=s.net[seat],
    )


def _lives(s: Row) -> Iterator[str]:
    if s.episode.max_deals:
        if s.episode.lives_won[loser := int(s.net[1] < 0)] == -LIVES:
            yield message(
                "a net of {points} takes as many lives, but never more than seat {seat} had left",
                points=-s.net[loser],
                seat=loser,
            )
        lives = (
            message("seat {seat} has {count}", seat=seat, count=LIVES + s.episode.lives_won[seat])
            for seat in range(SEATS)
        )
        yield labelled(message("lives after this deal"), join(COMMA, lives))
