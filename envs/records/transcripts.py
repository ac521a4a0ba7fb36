"""From actions to a record, and back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.engine import Engine
from ..core.game import Move
from ..errors import IllegalMove
from .format import Played, Record


def record_of(engine: Engine, deals: Sequence[Played]) -> dict[str, Any]:
    length = engine.max_deals
    unusual = None if length == engine.game.max_deals else length
    return Record(engine.game.name, engine.recorded_rules, deals, length > 0, unusual).to_json()


def make_actions(
    engine: Engine, rows: np.ndarray, actions: Iterable[int], spelt: Mapping[int, str]
) -> Iterator[tuple[int, bool]]:
    """Play the only row to the end of its episode. Actions beyond that are not read.

    Each is given just before it is made, with whether it begins a deal. `spelt` has, by step,
    the moves that their actions alone do not give.
    """
    notation, loops, s, is_new = engine.game.notation, engine.game.loops, rows[0], True
    for step, action in enumerate(actions):
        if step in spelt:
            notation.read_move(s, spelt[step])
        yield action, is_new
        if not loops.step(rows, action):
            raise IllegalMove(f"action {action} is not legal")
        if is_new := bool(s["over"]):
            if s["episode"]["over"]:
                return
            loops.next_deal(rows, engine.blank)


def transcribe(
    engine: Engine, rows: np.ndarray, actions: Iterable[int], spelt: Mapping[int, str]
) -> dict[str, Any]:
    """The record of `make_actions`."""
    notation, s, deals, moves = engine.game.notation, rows[0], [], []
    for action, is_new in make_actions(engine, rows, actions, spelt):
        if is_new:
            deals.append(Played(notation.write_deal(s), moves := []))
        if (move := notation.write_move(s, action)) is not None:
            moves.append(move)
    return record_of(engine, deals)


def moves_in(engine: Engine, rows: np.ndarray, texts: Iterable[str]) -> Iterator[Move]:
    """A deal's moves, from the only row on. A refusal has the move's number and the rule."""
    for number, text in enumerate(texts, 1):
        try:
            if rows["over"][0] and not rows["episode"]["over"][0]:
                raise IllegalMove("the deal is over")
            move, _ = engine.play(rows, text)
        except IllegalMove as error:
            raise IllegalMove(f"move {number}: {error}") from None
        yield move
        rows = move.after


def actions_in(engine: Engine, rows: np.ndarray, moves: Iterable[str]) -> Iterator[int]:
    """Make a deal's moves in the only row. Each action is given just before it is made.

    It changes the row in place and explains no refusal, and so outruns `moves_in`.
    """
    notation, step, s = engine.game.notation, engine.game.loops.step, rows[0]
    for move in moves:
        if s["over"]:
            raise IllegalMove("the deal is over")
        for action in notation.read_move(s, move):
            yield action
            if not step(rows, action):
                raise IllegalMove(f"{move} is not legal")
