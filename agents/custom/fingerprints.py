"""What a policy is made of: the user's code, and the values and weights that the code reaches.

One walk over a policy's objects gives its digest, its modules and its shared random generators.
What counts in an object depends on who wrote its class: the user, a library, Python or we.
"""

import argparse
import dis
import enum
import functools
import gc
import hashlib
import importlib.util
import numbers
import pickle
import random
import re
import sys
import types
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...envs import Game
from ..agent import Agent
from ..core.composite import CombinedAgent, joined_fingerprints
from ..core.overrides import is_ours
from ..language_model import LanguageModel
from ..player import Player

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_DEEPEST_IN_LIBRARY = 12

_PLAIN = (str, bytes, NoneType, numbers.Number, np.generic, enum.Enum, PurePath, range, re.Pattern)
_SEQUENCES = (list, tuple, deque)
_NAMESPACES = (types.SimpleNamespace, argparse.Namespace)
_BOOKKEEPING = (NoneType, int, type)
"""What a language model's client counts its calls and failures with."""
_IN_EVERY_CLASS = re.compile(r"__\w+__|_abc_impl")


class _Counts(enum.IntEnum):
    """What counts inside an object, besides any of the user's code that it leads to."""

    NOTHING = 0
    """In one of ours, whose layout changes between releases."""
    CALLABLES = 1
    """In one of our agents, which may hold a library's model as its policy."""
    WEIGHTS = 2
    """In a library's, which also holds clocks, connections and keys."""
    EVERYTHING = 3
    """In one of the user's."""


class _Source(NamedTuple):
    """Marks where some of the user's code is from. It is no part of a digest."""

    module: str
    definition: Any = None
    """The function or the class, unless the module itself was reached."""


class _Visit(NamedTuple):
    """An object that the walk has reached, and how it got there."""

    thing: Any
    counts: _Counts
    depth: int = 0
    """How many of a library's objects in a row led to it."""
    in_client: bool = False
    """It is part of what calls a language model, and keeps count of its calls."""
    is_shared: bool = False
    """It is in a module or a class, and so in no copy of the policy."""
    for_values: bool = True
    """If not, the walk passes quickly over a table's numbers, text and arrays."""

    def of_users(self, thing: Any) -> "_Visit":
        return self._replace(thing=thing, counts=_Counts.EVERYTHING, depth=0)


def declared(policy: Any) -> str:
    """What a policy says of itself: its fingerprint, less the `digest` that a wrapper adds.

    Unlike the digest, this stays the same as a policy counts or caches, and in a new Python.
    """
    if isinstance(policy, CombinedAgent):
        return joined_fingerprints(map(declared, policy.members))
    if is_ours(policy) and hasattr(policy, "original"):
        return declared(policy.original)
    return policy.fingerprint() if isinstance(policy, Agent | Player) else ""


def digest(thing: Any) -> str:
    """A hash of the user's code in the thing, and of the values and weights that the code reaches.

    It is the same in every process that builds the thing alike, and empty if all of it is ours.
    """
    hashed, is_empty = hashlib.sha256(), True
    for part in _parts(thing):
        if not isinstance(part, (_Source, *_GENERATORS)):
            data, is_empty = _as_bytes(part), False
            hashed.update(b"%d:" % len(data) + data)
    return "" if is_empty else hashed.hexdigest()[:32]


def modules_of(thing: Any) -> list[ModuleType]:
    """The user's modules that have some of the thing's code."""
    names = {part.module for part in _parts(thing, False) if isinstance(part, _Source)}
    return [sys.modules[name] for name in sorted(names) if name in sys.modules]


def definitions_of(thing: Any) -> list[Any]:
    """The user's functions and classes that the thing reaches."""
    sources = (part for part in _parts(thing, False) if isinstance(part, _Source))
    return [source.definition for source in sources if source.definition is not None]


def shared_generators(thing: Any) -> list[Any]:
    """The random generators that its code finds in modules and classes."""
    return [part for part in _parts(thing, False) if isinstance(part, _GENERATORS)]


def _parts(root: Any, for_values: bool = True) -> Iterator[Any]:
    """All that counts in the root, depth first: text, bytes, arrays, generators and sources."""
    seen: dict[tuple[int, int], Any] = {}  # it also keeps each thing alive, and so its id
    pending = [_Visit(root, _Counts.CALLABLES, for_values=for_values)]
    while pending:
        visit = pending.pop()
        thing, counts = visit.thing, visit.counts
        if isinstance(thing, _PLAIN):
            if counts == _Counts.EVERYTHING:
                yield repr(thing)
        elif type(thing) is tuple or (id(thing), counts) not in seen:
            seen[id(thing), counts] = thing
            parts, within = _opened(visit)
            yield from parts
            pending += reversed(list(within))
        elif counts == _Counts.EVERYTHING:
            yield "again"


