"""What the seat to move cannot see, as a critic is given it."""

from ...kernels.bits import has, mark
from ...kernels.compiling import kernel
from ...kernels.layout import Field, Layout
from ...kernels.row import Row
from ..rules.lines import CARDS, LINES, LINES_USED, NUMBERS, is_killed, rank_of
from ..rules.moves import blind_draw
from ..rules.scoring import points_won, stake_on
from ..rules.state import ASSASSINATING, SEATS, line_of, ten_of
from .observation import HIGHEST_VALUE

HIDDEN = Layout(
    Field("anchor", (SEATS,), "the seat counted from, which is the one to move"),
    Field("hand", (CARDS,), "the opponent's cards"),
    Field("hidden", (LINES, NUMBERS), "the numbers of its hidden cards"),
    Field("support", (LINES,), "the values of its supports", HIGHEST_VALUE),
    Field(
        "assassin", (LINES,), "its assassins on the mover's lines", HIGHEST_VALUE, -HIGHEST_VALUE
    ),
    Field("killed", (SEATS, LINES), "as the cards lie, the line is killed"),
    Field(
        "rank", (SEATS, LINES), "its total, or 10 + a Green's digit, or 20 for a Green Rus", 20, -20
    ),
    Field("points", (LINES,), "what each of the mover's unsettled lines would win", 3, -3),
    Field("raised_points", (LINES,), "that times the raises on it so far", 6, -6),
    Field("drawn", (CARDS,), "the card that a `king` would draw now"),
)


@kernel
def reveal(s: Row, h: Row) -> None:
    mover, other = s.seat, 1 - s.seat
    h.anchor[mover] = 1
    mark(h.hand, s.hands[other])
    for line in range(LINES):
        if not has(LINES_USED[s.rules.mini], line):
            continue
        own, theirs = line_of(s, mover, line), line_of(s, other, line)
        if theirs.hidden:
            h.hidden[line, theirs.hidden - 1] = 1
        h.support[line], h.assassin[line] = theirs.support, own.assassin
        h.killed[0, line], h.killed[1, line] = is_killed(own), is_killed(theirs)
        h.rank[0, line], h.rank[1, line] = rank_of(own, ten_of(s)), rank_of(theirs, ten_of(s))
        if not has(s.settled[mover], line):
            h.points[line] = points_won(s, mover, line)
            h.raised_points[line] = h.points[line] * (stake_on(s, mover, line) - 1)
    if s.phase == ASSASSINATING and s.hands[other]:
        h.drawn[blind_draw(s)] = 1
