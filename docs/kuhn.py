"""A fourth game in one file: Kuhn poker.

Each seat antes 1 and gets one of J, Q and K. They pass or bet 1 in turn. A pass after a bet folds;
otherwise the higher card wins the pot once both have done the same.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from paizhuo import envs
from paizhuo.envs.errors import check_keys
from paizhuo.envs.kernels.chance import draw
from paizhuo.envs.kernels.compiling import kernel
from paizhuo.envs.kernels.layout import Field, Layout
from paizhuo.envs.kernels.loops import Kernels
from paizhuo.envs.kernels.row import Row, allow, row_dtype
from paizhuo.envs.options import Option, Rulebook

CARDS, MOVES = ("J", "Q", "K"), ("pass", "bet")
PASS, BET = 0, 1


@kernel
def shuffle(s: Row, key: int) -> None:
    s.cards[0] = draw(key, 0, 3)
    s.cards[1] = (s.cards[0] + 1 + draw(key, 1, 2)) % 3


@kernel
def start(s: Row) -> None:
    s.seat = 0


@kernel
def list_legal(s: Row) -> None:
    allow(s, PASS)
    allow(s, BET)


@kernel
def apply(s: Row, action: int) -> None:
    mover, other = s.seat, 1 - s.seat
    s.bets[mover], s.turns = action, s.turns + 1
    if s.turns == 1 or s.bets[mover] > s.bets[other]:
        s.seat = other
        return
    folds = s.bets[mover] < s.bets[other]
    winner = other if folds or s.cards[other] > s.cards[mover] else mover
    pot = s.rules.ante + action
    s.over, s.returns[winner], s.returns[1 - winner] = True, pot, -pot


@kernel
def observe(s: Row, seat: int, o: Row) -> None:
    o.phase[0] = o.card[s.cards[seat]] = o.turns[s.turns] = 1
    o.facing_bet = s.bets[1 - seat]


@kernel
def reveal(s: Row, h: Row) -> None:
    h.anchor[s.seat] = h.card[s.cards[1 - s.seat]] = 1


@kernel
def resample(s: Row, seat: int, key: int) -> None:
    s.cards[1 - seat] = (s.cards[seat] + 1 + draw(key, 0, 2)) % 3


def read_deal(s: Row, deal: Any) -> None:
    check_keys("deal", deal, ("cards",))
    if deal["cards"] not in [[a, b] for a in CARDS for b in CARDS if a != b]:
        raise envs.InputError("a deal's 'cards' are two of J, Q and K")
    s.cards[:] = [CARDS.index(card) for card in deal["cards"]]


def read_move(s: Row, text: str) -> list[int]:
    if text not in MOVES:
        raise envs.IllegalMove(explain(s, []))
    return [MOVES.index(text)]


def explain(s: Row, actions: Sequence[int]) -> str:
    return "a move is 'pass' or 'bet'"


def render(s: Row, viewer: int | None) -> str:
    cards = [CARDS[card] if viewer in (None, seat) else "?" for seat, card in enumerate(s.cards)]
    return f"cards {' '.join(cards)}, bets {s.bets.tolist()}"


def statistics(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {"bet": rows["bets"].ravel()}


RULEBOOK = Rulebook({"ante": Option((1, 2))}, {"house": {"ante": 1}})

envs.register(
    envs.Game(
        name="kuhn",
        version=0,
        seats=2,
        lineups=[(0,), (1,)],
        phases=("bet",),
        actions=2,
        max_steps=3,
        returns=(-3, 3),
        mixed_strategy=True,
        rulebook=RULEBOOK,
        row=row_dtype(
            seats=2,
            actions=2,
            options=RULEBOOK.options,
            fields=[("cards", "i8", (2,)), ("bets", "i8", (2,)), ("turns", "i8")],
        ),
        observation=Layout(
            Field("phase", (1,), "the kind of decision"),
            Field("card", (3,), "the own card"),
            Field("turns", (4,), "moves made"),
            Field("facing_bet", (), "the opponent has bet"),
        ),
        hidden=Layout(
            Field("anchor", (2,), "the seat to move"), Field("card", (3,), "its opponent's card")
        ),
        kernels=Kernels(shuffle, start, list_legal, apply, observe, reveal, resample),
        notation=SimpleNamespace(
            read_deal=read_deal,
            write_deal=lambda s: {"cards": [CARDS[card] for card in s.cards]},
            read_move=read_move,
            write_move=lambda s, action: MOVES[action],
        ),
        explain=explain,
        render=render,
        narrate=lambda before, move, after, viewer: move,
        statistics=statistics,
    )
)
