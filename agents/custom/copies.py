"""Copies a user's policy with all that it could remember in, so that no two seats share it."""

import copy
import functools
import gc
import io
import pickle
import random
import sys
from collections.abc import Callable
from types import CellType, FunctionType, MethodType, NoneType
from typing import Any, TypeVar

import numpy as np

from ...envs import InputError

Original = TypeVar("Original")
_CONSTANTS = NoneType | int | float | str | bytes | type


def own_copy(original: Original, seed: int) -> Original:
    """A deep copy, which differs from `copy.deepcopy` in three ways.

    - A function's closure and default arguments are copied too.
    - A random generator is forked by the seed, or every copy would draw the same numbers.
    - Torch's parameters, what has to be closed, and what cannot be copied are shared.
    """
    packer = _Packer(packed := io.BytesIO(), original, seed)
    packer.dump(original)
    packed.seek(0)
    # Looking for garbage among the new objects would take twenty times as long as making them.
    collects = gc.isenabled()
    gc.disable()
    try:
        return _Unpacker(packed, packer.makers).load()
    finally:
        if collects:
            gc.enable()


def checked_copy(name: str, original: Original) -> Original:
    """A first copy, so that a policy which cannot be copied is refused before any game."""
    try:
        return own_copy(original, 0)
    except Exception as error:
        raise InputError(
            f"{name} is copied for each seat, and cannot be: {error}. "
            "Keep what the seats share at the top level of a module"
        ) from error


def _made(number: int, *arguments: Any) -> Any:
    """Stands in the pickle for a call of one of the packer's `makers`."""
    raise NotImplementedError


class _Packer(pickle.Pickler):
    """Pickles each part as a call of one of its `makers`, which stay in this process.

    The copy goes through pickle because `copy.deepcopy` has no hook for treating parts differently.
    """

    def __init__(self, file: io.BytesIO, original: Any, seed: int) -> None:
        super().__init__(file, protocol=4)
        self.makers: list[Callable[..., Any]] = []
        self._seed, self._memo = seed, {}
        self._policies = {id(original)}
        """The ids of objects that, like all callables, are copied even if they have a `close`."""

    def reducer_override(self, part: Any) -> Any:
        if part is _made:
            return NotImplemented
        if isinstance(part, FunctionType) and _has_state(part):
            maker = functools.partial(FunctionType, part.__code__, part.__globals__, part.__name__)
            state = vars(part), {"__kwdefaults__": part.__kwdefaults__}
            return *self._call(maker, part.__defaults__, part.__closure__), state
        if isinstance(part, MethodType):
            self._policies.add(id(part.__self__))
            return self._call(MethodType, part.__func__, part.__self__)
        if isinstance(part, CellType) and part != CellType():  # an empty one is shared
            return *self._call(CellType), (None, {"cell_contents": part.cell_contents})
        twin = _forked(part, self._seed) or part
        if twin is part and not self._is_shared(part):
            try:
                if getattr(type(part), "__deepcopy__", None) is not None:
                    twin = copy.deepcopy(part, self._memo)
                elif not isinstance(recipe := part.__reduce_ex__(4), str):
                    return recipe
            except Exception:  # each library refuses in its own way
                if self._is_policy(part) and (blank := _blank(part)) is not None:
                    return *self._call(lambda: blank), vars(part), None, None, _fill
        return self._call(lambda: twin)

    def _call(self, maker: Callable[..., Any], *arguments: Any) -> tuple[Any, tuple[Any, ...]]:
        self.makers.append(maker)
        return _made, (len(self.makers) - 1, *arguments)

    def _is_shared(self, part: Any) -> bool:
        torch, kind = sys.modules.get("torch"), type(part)
        if kind is object or isinstance(part, type | FunctionType):
            return True
        if torch and isinstance(part, torch.nn.Parameter):
            return True
        if torch and kind is torch.utils.hooks.RemovableHandle:  # a copy removes its own hooks
            return False
        is_resource = hasattr(kind, "close") or hasattr(kind, "__exit__")
        return is_resource and not self._is_policy(part)

    def _is_policy(self, part: Any) -> bool:
        return callable(part) or id(part) in self._policies


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, makers: list[Callable[..., Any]]) -> None:
        super().__init__(file)
        self._makers = makers

    def find_class(self, module_name: str, global_name: str, /) -> Any:
        """`_made` is the only name in the pickle."""
        makers = self._makers  # through `self`, the memo would keep what was shared alive
        return lambda number, *arguments: makers[number](*arguments)


def _blank(part: Any) -> Any:
    """An instance of its class without attributes. None if the class is not written in Python."""
    try:
        return object.__new__(type(part)) if hasattr(part, "__dict__") else None
    except TypeError:
        return None


def _fill(blank: Any, attributes: dict[str, Any]) -> None:
    vars(blank).update(attributes)


def _has_state(function: FunctionType) -> bool:
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return bool(function.__closure__) or not all(isinstance(each, _CONSTANTS) for each in defaults)


def _forked(part: Any, seed: int) -> Any:
    """A new generator, which follows from this one's state and the seed. None for all else."""
    torch = sys.modules.get("torch")
    if type(part) is np.random.Generator:
        return np.random.default_rng([seed, int(copy.deepcopy(part).integers(2**32))])
    if type(part) is np.random.RandomState:
        return np.random.RandomState([seed % 2**32, copy.deepcopy(part).randint(2**31)])
    if type(part) is random.Random:
        return random.Random(seed ^ copy.copy(part).getrandbits(63))
    if torch and type(part) is torch.Generator:
        return torch.Generator(part.device).manual_seed(seed ^ part.initial_seed())
    return None
