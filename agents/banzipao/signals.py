"""Whose plays each seat has let stand or beaten, which hints at its side and at its hand."""

import numpy as np

from ...envs.banzipao.observe.history import LED, PASSED
from ...envs.banzipao.rules.moves import pattern_of
from ...envs.banzipao.rules.patterns import KIND, KIND_NAMES, RANKS, TOP
from ...envs.banzipao.rules.state import PLAY, SEATS
from ...envs.kernels.compiling import inlined, kernel
from ...envs.kernels.layout import Field, Layout
from ...envs.kernels.row import Row, Rows

_BY_OWNER, _BY_KIND, _OTHERS = (SEATS, SEATS), (SEATS, len(KIND_NAMES)), (SEATS - 1,)

SIGNALS = Layout(
    Field("known", (), "there is a history"),
    Field("let_stand", _BY_OWNER, "how often each seat has passed on each seat's plays", 4),
    Field("let_low", _BY_OWNER, "how far below the top rank the lowest of those was", RANKS),
    Field("beaten", _BY_OWNER, "how often it has beaten them", 3),
    Field("bombed", _BY_OWNER, "and with a play of another kind"),
    Field("leap", _BY_OWNER, "by how many ranks it last beat one in kind", RANKS),
    Field("leads", _BY_KIND, "how often each seat has led each kind of play", 3),
    Field("beats", _BY_KIND, "how often it has beaten a play with one", 3),
    Field("let_low_kind", _BY_KIND, "as `let_low`, by the kind passed", RANKS),
    Field("last_lead", _BY_KIND, "1 + the rank of its last lead of that kind", RANKS),
)
ACTION_SIGNALS = Layout(
    Field("let_lower", _OTHERS, "each other seat has passed on a play of this kind and no higher"),
    Field("leads", _OTHERS, "how often it has led this kind", 3),
    Field("beats", _OTHERS, "how often it has beaten a play with one", 3),
    Field("led_higher", _OTHERS, "its last lead of this kind was no lower"),
)


@kernel
def read(o: Row, events: Rows, actions: np.ndarray, signals: Row, action_signals: Rows) -> None:
    signals.known, standing = 1, events[0]
    for event in events:
        if event.first and event.pattern:
            if event.kind == PASSED:
                note_pass(event, standing, signals)
            elif event.kind >= LED:
                note_play(event, standing, signals)
                standing = event
    for choice, action in enumerate(actions):
        if action >= PLAY:
            describe_play(pattern_of(action), signals, action_signals[choice])


@inlined
def note_pass(event: Row, standing: Row, signals: Row) -> None:
    seat, owner, kind, depth = event.seat, standing.seat, event.pattern - 1, RANKS + 1 - event.rank
    signals.let_stand[seat, owner] += 1
    signals.let_low[seat, owner] = max(signals.let_low[seat, owner], depth)
    signals.let_low_kind[seat, kind] = max(signals.let_low_kind[seat, kind], depth)


@inlined
def note_play(event: Row, standing: Row, signals: Row) -> None:
    """The event is that of the play's lowest card."""
    seat, owner, kind = event.seat, standing.seat, event.pattern - 1
    if event.kind == LED:
        signals.leads[seat, kind] += 1
        signals.last_lead[seat, kind] = event.rank
        return
    signals.beats[seat, kind] += 1
    signals.beaten[seat, owner] += 1
    if event.pattern == standing.pattern:
        signals.leap[seat, owner] = event.rank - standing.rank
    else:
        signals.bombed[seat, owner] = 1


@inlined
def describe_play(pattern: int, signals: Row, f: Row) -> None:
    kind, rank = KIND[pattern], TOP[pattern] + 1
    for seat in range(1, SEATS):
        f.let_lower[seat - 1] = signals.let_low_kind[seat, kind] >= RANKS + 1 - rank
        f.leads[seat - 1], f.beats[seat - 1] = signals.leads[seat, kind], signals.beats[seat, kind]
        f.led_higher[seat - 1] = signals.last_lead[seat, kind] >= rank
