"""A game as a tree whose chance events are nodes of their own, for exact solvers."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..core.engine import Engine
from ..core.game import ExplicitChance, Game
from ..errors import IllegalMove, InputError
from ..kernels.row import copy_rows
from ..options import Rules


class Positions(NamedTuple):
    observation: np.ndarray
    action_mask: np.ndarray
    hidden: np.ndarray


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """One history. It never changes, so copies share it."""

    engine: Engine
    outcomes: int
    """How many equally likely ones chance has here; 0 where it does not move."""
    path: tuple[int, ...] = ()
    """The actions and chance outcomes that lead here."""
    rows: np.ndarray | None = None
    """None until the deal is complete."""
    waiting: int | None = None
    """The action whose draw chance is about to make."""
    came_from: "tuple[Node, int] | None" = None
    stories: dict[int | None, str] = field(default_factory=dict)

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
        rows = copy_rows(self.rows)
        if self.waiting is not None:
            self.chance.fix_draw(rows[0], action)
        elif (choices := self.chance.draw_choices(rows[0], action)) > 1:
            self._make(rows, action)  # only to refuse it now if it is illegal
            return Node(self.engine, choices, path, self.rows, action, self.came_from)
        made = action if self.waiting is None else self.waiting
        self._make(rows, made)
        return Node(self.engine, 0, path, rows, None, (self, made))

    def after(self, path: Iterable[int]) -> "Node":
        return functools.reduce(Node.child, path, self)

    def _make(self, rows: np.ndarray, action: int) -> None:
        game = self.engine.game
        if not game.loops.step(rows, action):
            playable = game.is_action(action) and not self.over
            raise IllegalMove(game.explain(rows[0], [action]) if playable else "no such move")

    def _deal(self, dealt: tuple[int, ...]) -> "Node":
        choices = self.chance.deal_choices(self.engine.rules)
        if len(dealt) < len(choices):
            return Node(self.engine, choices[len(dealt)], dealt)
        deal = self.chance.deal_from(self.engine.rules, dealt)
        return Node(self.engine, 0, dealt, self.engine.with_deal(self.engine.blank, deal))

    def decision_rows(self) -> np.ndarray:
        """A row for every history from here on in which a seat is to move, under each next draw."""
        found = set()
        pending: list[Node] = [self]
        while pending:
            node = pending.pop()
            if node.outcomes:
                pending += map(node.child, range(node.outcomes))
                for outcome in range(0 if node.waiting is None else node.outcomes):
                    rows = copy_rows(node.row)
                    self.chance.fix_draw(rows[0], outcome)
                    found.add(rows.tobytes())
            elif not node.over:
                found.add(node.row.tobytes())
                pending += map(node.child, node.legal_actions)
        return np.frombuffer(bytearray().join(found), self.engine.game.row)

    def story(self, seat: int | None) -> str:
        """All that a seat has seen happen, in order; for None, all that has happened."""
        if seat not in self.stories:
            self.stories[seat] = self._tell(seat)
        return self.stories[seat]

    def _tell(self, seat: int | None) -> str:
        if self.rows is None:
            return (
                f"dealing, {len(self.path)} drawn" if seat is not None else f"dealing {self.path}"
            )
        if self.came_from is None:
            return f"view of seat {seat}\n{self.engine.render(self.rows, seat)}"
        parent, action = self.came_from
        before = parent.row[0]
        told = self.engine.game.narrate(before, parent.name(action), self.rows[0], seat)
        return f"{parent.story(seat)}\nseat {parent.seat}: {told}"


def _follow(game: str, rules: Rules, path: tuple[int, ...]) -> Node:
    root = Node.root(Engine(game, rules, False, None, 0, "training"))
    return root.after(path)


def why_too_large(game: Game, rules: Rules) -> str | None:
    """None if the game's whole tree can be walked."""
    if game.chance is None:
        return "it has far too many deals"
    return game.chance.why_unsolvable(game.rulebook.resolve(rules))


def small_game_root(game: str, rules: Rules) -> Node:
    """The root of a tree that is small enough to walk whole, or an error that says why not."""
    engine = Engine(game, rules, False, None, 0, "training")
    if reason := why_too_large(engine.game, engine.rules):
        raise InputError(f"{game} is too large to walk exactly: {reason}")
    return Node.root(engine)


@functools.lru_cache(maxsize=1)
def _positions(game: str, options: tuple[tuple[str, Any], ...]) -> Positions:
    root = small_game_root(game, dict(options))
    rows = root.decision_rows()
    return Positions(*root.engine.look(rows)[1:], root.engine.hidden(rows))


def all_positions(game: Game, rules: Rules) -> Positions:
    """Every position of a small game, in no order. The last answer is kept."""
    return _positions(game.name, tuple(game.rulebook.resolve(rules).items()))
