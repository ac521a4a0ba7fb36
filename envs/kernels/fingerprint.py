"""A hash of all that decides a loop's machine code, or None if it reaches what cannot be hashed.

It holds no path and no date, so copies of the package share their compiled loops.
"""

import builtins
import dis
import enum
import functools
import hashlib
import inspect
import operator
import re
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

from . import internals

_LIBRARIES = {"numba", "llvmlite", "numpy", "builtins", "math", "cmath", "random", "heapq"}
_LIBRARIES |= {"operator", "_operator", "_heapq", "typing", internals.__name__}
"""Their functions are known by name, since their versions are in the hash."""
_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes, range, slice}
_BEYOND_SIGHT = {"open", "eval", "exec", "globals", "__import__", "print"}
"""They bring in what no instruction names. `print` uses objects that are kept beside the code."""
_IDLE_SETTINGS = re.compile("CACHE|CUDA|THREAD|YAML")

_first_seen: dict[FunctionType, Any] = {}
"""Numba compiles a function once in a process, with the values that it reaches at that time."""


def fingerprint(loop: FunctionType, extra: Any, prepare: Callable[[Any], None]) -> str | None:
    """`prepare` is called with each function that the loop reaches, before that is hashed."""
    walk, settings = _Walk(), _settings()
    places, parts = {loop: 0}, [settings, walk.value(extra)]
    functions = [loop]
    for function in functions:
        prepare(function)
        own = _hash([settings, walk.function(function)])
        callees, walk.callees = walk.callees, []
        walk.is_sound &= _first_seen.setdefault(function, (own, callees)) == (own, callees)
        for callee in callees:
            if callee not in places:
                places[callee] = len(functions)
                functions.append(callee)
        parts.append([own, [places[callee] for callee in callees]])
    return _hash(parts) if walk.is_sound else None


def _hash(description: Any) -> str:
    data = description if isinstance(description, bytes) else repr(description).encode()
    return hashlib.sha256(data).hexdigest()[:32]


def _settings() -> str:
    internals.SETTINGS["reload_config"]()  # as the compiler does
    config = sorted(each for each in internals.SETTINGS.items() if each[0].isupper())
    chosen = [(name, value) for name, value in config if not _IDLE_SETTINGS.search(name)]
    versions = [library.__version__ for library in (numba, llvmlite, np)]
    return _hash([chosen, versions, sys.version, _hash(internals.SOURCE)])


