"""What each legal action would do, as a network is told it."""

import numpy as np

from ...envs.banzipao.rules.moves import pattern_of
from ...envs.banzipao.rules.patterns import (
    HAND_SIZE,
    KIND,
    KIND_NAMES,
    LOW,
    RANKS,
    SIZE,
    TOP,
    of_rank,
    rank_of,
    ranks_with,
)
from ...envs.banzipao.rules.state import CALL, PASS, PLAY, PLAY_CALLED
from ...envs.kernels.bits import count
from ...envs.kernels.compiling import kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row
from .analysis.hand_split import Split, best_split
from .analysis.situation import as_tally, higher_of_power, higher_of_shape, threat_hands, without

VERSION = 0

FEATURES = Layout(
    Field("passes", (), "the action is `pass`"),
    Field("kind", (len(KIND_NAMES),), "the kind of play"),
    Field("size", (), "its cards", HAND_SIZE),
    Field("rank", (), "its highest rank, or the rank called", RANKS),
    Field("shows_called", (), "it includes the called card"),
    Field("higher", (), "higher plays of its shape that are unseen", RANKS),
    Field("highest", (), "there are none"),
    Field("stronger", (), "unseen plays of a higher power", 30),
    Field("unbeatable", (), "there are neither"),
    Field("fits_shortest", (), "the shortest opposing hand has just as many cards"),
    Field("rank_left", (), "own cards of that rank afterwards", 4),
    Field("lower_left", (), "own cards of lower ranks afterwards", HAND_SIZE),
    Field("bombs_left", (), "ranks with three or more own cards afterwards", 4),
    Field("burden", (), "the burden of the rest of the hand, in tenths of a lead", 50, -127),
    Field("relief", (), "how far that fell", 20, -127),
    Field("plays", (), "plays in the best split of the rest", 8),
    Field("few_plays", (3,), "these are 0, 1 or 2"),
    Field("losers", (), "those that will probably be beaten", 6),
    Field("one_loser", (), "there is at most one"),
)


@kernel
def describe(o: Row, actions: np.ndarray, features: np.ndarray) -> None:
    hand, unseen = as_tally(o.hand), as_tally(o.unseen)
    fewest, most = threat_hands(o)
    whole = best_split(hand)
    for choice in range(len(actions)):
        action, f = actions[choice], features[choice]
        left, rest = hand, whole
        if action >= PLAY:
            pattern = pattern_of(action)
            left = without(hand, pattern)
            rest = best_split(left)
            describe_play(f, pattern, left, unseen, most)
            f.shows_called, f.fits_shortest = action >= PLAY_CALLED, SIZE[pattern] == fewest
        elif action >= CALL:
            rank = rank_of(action - CALL)
            f.rank, f.rank_left = rank, of_rank(hand, rank)
            f.higher = count(ranks_with(unseen, 1) >> (4 * (rank + 1)))
            f.highest = f.higher == 0
        f.passes = action == PASS
        f.bombs_left = count(ranks_with(left, 3))
        describe_rest(f, whole, rest)


@kernel
def describe_play(f: Row, pattern: int, left: int, unseen: int, longest_hand: int) -> None:
    f.kind[KIND[pattern]] = 1
    f.size, f.rank = SIZE[pattern], TOP[pattern]
    f.higher = higher_of_shape(unseen, pattern, longest_hand)
    f.stronger = higher_of_power(unseen, pattern, longest_hand)
    f.highest, f.unbeatable = f.higher == 0, f.higher + f.stronger == 0
    f.rank_left = of_rank(left, TOP[pattern])
    for rank in range(LOW[pattern]):
        f.lower_left += of_rank(left, rank)


@kernel
def describe_rest(f: Row, whole: Split, rest: Split) -> None:
    f.burden, f.relief = rest.burden // 10, (whole.burden - rest.burden) // 10
    f.plays, f.losers, f.one_loser = rest.plays, rest.losers, rest.losers <= 1
    if rest.plays < len(f.few_plays):
        f.few_plays[rest.plays] = 1
