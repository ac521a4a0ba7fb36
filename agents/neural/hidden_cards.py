"""What a model's side loss is told of the cards that the mover cannot see."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from torch import Tensor

from ...envs import Game
from ...envs.errors import unknown
from .devices import upload
from .model_inputs import ModelInputs


class HiddenCards(Mapping[str, Tensor]):
    """The true hidden cards of n decisions, by name, as `Model.side_loss` gets them.

    Each is a float tensor [n, …] of plain counts, on the model's device. Seats are counted from the
    mover, and cards lie as in its observation. `docs/models.md` lists each game's names.
    """

    raw: np.ndarray
    """[n, game.hidden.size] int8, as `batch.hidden()` gives it and a critic reads it."""

    def __init__(self, game: Game, inputs: ModelInputs, raw: np.ndarray) -> None:
        self._game, self._inputs, self.raw = game, inputs, raw

    @cached_property
    def _fields(self) -> Mapping[str, np.ndarray]:
        game = self._game
        if game.hidden_from_mover is None:
            return game.hidden.split(self.raw)
        seen = game.observation.records(self._inputs.raw.observation)
        return game.hidden_from_mover(seen, game.hidden.records(self.raw))

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._fields:
            raise KeyError(unknown("hidden field", name, self._fields))
        return upload(self._inputs.device, np.ascontiguousarray(self._fields[name]))[0].float()

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)
