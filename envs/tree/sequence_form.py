"""A small game of two seats in sequence form, in which a strategy's values are a few array sums.

A *sequence* is a legal action of an information set. They are numbered set by set, and one more,
the last, is the empty sequence that a seat has before its first move.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.game import Game
from ..core.table import View
from ..errors import InputError
from ..kernels.row import copy_rows
from ..options import Rules
from .nodes import Node, small_game_root


class Endings(NamedTuple):
    """Every way in which the game can end."""

    chance: np.ndarray
    """Of the deal and the draws that lead to each."""
    payoff: np.ndarray
    """The return of seat 0, times that chance."""
    first: np.ndarray
    """The last sequence of seat 0."""
    second: np.ndarray


class Level(NamedTuple):
    """The information sets in which a seat has made equally many moves."""

    sets: slice
    sequences: slice
    firsts: np.ndarray
    """Where each set's sequences start, among the level's."""


class SequenceForm:
    """Both seats' strategies are one array, with a probability for each sequence but the empty."""

    def __init__(self, root: Node) -> None:
        if root.engine.game.seats != 2:
            raise InputError(f"{root.engine.game.name} does not have two seats")
        self.game, self.rules = root.engine.game, root.engine.rules
        self._nodes: dict[tuple[int, ...], Node] = {(): root}
        sets, endings, self._rows = _walk(root)
        sets.sort(key=lambda each: each.depth)
        self._paths = [each.path for each in sets]
        self.seats = np.array([each.seat for each in sets])
        self.observation = np.stack([each.observation for each in sets])
        self.action_mask = np.stack([each.action_mask for each in sets])
        self.counts = np.count_nonzero(self.action_mask, axis=1)
        self.starts = np.append(0, self.counts.cumsum())
        self.size = int(self.starts[-1])
        first_of = dict(zip(map(id, sets), self.starts.tolist(), strict=False))

        def numbered(sequences: Any) -> np.ndarray:
            return np.array([first_of[id(it)] + at if it else self.size for it, at in sequences])

        self.parents = numbered(each.parent for each in sets)
        chance, returns, *last = zip(*endings, strict=True)
        self.endings = Endings(np.array(chance), np.multiply(chance, returns), *map(numbered, last))
        depths = np.array([each.depth for each in sets])
        bounds = np.searchsorted(depths, np.arange(depths[-1] + 2)).tolist()
        self.levels = [*map(self._level, bounds, bounds[1:])]

    def _level(self, start: int, stop: int) -> Level:
        first, last = self.starts[[start, stop]].tolist()
        return Level(slice(start, stop), slice(first, last), self.starts[start:stop] - first)

    def node(self, information_set: int) -> Node:
        """One of a set's histories."""
        return self._node_at(self._paths[information_set])

    def view(self, information_set: int) -> View:
        """What the seat to move knows in a set."""
        return (node := self.node(information_set)).view(node.seat)

    def _node_at(self, path: tuple[int, ...]) -> Node:
        if path not in self._nodes:
            self._nodes[path] = self._node_at(path[:-1]).child(path[-1])
        return self._nodes[path]

    def positions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The observation, the mask and what is hidden, at every decision under each next draw."""
        engine = self._nodes[()].engine
        return *engine.look(self._rows)[1:], engine.hidden(self._rows)

    def set_sums(self, numbers: np.ndarray) -> np.ndarray:
        """[sequences] For each, the sum of the numbers of its set's sequences."""
        return np.add.reduceat(numbers, self.starts[:-1]).repeat(self.counts)

    def realisation(self, strategy: np.ndarray) -> np.ndarray:
        """[sequences + 1] The chance that a seat makes all of each one's moves, if it can."""
        plan = np.ones(self.size + 1)
        for sets, sequences, _ in self.levels:
            plan[sequences] = strategy[sequences] * plan[self.parents[sets]].repeat(
                self.counts[sets]
            )
        return plan

    def values(self, rival: np.ndarray, choose: Callable[[Level, np.ndarray], np.ndarray]) -> Any:
        """[sequences + 1] Each seat's counterfactual values against the other's realisation.

        From the last level up, `choose` is given a level's values, and says how they are played.
        """
        return self._summed_up(self.endings.payoff, -self.endings.payoff, rival, choose)

    def reach(self, rival: np.ndarray) -> np.ndarray:
        """[sequences] The chance that the deal and the other seat lead to each one's set."""

        def evenly(level: Level, _: np.ndarray) -> np.ndarray:
            return 1 / self.counts[level.sets].repeat(self.counts[level.sets])

        return self._summed_up(self.endings.chance, self.endings.chance, rival, evenly)[:-1]

    def value(self, strategy: np.ndarray) -> float:
        """Seat 0's expected return when the strategy plays both seats."""
        plan, (_, payoff, first, second) = self.realisation(strategy), self.endings
        return float((payoff * plan[first] * plan[second]).sum())

    def exploitability(self, strategy: np.ndarray, allowed: np.ndarray | None = None) -> float:
        """What a best response wins against the strategy, averaged over the two seats.

        With `allowed`, a flag for each action, the response takes another only where it must.
        """
        barred = np.zeros(self.size) if allowed is None else ~allowed[self.action_mask.nonzero()[1]]

        def best(level: Level, values: np.ndarray) -> np.ndarray:
            counts = self.counts[level.sets]
            values = np.where(barred[level.sequences], -np.inf, values)
            is_best = values == np.maximum.reduceat(values, level.firsts).repeat(counts)
            return is_best / np.add.reduceat(is_best, level.firsts, dtype=int).repeat(counts)

        return float(self.values(self.realisation(strategy), best)[-1] / 2)

    def _summed_up(
        self,
        of_first: np.ndarray,
        of_second: np.ndarray,
        rival: np.ndarray,
        choose: Callable[[Level, np.ndarray], np.ndarray],
    ) -> np.ndarray:
        _, _, first, second = self.endings
        sums = np.bincount(first, of_first * rival[second], self.size + 1)
        sums += np.bincount(second, of_second * rival[first], self.size + 1)
        for level in reversed(self.levels):
            own = sums[level.sequences]
            played = np.add.reduceat(own * choose(level, own), level.firsts)
            sums += np.bincount(self.parents[level.sets], played, self.size + 1)
        return sums


