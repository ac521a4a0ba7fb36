"""Takes agents to another process as they are here, with their game if the user registered it."""

import contextlib
import dataclasses
import functools
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import cloudpickle

from ...agents import knowledge
from ...agents.agent import Agent
from ...agents.custom.fingerprints import digest, modules_of
from ...envs import BUILT_IN, GAMES, Game, InputError

Definition: TypeAlias = tuple[dict[str, Any], Any]
"""A game's fields, and its knowledge."""

_THIS_PROCESS = uuid.uuid4()
_last_loaded = threading.local()


@dataclasses.dataclass
class PickledAgents:
    """Agents as bytes, with all that another process needs to load them."""

    sender: uuid.UUID
    path: list[str]
    definition: bytes | None
    """Of their game, unless that is built in."""
    agents: bytes
    expected: str | None
    """Their digest, if the other process must import their modules for itself."""
    key: uuid.UUID = dataclasses.field(default_factory=uuid.uuid4)

    @staticmethod
    def of(agents: Sequence[Agent]) -> "PickledAgents":
        """Pickle them with the user's code, since its file or its globals may have changed."""
        definition = definition_of(agents[0].game)

        def packed(expected: str | None) -> PickledAgents:
            defined = definition and cloudpickle.dumps(definition)
            return PickledAgents(
                _THIS_PROCESS, [*sys.path], defined, cloudpickle.dumps(agents), expected
            )

        with contextlib.suppress(Exception), pickling_code_of((agents, definition)):
            return packed(None)
        try:  # a module holds what only an import can make, such as a connection
            return packed(digest(agents))
        except Exception as error:
            raise InputError(
                f"cannot send the game and its agents to other processes ({error}): use workers=1"
            ) from error

    def load(self) -> list[Agent]:
        """This thread's copies of the agents. They serve all its tasks, since they may be large."""
        if getattr(_last_loaded, "key", None) != self.key:
            _last_loaded.agents, _last_loaded.key = self._copies(), self.key
        return _last_loaded.agents

    def _copies(self) -> list[Agent]:
        # A cluster's worker was started before the user's folder was on the path.
        sys.path += [each for each in self.path if each not in sys.path]
        if self.definition is not None and self.sender != _THIS_PROCESS:
            game = _defined(self.definition)
            GAMES[game.name] = game
        agents = cloudpickle.loads(self.agents)
        if self.expected is not None and digest(agents) != self.expected:
            raise InputError(
                f"a worker that imports {' and '.join(each.name for each in agents)} gets other "
                "code or values than this process has: reload your module, or use workers=1"
            )
        return agents


@functools.cache
def _defined(definition: bytes) -> Game:
    return adopt_game(cloudpickle.loads(definition))


def definition_of(game: Game) -> Definition | None:
    """What another process needs in order to know the game, unless that is built in."""
    if game in BUILT_IN:
        return None
    fields = {each.name: getattr(game, each.name) for each in dataclasses.fields(game)}
    return fields, knowledge.knowledge_of(game)


def adopt_game(definition: Definition) -> Game:
    fields, parts = definition
    GAMES[fields["name"]] = game = Game(**fields)
    knowledge.adopt(game, parts)
    return game


@contextlib.contextmanager
def pickling_code_of(thing: object) -> Iterator[None]:
    """Meanwhile cloudpickle writes out the user's code that the thing reaches, and not its name."""
    with contextlib.ExitStack() as tidying:
        for module in modules_of(thing):
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                tidying.callback(cloudpickle.unregister_pickle_by_value, module)
        yield
