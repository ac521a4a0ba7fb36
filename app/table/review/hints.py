"""What an agent makes of a decision, from the seat's view alone: a hint, or a move's verdict."""

import functools
import threading
from collections.abc import Sequence
from typing import Literal, NamedTuple

import pandas as pd

from .... import agents
from ....agents import Agent, MoveValue
from ....agents.core.names import Searcher
from ....agents.knowledge import knowledge_of
from ....agents.search.candidates import likely_moves
from ....envs import Rules, View
from ..opponents import strongest

MOST_MOVES = 4
VIEWS_REMEMBERED = 512
UNUSUAL = 0.1
"""Where good play is random, an agent objects only to a move that it gives less than this."""
SLIGHT = 0.1
"""A smaller difference in the return is not worth a player's notice, however sure it is."""

Verdict = Literal["mistake", "praised", "fine", "agreed"]


class Hint(NamedTuple):
    """The moves that were weighed for a seat."""

    view: View
    values: Sequence[MoveValue]
    """First the advised move, and then the others from the best down."""
    chances: dict[str, float]
    """The agent's likeliest moves with their probabilities. The first is its own move."""
    beliefs: pd.DataFrame


class Lesson(NamedTuple):
    """A move that was made, beside the one that it is measured against."""

    verdict: Verdict
    played: MoveValue
    rival: MoveValue
    """The same as `played`, if the agent agrees."""
    hint: Hint


class Adviser:
    """An agent that gives its opinion. Threads may share one."""

    def __init__(self, agent: Agent, rules: Rules) -> None:
        self.agent, self.name, self._rules = agent, agent.name, rules
        self._thinking = threading.Lock()
        self._chances = functools.lru_cache(VIEWS_REMEMBERED)(self._ask)

    @property
    def has_opinions(self) -> bool:
        return self.name != "random"

    def objection(self, view: View, move: str) -> str:
        """The agent's own move if it would not have made this one. It plays nothing out."""
        (own, _), *rivals = self._chances(view).items()
        usual = [each for each, chance in rivals if view.game.mixed_strategy and chance >= UNUSUAL]
        return "" if any(is_same(view, each, move) for each in [own, *usual]) else own

    def hint(self, view: View) -> Hint:
        """It advises its own move, unless playouts show that another is clearly better."""
        chances, values = self._chances(view), self._evaluate(view)
        weighed = [each.move for each in values]
        if missing := [it for it in chances if not any(is_same(view, it, to) for to in weighed)]:
            values = self._evaluate(view, [*weighed, *missing])
        own = value_of(view, next(iter(chances)), values)
        first = values[0] if is_clearly_worse(own) else own
        rivals = [each for each in values if not is_same(view, each.move, first.move)]
        with self._thinking:
            knows_places = knowledge_of(view.game).whereabouts is not None
            beliefs = self._judge.beliefs(view) if knows_places else pd.DataFrame()
        return Hint(view, [first, *rivals], chances, beliefs)

    def lesson(self, view: View, move: str) -> Lesson:
        """How a move compares with the hint. One that beats the agent's own move is praised."""
        hint = self.hint(view)
        advised, own = hint.values[0], value_of(view, next(iter(hint.chances)), hint.values)
        if is_same(view, advised.move, move):
            verdict = "agreed" if own == advised else "praised"
            return Lesson(verdict, advised._replace(move=move), own, hint)
        pair = self._evaluate(view, [advised.move, move])  # for the interval of their difference
        played, rival = (value_of(view, each, pair) for each in (move, advised.move))
        if is_clearly_worse(played):
            return Lesson("mistake", played, rival, hint)
        return Lesson("praised" if is_clearly_worse(rival) else "fine", played, rival, hint)

    def _ask(self, view: View) -> dict[str, float]:
        with self._thinking:
            return dict(likely_moves(self.agent, view, MOST_MOVES))

    def _evaluate(self, view: View, moves: Sequence[str] | None = None) -> list[MoveValue]:
        with self._thinking:
            return self._judge.evaluate(view, moves)

    @functools.cached_property
    def _judge(self) -> Agent:
        """An agent that thinks in whole moves, or calls out, is too slow to play deals out."""
        agent = self.agent
        if Searcher.named(self.name) or not (agent.needs_views or agent.games_at_once):
            return agent
        return agents.load(strongest(agent.game), agent.game.name, self._rules, seed=0)


def is_clearly_worse(value: MoveValue, than: MoveValue | None = None) -> bool:
    """Than the best of the moves that were weighed with it, or than another of them."""
    loss, loss_high = (than.loss, than.loss_high) if than else (0, 0)
    return value.loss_low > loss_high and value.loss - loss >= SLIGHT


def is_same(view: View, one: str, other: str) -> bool:
    """Whether two moves differ only in what makes no difference, such as suits."""
    gist = view.game.gist
    return gist(one) == gist(other) or view.actions_of(one) == view.actions_of(other)


def value_of(view: View, move: str, values: Sequence[MoveValue]) -> MoveValue:
    return next(each for each in values if is_same(view, each.move, move))._replace(move=move)
