"""What each seat's earlier plays say about its hand. Suits are in the summary's order."""

import numpy as np

from ...envs.kernels.bits import has
from ...envs.kernels.compiling import inlined, kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row, Rows
from ...envs.shengji.observe.history import DISCARDED, FOLLOWED, LED, NO_POINTS, SHOWED, TOPPED
from ...envs.shengji.rules.order import (
    POINT_SLOTS,
    SLOTS,
    SLOTS_FROM,
    STEP_OF,
    SUIT_OF,
    SUITS,
    of_suit,
)
from ...envs.shengji.rules.piles import size, within
from ...envs.shengji.rules.state import BIDDING, FOLLOWING, LARGEST_HAND, SEATS, same_team
from .analysis.situation import SELF, Situation, read_situation
from .summary import COLUMNS, OF_LED, column_of

HABITS = (
    "cards played",
    "tricks led",
    "cards discarded",
    "1 + the step of the last card that lost without points",
    "unseen cards below that one, which the seat is thus unlikely to have",
    "it has lost a lower card after a higher one",
    "it has followed with points under an opponent",
    "its last card had no points, though its partner was on top",
)
HABIT_COUNT = len(HABITS)
PLAYED, LEADS, DISCARDS, LAST_LOST, SKIPPED, ECHOED, GAVE_POINTS, KEPT_POINTS = range(HABIT_COUNT)

SIGNALS = Layout(
    Field("known", (), "there is a history"),
    Field("bid_after", (SEATS,), "the cards that each seat held at its last bid", LARGEST_HAND),
    Field("debt", (), "how far fines have taken the attackers below zero, in fives", 4),
    Field("habits", (COLUMNS, SEATS, HABIT_COUNT), "by suit and seat: " + "; ".join(HABITS), 6),
)
ACTION_SIGNALS = Layout(
    Field("echoes", (), "the card is lower than the last that the own seat lost in its suit"),
    Field("habits", (SEATS - 1, HABIT_COUNT), "those of each other seat in its suit", 6),
)
YES = 3
"""A flag among the habits, on the scale of their counts."""


@kernel
def read(o: Row, events: Rows, actions: np.ndarray, signals: Row, action_signals: Rows) -> None:
    me, on_top = read_situation(o), 0
    columns = (
        column_of(me, 0),
        column_of(me, 1),
        column_of(me, 2),
        column_of(me, 3),
        column_of(me, 4),
    )
    signals.known, signals.debt = 1, max(NO_POINTS - events[-1].points, 0)
    for event in events:
        if event.kind >= LED:
            column = columns[SUIT_OF[me.order, event.slot - 1]]
            note_card(me, event, same_team(event.seat, on_top), signals, column)
            on_top = event.seat if event.kind <= TOPPED else on_top
        elif event.kind == SHOWED:
            signals.bid_after[event.seat] = event.held
    if o.phase[BIDDING]:
        return
    for suit in range(SUITS):
        count_skipped(me, suit, signals, columns[suit])
        if o.phase[FOLLOWING] and o.led_suit[suit]:
            copy_to_led(signals, columns[suit])
    for choice, slot in enumerate(actions):
        if slot < SLOTS:
            describe_pick(
                me, slot, signals, columns[SUIT_OF[me.order, slot]], action_signals[choice]
            )


@inlined
def note_card(me: Situation, event: Row, partner_on_top: bool, signals: Row, column: int) -> None:
    habits, seat, slot = signals.habits, event.seat, event.slot - 1
    has_points, height = has(POINT_SLOTS[me.level], slot), STEP_OF[me.order, slot] + 1
    habits[column, seat, PLAYED] += 1
    habits[column, seat, LEADS] += event.kind == LED and event.first
    habits[column, seat, DISCARDS] += event.kind == DISCARDED
    if event.kind >= FOLLOWED:
        habits[column, seat, KEPT_POINTS] = YES * (partner_on_top and not has_points)
        if not has_points:
            if height < habits[column, seat, LAST_LOST]:
                habits[column, seat, ECHOED] = YES
            habits[column, seat, LAST_LOST] = height
        elif not partner_on_top:
            habits[column, seat, GAVE_POINTS] = YES


@inlined
def count_skipped(me: Situation, suit: int, signals: Row, column: int) -> None:
    unseen = of_suit(me.unseen, me.order, suit)
    for seat in range(SEATS):
        step = max(signals.habits[column, seat, LAST_LOST] - 1, 0)
        lower = within(unseen, ~SLOTS_FROM[me.order, suit, step])
        signals.habits[column, seat, SKIPPED] = size(lower)


@inlined
def copy_to_led(signals: Row, column: int) -> None:
    for seat in range(SEATS):
        for habit in range(HABIT_COUNT):
            signals.habits[OF_LED, seat, habit] = signals.habits[column, seat, habit]


@inlined
def describe_pick(me: Situation, slot: int, signals: Row, column: int, f: Row) -> None:
    f.echoes = STEP_OF[me.order, slot] + 1 < signals.habits[column, SELF, LAST_LOST]
    for other in range(SEATS - 1):
        for habit in range(HABIT_COUNT):
            f.habits[other, habit] = signals.habits[column, other + 1, habit]
