"""A game as a tree whose chance events are nodes of their own, for solvers and for OpenSpiel."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..core.engine import Engine
from ..core.game import ExplicitChance, Game, Move
from ..core.past import Past
from ..core.table import View
from ..errors import IllegalMove, InputError
from ..kernels.row import copy_rows
from ..options import Rules


class _Edge(NamedTuple):
    """The action that led to a node."""

    parent: "Node"
    before: np.ndarray
    """The parent's row, with the action's draw fixed."""
    action: int


@dataclass(eq=False)
class Node:
    """One history of a game. It never changes, so copies share it."""

    engine: Engine
    outcomes: int
    """How many equally likely ones chance has here; 0 where it does not move."""
    path: tuple[int, ...] = ()
    """The actions and chance outcomes that lead here."""
    rows: np.ndarray | None = None
    """None until the deal is complete."""
    waiting: int | None = None
    """The action whose draw chance is about to make."""
    edge: _Edge | None = None
    _texts: dict[int | None, str] = field(default_factory=dict)

    @classmethod
    def root(cls, engine: Engine) -> "Node":
        if (chance := engine.game.chance) is None:
            raise InputError(f"{engine.game.name} does not declare its chance explicitly")
        return cls(engine, chance.deal_choices(engine.rules)[0])

    def __deepcopy__(self, memo: Any) -> "Node":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _follow, (self.engine.game.name, self.engine.rules, self.path)

    @property
    def chance(self) -> ExplicitChance:
        assert self.engine.game.chance is not None, "`root` has checked"
        return self.engine.game.chance

    @property
    def most_outcomes(self) -> int:
        return max(self.chance.deal_choices(self.engine.rules))

    @property
    def row(self) -> np.ndarray:
        assert self.rows is not None, "the deal is not complete"
        return self.rows

    @property
    def over(self) -> bool:
        return self.rows is not None and bool(self.rows["over"][0])

    @property
    def seat(self) -> int:
        return int(self.row["seat"][0])

    @property
    def returns(self) -> list[float]:
        rows = self.engine.blank if self.rows is None else self.rows
        return rows["returns"][0].astype(float).tolist()

    @property
    def legal_actions(self) -> list[int]:
        return np.flatnonzero(self.engine.look(self.row)[2]).tolist()

    def name(self, action: int) -> str:
        return self.engine.game.notation.write_move(self.row[0], action) or f"action {action}"

    def observe(self, seat: int) -> np.ndarray | int:
        return 0 if self.rows is None else self.engine.observe(self.rows, [seat])[0]

    def child(self, action: int) -> "Node":
        if self.outcomes and not 0 <= action < self.outcomes:
            raise IllegalMove(f"chance has the outcomes 0 to {self.outcomes - 1}, not {action}")
        path = (*self.path, action)
        if self.rows is None:
            return self._deal(path)
        if self.waiting is not None:
            before, action = copy_rows(self.rows), self.waiting
            self.chance.fix_draw(before[0], path[-1])
            return self._after_action(path, before, action)
        node = self._after_action(path, self.rows, action)  # which refuses an illegal one now
        if (choices := self.chance.draw_choices(self.rows[0], action)) > 1:
            return Node(self.engine, choices, path, self.rows, action, self.edge)
        return node

    def after(self, path: Iterable[int]) -> "Node":
        return functools.reduce(Node.child, path, self)

    def _after_action(self, path: tuple[int, ...], before: np.ndarray, action: int) -> "Node":
        game, rows = self.engine.game, copy_rows(before)
        if not game.loops.step(rows, action):
            playable = game.is_action(action) and not self.over
            raise IllegalMove(game.explain(rows[0], [action]) if playable else "no such move")
        return Node(self.engine, 0, path, rows, None, _Edge(self, before, action))

    def _deal(self, dealt: tuple[int, ...]) -> "Node":
        choices = self.chance.deal_choices(self.engine.rules)
        if len(dealt) < len(choices):
            return Node(self.engine, choices[len(dealt)], dealt)
        deal = self.chance.deal_from(self.engine.rules, dealt)
        return Node(self.engine, 0, dealt, self.engine.with_deal(self.engine.blank, deal))

    def view(self, seat: int) -> View:
        """All that a seat knows here, once the deal is complete."""
        return View(self.engine, *self._so_far, seat)

    @functools.cached_property
    def _so_far(self) -> tuple[np.ndarray, tuple[int, ...], Past]:
        """The row at the start of the present move, its actions so far, and the moves before it."""
        game = self.engine.game
        if self.edge is None:
            return self.row, (), Past.empty(game)
        parent, before, action = self.edge
        start, picks, past = parent._so_far
        if (text := game.notation.write_move(before[0], action)) is None:
            return start, (*picks, action), past
        return self.row, (), past.after(game, [Move(start, text, self.row, before, action)])

    def information_state(self, seat: int | None) -> str:
        """All that a seat has seen happen, in order; for None, all that has happened."""
        if seat not in self._texts:
            self._texts[seat] = self._narrate(seat)
        return self._texts[seat]

    def _narrate(self, seat: int | None) -> str:
        if self.rows is None:
            return (
                f"dealing, {len(self.path)} drawn" if seat is not None else f"dealing {self.path}"
            )
        if self.edge is None:
            return f"view of seat {seat}\n{self.engine.render(self.rows, seat)}"
        parent, _, action = self.edge
        move = self.engine.game.narrate(parent.row[0], parent.name(action), self.rows[0], seat)
        return f"{parent.information_state(seat)}\nseat {parent.seat}: {move}"


def _follow(game: str, rules: Rules, path: tuple[int, ...]) -> Node:
    root = Node.root(Engine(game, rules))
    return root.after(path)


def why_too_large(game: Game, rules: Rules) -> str | None:
    """None if the game's whole tree can be walked."""
    if game.chance is None:
        return "it has far too many deals"
    return game.chance.why_unsolvable(game.rulebook.resolve(rules))


def small_game_root(game: str, rules: Rules) -> Node:
    """The root of a tree that is small enough to walk whole, or an error that says why not."""
    engine = Engine(game, rules)
    if reason := why_too_large(engine.game, engine.rules):
        raise InputError(f"{game} is too large to walk exactly: {reason}")
    return Node.root(engine)
