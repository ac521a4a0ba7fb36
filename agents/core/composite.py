"""Agents that hand each decision to one of several others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...envs import Batch, InputError, Rules, Table, View, Worlds
from ...envs.core.inputs import Inputs, seats_of
from ..agent import Agent
from ..search.evaluation import MoveValue
from .checks import view_to_move


class CompositeAgent(Agent, ABC):
    """A subclass says, in `assign`, which agent makes which decisions."""

    @abstractmethod
    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        """Each agent that has decisions to make, with their indices in rising order."""

    def policy(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(inputs.action_mask.shape)
        return self._gathered(lambda agent, own: agent.policy(own), inputs, blank)

    def soft_policy(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(inputs.action_mask.shape)
        return self._gathered(lambda agent, own: agent.soft_policy(own), inputs, blank)

    def sample(self, inputs: Inputs) -> np.ndarray:
        blank = np.zeros(len(inputs), np.int64)
        return self._gathered(lambda agent, own: agent.sample(own), inputs, blank)

    def worlds(self, view: View, count: int, key: int) -> Worlds:
        return self._to_move(view).worlds(view, count, key)

    def evaluate(self, view: View, moves: Iterable[str] | None = None) -> list[MoveValue]:
        return self._to_move(view).evaluate(view, moves)

    def _to_move(self, position: View | Table) -> Agent:
        return self.assign(Inputs.of_views([view_to_move(self.name, self.game, position)]))[0][0]

    def _gathered(
        self, ask: Callable[[Agent, Inputs], np.ndarray], inputs: Inputs, answers: np.ndarray
    ) -> np.ndarray:
        for agent, indices in self.assign(inputs):
            answers[indices] = ask(agent, inputs.take(indices))
        return answers


class CombinedAgent(CompositeAgent, ABC):
    """Is made of whole agents, its `members`, and needs and allows what they do."""

    members: tuple[Agent, ...] = ()

    def __init__(self, name: str, members: Sequence[Agent]) -> None:
        super().__init__(name, members[0].game)
        self.members = tuple(members)
        self.needs_views = any(each.needs_views for each in members)
        self.whole_moves = any(each.whole_moves for each in members)
        self.parallel_by_default = all(each.parallel_by_default for each in members)
        self.games_at_once = games_at_once(*members)
        self.trained_rules = next(filter(None, (each.trained_rules for each in members)), None)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        for index, member in enumerate(self.members):
            member.reseed(None if seed is None else len(self.members) * seed + index)

    def under(self, rules: Rules) -> Agent:
        for member in self.members:
            member.under(rules)
        return self

    def tally(self, batch: Batch, row: int, seat: int) -> tuple[int, int]:
        """That of the member that asks a language model in this seat."""
        return max(each.tally(batch, row, seat) for each in self.members)

    def fingerprint(self) -> str:
        return joined_fingerprints(each.fingerprint() for each in self.members)


class BySeat(CombinedAgent):
    """An agent for each seat, as one. It plays where there are seats: not on bare arrays."""

    def __init__(self, seated: Sequence[Agent]) -> None:
        members = list(dict.fromkeys(seated))
        super().__init__(" or ".join(each.name for each in members), members)
        self.seated = list(seated)
        self._seats = [np.array([each is agent for each in seated]) for agent in members]

    def assign(self, inputs: Inputs) -> list[tuple[Agent, np.ndarray]]:
        if (at := seats_of(inputs)) is None:
            raise InputError(f"{self.name} needs to know the seat: call its move(view)")
        turns = [(self.seated[own.argmax()], np.flatnonzero(own[at.seats])) for own in self._seats]
        return [(agent, indices) for agent, indices in turns if len(indices)]


def leaves(*agents: Agent) -> Iterator[Agent]:
    """The agents, with each combined one replaced by its members."""
    for agent in agents:
        yield from leaves(*agent.members) if isinstance(agent, CombinedAgent) else [agent]


def joined_fingerprints(fingerprints: Iterable[str]) -> str:
    """The members' fingerprints as one, which is empty if they all are."""
    listed = list(fingerprints)
    return " + ".join(listed) if any(listed) else ""


def games_at_once(*agents: Agent) -> int | None:
    """How many games all of these allow side by side; None if none of them waits on calls."""
    return min((each.games_at_once for each in agents if each.games_at_once), default=None)
