"""What both seats can see of each duel, from which the opponent's cards in it are guessed.

The observer's own face-down cards are left out, since the opponent did not see them as it chose.
"""

import numpy as np

from ....envs.gelin.rules.lines import CARDS, FACES, HIDDEN_COLOUR, LINES, NUMBERS, TEN
from ....envs.gelin.rules.moves import TRIANGLE
from ....envs.gelin.rules.state import BETTING, KINGED, MOST_TURNS, NO_LINE, STABBED
from ....envs.kernels.bits import has
from ....envs.kernels.compiling import inlined, kernel
from ....envs.kernels.layout import Field, Layout
from ....envs.kernels.row import Row, Rows
from ..analysis.situation import OWN, THEIRS, as_bits, assassin_card, is_open, number_worth
from ..features import FEWEST_CORNERS, MOST_CORNERS
from .beliefs import adding_first

EARLY_CLUES = Layout(
    Field("first", (), "the own seat goes first"),
    Field("place", (TRIANGLE,), "the own line is a front, a left or a right"),
    Field("corners", (2, MOST_CORNERS - FEWEST_CORNERS + 1), "their sum, on each of the two lines"),
    Field("corner_ace", (2,), "one of them is an ace"),
    Field("cards", (2, CARDS), "the own cards in play, and the opponent's unseen"),
    Field("promoted", (CARDS,), "the opponent's promoted cards"),
    Field("turns_left", (LINES + 1,), "the opponent's, when its line was stabbed, or else now"),
    Field("struck_back", (), "the own line had an assassin by then"),
)
"""Only a `king` changes them between an own stab and the showdown."""
CLUES = Layout(
    *EARLY_CLUES.fields,
    Field("open", (), "the duel is still to come"),
    Field("betting", (), "the option is on"),
    Field("red", (), "it is red"),
    Field("cards_left", (), "the opponent's, up to 6", LINES),
    Field("stab_turn", (), "the turn on which the own line was stabbed, or else this one", 6),
    Field("stabbed", (), "the opponent's line has an assassin"),
    Field("stabbed_first", (), "it had that before the own line had one"),
    Field("supported", (2,), "each line has a support"),
    Field("support_turn", (), "the turn of the opponent's", 6),
    Field("boosted", (2,), "each line has a boost"),
    Field("boost", (), "the own line's", NUMBERS),
    Field("bet", (2,), "the opponent has checked, or raised, on the duel"),
)


@kernel
def write_clues(o: Row, clues: Rows) -> None:
    """By own line."""
    own_cards = own_cards_in_play(o)
    for line in range(LINES):
        if is_open(o, line):
            write_duel(o, line, clues[line])
            write_cards(o, own_cards, line, clues[line])
            write_own_stab(o, line, clues[line])
    for turn in range(MOST_TURNS):
        if o.turn_by[turn] and o.turn_kind[turn] != KINGED:
            write_turn(o, turn, clues)


@inlined
def write_duel(o: Row, line: int, c: Row) -> None:
    c.open, c.first, c.betting = 1, o.first, o.betting
    c.place[line % TRIANGLE], c.red = 1, line < TRIANGLE
    c.cards_left, c.stab_turn = min(o.cards_left[THEIRS], LINES), np.count_nonzero(o.turn_by)
    c.stabbed, c.boost = o.stabbed[THEIRS, FACES[line]], o.boost[OWN, line]
    for side in (OWN, THEIRS):
        own = line if side == OWN else FACES[line]
        c.corners[side, o.corners[side, own] - FEWEST_CORNERS] = 1
        c.corner_ace[side], c.supported[side] = o.corner_ace[side, own], o.supported[side, own]
        c.boosted[side] = o.boost[side, own] > 0
    if o.phase[BETTING] and o.line[line] and not o.first:
        c.bet[o.raised[THEIRS, FACES[line]]] = 1


@inlined
def write_cards(o: Row, own_cards: int, line: int, c: Row) -> None:
    for card in range(CARDS):
        index = adding_first(card, line)
        c.cards[OWN, index], c.cards[THEIRS, index] = has(own_cards, card), o.unseen[card]
        c.promoted[index] = o.promoted[THEIRS, card] & o.unseen[card]


@inlined
def write_turn(o: Row, turn: int, clues: Rows) -> None:
    line, is_own = o.turn_line[turn] - 1, o.turn_by[turn] > 0
    if o.turn_kind[turn] != STABBED:
        if not is_own:
            clues[FACES[line]].support_turn = turn
    elif is_own:
        clues[FACES[line]].stabbed_first = turn <= clues[FACES[line]].stab_turn
    else:
        clues[line].stab_turn = turn


@inlined
def write_own_stab(o: Row, line: int, c: Row) -> None:
    """How things stood when the seat stabbed in this duel, or would if it did so now."""
    turns_left = LINES
    for turn in range(MOST_TURNS):
        stabbed_line = o.turn_line[turn] - 1 if o.turn_kind[turn] == STABBED else NO_LINE
        if o.turn_by[turn] > 0 and stabbed_line == FACES[line]:
            break
        if o.turn_by[turn] < 0:
            turns_left -= 1
            c.struck_back |= stabbed_line == line
    c.turns_left[turns_left] = 1


@kernel
def own_cards_in_play(o: Row) -> int:
    """Those in the hand, and those that the seat has put on any line."""
    cards, ten = as_bits(o.hand), TEN[o.mini]
    for line in range(LINES):
        first = NUMBERS * HIDDEN_COLOUR[line]
        for number in range(NUMBERS):
            cards |= o.hidden[OWN, line, number] << (first + number)
        if o.supported[OWN, line]:
            cards |= 1 << (first + number_worth(o.support[OWN, line], ten) - 1)
        if o.stabbed[THEIRS, line]:
            cards |= 1 << assassin_card(o.assassin[THEIRS, line], line, ten)
    return cards