def _opened(visit: _Visit) -> tuple[list[Any], Iterable[_Visit]]:
    """What counts of the thing itself, and what is within it."""
    thing, counts = visit.thing, visit.counts
    kind, is_all = type(thing), counts == _Counts.EVERYTHING

    def same(things: Iterable[Any]) -> list[_Visit]:
        return [visit._replace(thing=each) for each in things]

    if isinstance(thing, _GENERATORS):
        return [thing] * visit.is_shared, ()
    if isinstance(thing, WeakKeyDictionary):  # what an agent keeps of the games under way
        return [], ()
    if isinstance(thing, Game):
        return [thing.name] * is_all, ()
    if isinstance(thing, ModuleType):
        return [_Source(thing.__name__)] * (_owner(thing.__name__) == "user"), ()
    if isinstance(thing, MethodType):
        owner = visit.of_users(thing.__self__) if counts else visit._replace(thing=thing.__self__)
        return [], [*same([thing.__func__]), owner]
    if isinstance(thing, property):
        return [], same([thing.fget])
    if isinstance(thing, functools.partial):
        given = thing.func, thing.args, thing.keywords
        return [], [visit.of_users(given)] if counts else same(given)
    if isinstance(thing, FunctionType | type):
        return _code(visit)
    if isinstance(thing, (*_SEQUENCES, set, frozenset, dict)):
        if not visit.for_values and _author(kind) != "user":
            # The garbage collector tracks only what may lead to other objects.
            return [], same(filter(gc.is_tracked, gc.get_referents(thing)))
        own = _attributes(thing) if _author(kind) == "user" else {}
        return [f"{len(thing)} items"] * is_all, same([*_members(thing), *own.items()])
    if hasattr(kind, "__array__"):
        return [thing] * (counts >= _Counts.WEIGHTS), ()
    return _instance(visit)


def _members(nest: Any) -> Iterable[Any]:
    """A collection's items, in an order that does not depend on how this process hashes text."""
    if isinstance(nest, _SEQUENCES):
        return nest
    if isinstance(nest, dict):
        is_named = all(isinstance(key, str) for key in nest)
        return sorted(nest.items(), key=lambda item: item[0]) if is_named else nest.items()
    return sorted(nest, key=lambda each: repr(each) if isinstance(each, (*_PLAIN, tuple)) else "")


def _code(visit: _Visit) -> tuple[list[Any], Iterable[_Visit]]:
    """As `_opened`, for a function or a class."""
    thing, owner = visit.thing, _author(visit.thing)
    cells = _closure(thing)
    if owner != "user":
        is_policy = visit.counts == _Counts.CALLABLES and owner != "ours"
        if not (is_policy or visit.counts == _Counts.EVERYTHING):
            return [], [visit._replace(thing=cells, counts=_Counts.NOTHING)]
        code = getattr(thing, "__code__", None) if owner == "library" else None
        return [thing.__qualname__, *_texts(code)], [visit._replace(thing=cells)]
    if isinstance(thing, type):
        own = {
            name: each
            for name, each in vars(thing).items()
            if isinstance(each, FunctionType) or not _IN_EVERY_CLASS.fullmatch(name)
        }
        parts, private, shared = [], (), (own, thing.__bases__)
    else:
        parts, shared = [*_texts(thing.__code__), *_imports(thing.__code__)], _globals(thing)
        private = thing.__defaults__, thing.__kwdefaults__, vars(thing), cells
    within = visit.of_users(private), visit.of_users(shared)._replace(is_shared=True)
    return [_Source(str(thing.__module__), thing), *parts], within


def _instance(visit: _Visit) -> tuple[list[Any], Iterable[_Visit]]:
    """As `_opened`, for an object with attributes."""
    thing, outer = visit.thing, visit.counts
    kind, owner, own = type(thing), _author(type(thing)), _attributes(thing)
    is_all = outer == _Counts.EVERYTHING
    if (wrapped := own.get("__wrapped__")) is not None:  # by a cache, by Numba or by staticmethod
        return [], [visit._replace(thing=wrapped)]
    if owner == "user" or (is_all and isinstance(thing, _NAMESPACES)):
        if visit.in_client:
            own = {name: it for name, it in own.items() if not isinstance(it, _BOOKKEEPING)}
        return [], [visit.of_users((kind, own))]
    if isinstance(thing, Agent | Player):
        in_client = visit.in_client or isinstance(thing, LanguageModel)
        known = [getattr(thing, "name", ""), declared(thing)] if is_all else []
        inner = visit._replace(thing=own, counts=_Counts.CALLABLES, depth=0, in_client=in_client)
        return known, [inner]
    is_policy = outer == _Counts.CALLABLES and owner != "ours"
    named = [getattr(kind if own else thing, "__name__", kind.__name__)] * is_all
    if owner == "python" or visit.depth == _DEEPEST_IN_LIBRARY:
        return named, ()
    counts = _Counts.WEIGHTS if is_policy or outer >= _Counts.WEIGHTS else _Counts.NOTHING
    return named, [visit._replace(thing=own, counts=counts, depth=visit.depth + 1)]


