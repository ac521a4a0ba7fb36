"""A small game of two seats in sequence form, in which a strategy's values are a few array sums.

A *sequence* is a legal action of an information set. They are numbered set by set, and one more,
the last, is the empty sequence that a seat has before its first move.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..core.game import Game
from ..errors import InputError
from ..options import Rules
from .nodes import Node, small_game_root


class Endings(NamedTuple):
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
        sets, endings = _walked(root)
        sets.sort(key=lambda each: each.depth)
        self.observation = np.stack([each.observation for each in sets])
        self.action_mask = np.stack([each.action_mask for each in sets])
        self.counts = np.count_nonzero(self.action_mask, axis=1)
        self.starts = np.append(0, self.counts.cumsum())
        self.size = int(self.starts[-1])
        first_of = dict(zip(map(id, sets), self.starts.tolist(), strict=False))

        def numbered(sequences: Any) -> np.ndarray:
            return np.array([first_of[id(of)] + at if of else self.size for of, at in sequences])

        self.parents = numbered(each.parent for each in sets)
        chance, returns, *last = zip(*endings, strict=True)
        self.endings = Endings(np.array(chance), np.multiply(chance, returns), *map(numbered, last))
        depths = np.array([each.depth for each in sets])
        bounds = np.searchsorted(depths, np.arange(depths[-1] + 2)).tolist()
        self.levels = [*map(self._level, bounds, bounds[1:])]

    def _level(self, start: int, stop: int) -> Level:
        first, last = self.starts[[start, stop]].tolist()
        return Level(slice(start, stop), slice(first, last), self.starts[start:stop] - first)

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


_Sequence = tuple[_Set | None, int]
"""A set, and a place among its legal actions."""


def _walked(root: Node) -> tuple[list[_Set], list[tuple[float, float, _Sequence, _Sequence]]]:
    """A set is a seat's observation and its own last sequence, so that it recalls its moves."""
    sets, endings, pending = {}, [], [(root, 1.0, [(None, 0), (None, 0)])]
    while pending:
        node, chance, last = pending.pop()
        if node.outcomes:
            pending += [(node.child(i), chance / node.outcomes, last) for i in range(node.outcomes)]
        elif node.over:
            endings.append((chance, node.returns[0], *last))
        else:
            seat, (_, (observation,), (mask,)) = node.seat, node.engine.look(node.row)
            before, place = last[seat]
            new = _Set(observation, mask, last[seat], before.depth + 1 if before else 0)
            own = sets.setdefault((seat, id(before), place, observation.tobytes()), new)
            for place, action in enumerate(np.flatnonzero(mask).tolist()):
                after = [(own, place) if each == seat else last[each] for each in range(2)]
                pending.append((node.child(action), chance, after))
    return [*sets.values()], endings


@functools.lru_cache(maxsize=1)
def _form(game: str, options: tuple[tuple[str, Any], ...]) -> SequenceForm:
    return SequenceForm(small_game_root(game, dict(options)))


def sequence_form(game: Game, rules: Rules) -> SequenceForm:
    """The last answer is kept."""
    return _form(game.name, tuple(game.rulebook.resolve(rules).items()))