class _Set(NamedTuple):
    observation: np.ndarray
    action_mask: np.ndarray
    parent: "_Sequence"
    depth: int
    seat: int
    path: tuple[int, ...]


_Sequence = tuple[_Set | None, int]
"""A set, and an index among its legal actions."""


def _walk(root: Node) -> tuple[list[_Set], list[tuple[Any, ...]], np.ndarray]:
    """The whole tree: its information sets, its `Endings`, and every row that has a decision.

    A set is a seat's observation and its own last sequence, so that it recalls its moves.
    """
    sets, endings, rows, pending = {}, [], set(), [(root, 1.0, [(None, 0), (None, 0)])]
    while pending:
        node, chance, last = pending.pop()
        if node.outcomes:
            pending += [(node.child(i), chance / node.outcomes, last) for i in range(node.outcomes)]
            for outcome in range(0 if node.waiting is None else node.outcomes):
                node.chance.fix_draw((drawn := copy_rows(node.row))[0], outcome)
                rows.add(drawn.tobytes())
        elif node.over:
            endings.append((chance, node.returns[0], *last))
        else:
            rows.add(node.row.tobytes())
            seat, (_, (observation,), (mask,)) = node.seat, node.engine.look(node.row)
            before, index = last[seat]
            if (key := (seat, id(before), index, observation.tobytes())) not in sets:
                depth = before.depth + 1 if before else 0
                sets[key] = _Set(observation, mask, last[seat], depth, seat, node.path)
            for index, action in enumerate(np.flatnonzero(mask).tolist()):
                after = [(sets[key], index) if each == seat else last[each] for each in range(2)]
                pending.append((node.child(action), chance, after))
    return [*sets.values()], endings, np.frombuffer(bytearray().join(rows), root.engine.game.row)


@functools.lru_cache(maxsize=1)
def _form(game: str, options: tuple[tuple[str, Any], ...]) -> SequenceForm:
    return SequenceForm(small_game_root(game, dict(options)))


def sequence_form(game: Game, rules: Rules) -> SequenceForm:
    """A small game's sequence form. Walking the tree takes seconds, so the last one is kept."""
    return _form(game.name, tuple(game.rulebook.resolve(rules).items()))
