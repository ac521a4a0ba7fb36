"""Takes agents to another process, with their game if the user registered it."""

import dataclasses
import functools
import sys
import uuid
from typing import Any

import cloudpickle

from ..envs import BUILT_IN, GAMES, Game, InputError
from . import knowledge

_THIS_PROCESS = uuid.uuid4()


class Parcel:
    """Within one process it is never packed."""

    def __init__(self, game: Game, contents: Any) -> None:
        self._game, self._contents = game, contents
        self._packed: tuple[Any, ...] = ()

    def contents(self) -> Any:
        return self._contents

    def __reduce__(self) -> tuple[Any, ...]:
        return _Packed, self.pack()

    def pack(self) -> tuple[Any, ...]:
        self._packed = self._packed or self._pickled()
        return self._packed

    def _pickled(self) -> tuple[Any, ...]:
        game, definition = self._game, None
        try:
            if game not in BUILT_IN:
                fields = {each.name: getattr(game, each.name) for each in dataclasses.fields(game)}
                definition = cloudpickle.dumps((fields, knowledge.registered(game)))
            return _THIS_PROCESS, [*sys.path], definition, cloudpickle.dumps(self._contents)
        except Exception as error:
            raise InputError(
                f"cannot send the game and its agents to other processes ({error}): use workers=1"
            ) from error


@dataclasses.dataclass
class _Packed:
    sender: uuid.UUID
    path: list[str]
    definition: bytes | None
    packed: bytes

    def contents(self) -> Any:
        # A worker may have been started before the user's folder was on the path.
        sys.path += [each for each in self.path if each not in sys.path]
        if self.definition is not None and self.sender != _THIS_PROCESS:
            game = _defined(self.definition)
            GAMES[game.name] = game
        return cloudpickle.loads(self.packed)


@functools.cache
def _defined(definition: bytes) -> Game:
    fields, parts = cloudpickle.loads(definition)
    knowledge.adopt(game := Game(**fields), parts)
    return game
