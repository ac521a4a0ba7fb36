"""Plays a deal again from its actions or its moves, and writes its record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..core.engine import Engine
from ..core.game import Move
from ..errors import IllegalMove
from .format import Played, Record

Choice: TypeAlias = int | str
"""An action, or a whole move in notation."""


def record_of(engine: Engine, deals: Sequence[Played]) -> dict[str, Any]:
    """The JSON record of these deals, under the engine's rules."""
    length = engine.max_deals
    unusual = None if length == engine.game.max_deals else length
    return Record(engine.game.name, engine.recorded_rules, deals, length > 0, unusual).to_json()


def with_moves(actions: Iterable[int], named_moves: Mapping[int, str]) -> Iterator[Choice]:
    """The actions, with a move in place of each that would leave its suits open, by step."""
    return (named_moves.get(step, action) for step, action in enumerate(actions))


def replay_in_place(
    engine: Engine, rows: np.ndarray, choices: Iterable[Choice], one_deal: bool = False
) -> Iterator[int]:
    """Play the only row, and yield each action just before it is made.

    It reads no further choice once the episode is over, or with `one_deal` the deal. It copies no
    row and explains no refusal, and so outruns `moves_in`.
    """
    read_move, loops, s = engine.game.notation.read_move, engine.game.loops, rows[0]
    for choice in choices:
        for action in read_move(s, choice) if isinstance(choice, str) else (choice,):
            yield action
            if not loops.step(rows, action):
                raise IllegalMove(f"action {action} is not legal")
        if s["over"]:
            if one_deal or s["episode"]["over"]:
                return
            loops.next_deal(rows, engine.blank)


def transcribe(engine: Engine, rows: np.ndarray, choices: Iterable[Choice]) -> dict[str, Any]:
    """The record of an episode, from its opening row, which is played in place."""
    notation, s, deals, moves = engine.game.notation, rows[0], [], []
    episode = s["episode"]
    for action in replay_in_place(engine, rows, choices):
        if episode["deals"] == len(deals):
            deals.append(Played(notation.write_deal(s), moves := []))
        if (move := notation.write_move(s, action)) is not None:
            moves.append(move)
    return record_of(engine, deals)


def moves_in(engine: Engine, rows: np.ndarray, texts: Iterable[str]) -> Iterator[Move]:
    """Yield a deal's moves, from the only row on. A refusal has the move's number and the rule."""
    for number, text in enumerate(texts, 1):
        try:
            if rows["over"][0] and not rows["episode"]["over"][0]:
                raise IllegalMove("the deal is over")
            move, _ = engine.play(rows, text)
        except IllegalMove as error:
            raise IllegalMove(f"move {number}: {error}") from None
        yield move
        rows = move.after