def _attributes(thing: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(thing) if hasattr(type(thing), "__slots__") else None
    slots = state[1] if isinstance(state, tuple) else {}
    wrapped = {"__wrapped__": thing.__func__} if type(thing) in (staticmethod, classmethod) else {}
    return {**getattr(thing, "__dict__", {}), **slots, **wrapped}


def _closure(function: Any) -> list[Any]:
    cells = function.__closure__ if isinstance(function, FunctionType) else None
    return [cell.cell_contents for cell in cells or () if cell != CellType()]


def _author(code: Any) -> str:
    """Whose a function or a class is. One that `exec` made names `builtins`, but is the user's."""
    is_written = code.__module__ == "builtins" and "__module__" in vars(code)
    return "user" if is_written else _owner(code.__module__)


def _owner(module: str | None) -> str:
    """Whose a module is: "ours", "python"'s, a "library"'s or the "user"'s."""
    package = (module or "__main__").partition(".")[0]
    if package == __name__.partition(".")[0]:
        return "ours"
    if package in sys.stdlib_module_names and package != "__main__":
        return "python"
    place = getattr(sys.modules.get(package), "__file__", None)
    return "library" if package != "__main__" and _is_installed(place) else "user"


@functools.cache
def _is_installed(place: str | None) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(place or "").parts)


def _nested(code: CodeType | None) -> Iterator[CodeType]:
    """The code, and that of the functions and comprehensions inside it."""
    if code is not None:
        yield code
        for each in code.co_consts:
            yield from _nested(each if isinstance(each, CodeType) else None)


def _texts(code: CodeType | None) -> Iterator[Any]:
    """The code's instructions, names and constants, without its file and line numbers."""
    for each in _nested(code):
        constants = [constant for constant in each.co_consts if not isinstance(constant, CodeType)]
        listed = [_members(it) if isinstance(it, frozenset) else it for it in constants]
        yield from (each.co_code, repr((each.co_names, listed)))


def _operands(code: CodeType, *operations: str) -> list[str]:
    steps = (step for each in _nested(code) for step in dis.get_instructions(each))
    return sorted({step.argval for step in steps if step.opname in operations})


def _globals(function: FunctionType) -> dict[str, Any]:
    """The globals that it reads, and the attributes that it may read of the user's modules."""
    code, known = function.__code__, function.__globals__
    found = {it: known[it] for it in _operands(code, "LOAD_GLOBAL", "LOAD_NAME") if it in known}
    modules = [it for it in (*found.values(), *_closure(function)) if isinstance(it, ModuleType)]
    for module in modules:  # it grows, by the modules within these
        if _owner(module.__name__) == "user":
            for name in vars(module).keys() & _operands(code, "LOAD_ATTR", "LOAD_METHOD"):
                found[f"{module.__name__}.{name}"] = value = vars(module)[name]
                modules += [value] * (isinstance(value, ModuleType) and value not in modules)
    return found


def _imports(code: CodeType) -> Iterator[bytes]:
    """The source of the user's modules that it imports as it runs, which may not be loaded yet."""
    for name in _operands(code, "IMPORT_NAME"):
        package = name.partition(".")[0]
        if package not in ("", "__main__") and _owner(package) == "user":
            spec = importlib.util.find_spec(package)
            if spec and spec.has_location and not _is_installed(spec.origin):
                yield Path(str(spec.origin)).read_bytes()


def _as_bytes(part: Any) -> bytes:
    if isinstance(part, str | bytes):
        return part.encode(errors="surrogatepass") if isinstance(part, str) else part
    try:
        array = np.asarray(part.detach().cpu().double() if hasattr(part, "detach") else part)
    except (TypeError, RuntimeError):  # it is sparse, or will not leave its device
        return pickle.dumps(part)
    values = repr(array.tolist()).encode() if array.dtype.hasobject else array.tobytes()
    return repr(array.shape).encode() + values