class _Walk:
    """Describes values as plain data, and collects the functions among them."""

    def __init__(self) -> None:
        self.callees: list[FunctionType] = []
        self.is_sound = True
        self._open: set[int] = set()

    def function(self, function: FunctionType) -> Any:
        instructions, paths, imports = _read(function.__code__)
        self.is_sound &= not imports and function.__module__ is not None
        # Cached code imports each function's module as it loads.
        parts = [function.__module__, function.__defaults__, function.__kwdefaults__]
        for target in (function, None, *_names(function.__code__)):
            parts += _extensions_of(target)
        return [instructions, self.value([*parts, *_followed(function, paths)])]

    def value(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        if id(value) in self._open:  # it holds itself
            return self._refuse()
        self._open.add(id(value))
        description = self._compound(value)
        self._open.remove(id(value))
        return description

    def _compound(self, value: Any) -> Any:
        kind = type(value)
        if kind in (tuple, list):
            return [kind.__name__, *map(self.value, value)]
        if kind is dict:
            return ["dict", self.value([*value.items()])]
        if kind in (set, frozenset) and all(type(each) in _PLAIN for each in value):
            return [kind.__name__, *sorted(map(repr, value))]
        if _is_users_function(value):
            self.callees.append(value)
            return ["function"]
        if isinstance(value, enum.Enum):
            return ["member", self.value([kind, value.name])]
        if isinstance(value, tuple):
            return ["named tuple", self.value([kind, *value, getattr(value, "__dict__", None)])]
        if isinstance(value, np.dtype):
            return ["dtype", repr(value)]
        if kind is np.ndarray or isinstance(value, np.generic):
            self.is_sound &= not value.dtype.hasobject
            return [kind.__name__, repr(value.dtype), value.shape, value.strides, _bytes(value)]
        if isinstance(value, types.Type):
            key = vars(value)["value"] if isinstance(value, types.Omitted) else value.key
            return ["type", self.value([kind, key])]
        if is_jitted(value):
            if value.signatures or value.stats.cache_path:  # perhaps compiled with other values
                _first_seen.setdefault(value.py_func, None)
            return ["jitted", self.value([value.py_func, internals.jit_options(value)])]
        if name := _library_name(value):
            self.is_sound &= name not in _BEYOND_SIGHT
            return ["library", name, self.value(_extensions_of(value))]
        if isinstance(value, type) and issubclass(value, enum.Enum | tuple | BaseException):
            return ["class", self.value([*_class_parts(value)])]
        if kind.__name__ == "_Intrinsic":
            return ["intrinsic", self.value(_extensions_of(value))]
        return self._refuse()

    def _refuse(self) -> None:
        self.is_sound = False


def _bytes(array: Any) -> str:
    """Field by field, since the padding between fields may hold anything."""
    names = array.dtype.names
    return _hash([_bytes(array[name]) for name in names] if names else array.tobytes())


def _is_library(module: Any) -> bool:
    return module in _LIBRARIES or str(module).partition(".")[0] in _LIBRARIES


def _is_users_function(value: Any) -> bool:
    """By its globals, since a decorator may give it another's `__module__`."""
    return isinstance(value, FunctionType) and not _is_library(value.__globals__.get("__name__"))


def _library_name(value: Any) -> str | None:
    """Of a function or a class that a library offers under that name."""
    name, home = getattr(value, "__name__", ""), getattr(value, "__module__", "")
    if isinstance(value, FunctionType):
        return f"{home}.{value.__qualname__}"
    for module in (home, "numpy", "numpy.random", "random"):
        if _is_library(module) and vars(sys.modules.get(module, sys)).get(name) is value:
            return name if module == "builtins" else f"{module}.{name}"
    return None


def _class_parts(kind: Any) -> Iterator[Any]:
    """Of an enum, a named tuple or an exception: its names, its members and its attributes."""
    members, fields = getattr(kind, "__members__", {}), getattr(kind, "_fields", ())
    yield [fields, getattr(kind, "_field_defaults", None)]
    yield [(name, member.value, _public(member)) for name, member in members.items()]
    for each in kind.__mro__:
        yield [each.__module__, each.__qualname__]
        if each.__module__ != "enum" and not _is_library(each.__module__):
            yield [item for item in _public(each) if item[0] not in {*members, *fields}]


def _public(owner: Any) -> list[tuple[str, Any]]:
    return [item for item in vars(owner).items() if not item[0].startswith("_")]


def _codes(code: CodeType) -> list[CodeType]:
    inner = (_codes(each) for each in code.co_consts if isinstance(each, CodeType))
    return [code, *(each for codes in inner for each in codes)]


def _names(code: CodeType) -> list[str]:
    return [name for each in _codes(code) for name in each.co_names]


@functools.cache
def _read(code: CodeType) -> tuple[str, list[tuple[str, ...]], bool]:
    """A hash of the code, each outer name that it loads with its attributes, and if it imports."""
    parts, paths, imports = [], [], False
    for each in _codes(code):
        constants = [None if isinstance(one, CodeType) else one for one in each.co_consts]
        flags = each.co_flags & ~inspect.CO_OPTIMIZED  # Numba clears that one under a profiler
        counts = [each.co_argcount, each.co_posonlyargcount, each.co_kwonlyargcount, flags]
        names = [each.co_names, each.co_varnames, each.co_freevars, each.co_cellvars]
        parts += [each.co_code, each.co_exceptiontable, counts, names, _Walk().value(constants)]
        path = []
        for step in dis.get_instructions(each):
            imports |= step.opname == "IMPORT_NAME"
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_NAME"):
                paths.append(path := [step.opname, step.argval])
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                path.append(step.argval)
            elif step.opname != "EXTENDED_ARG":
                path = []
    return _hash(parts), [*dict.fromkeys(map(tuple, paths))], imports


def _followed(function: FunctionType, paths: list[tuple[str, ...]]) -> Iterator[Any]:
    """The value at the end of each path, through modules and the user's classes and objects."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    for load, name, *attributes in paths:
        try:
            if load != "LOAD_DEREF":
                value = function.__globals__.get(name, vars(builtins).get(name))
            else:  # without a cell, it is the function's own variable
                value = cells[name].cell_contents if name in cells else None
            while attributes and _is_namespace(value):
                value = getattr(value, attributes.pop(0))
        except (AttributeError, ValueError):  # if it matters, the compiler says what is missing
            value = None
        yield value


def _is_namespace(value: Any) -> bool:
    kind = value if isinstance(value, type) else type(value)
    is_users = not _is_library(kind.__module__) and not issubclass(kind, enum.Enum | tuple)
    return is_users or isinstance(value, ModuleType | FunctionType)


def _extensions_of(target: Any) -> list[Any]:
    """Of a function, of an attribute's name, or with None of the operators, which have no name."""
    table = _extensions(internals.count_extensions())
    return table.get(target if target is None or isinstance(target, str) else id(target), [])


@functools.lru_cache(maxsize=1)
def _extensions(count: int) -> dict[Any, list[Any]]:
    """Without Numba's own, of which it loads more as it goes."""
    table: dict[Any, list[Any]] = {}
    for target, implementation, options in internals.extensions():
        if _is_users_function(target) or _is_users_function(implementation):
            key = target if isinstance(target, str) else id(target)
            is_operator = getattr(target, "__module__", None) == operator.add.__module__
            table.setdefault(None if is_operator else key, []).append([implementation, options])
    return table
