"""Finds a user's class: by a name that was registered, or as `module:Class`."""

import contextlib
import importlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

from ...envs import InputError
from ...envs.errors import shown, unknown

Base = TypeVar("Base")

ADOPTED: dict[str, Any] = {}
"""By `module:attribute`, what a parent process has sent, so that this one need not import it."""

_permissions: list[None] = []


@contextlib.contextmanager
def allowing_code() -> Iterator[None]:
    """Within it, weights load as with `allow_code=True`, in every thread. It is `--allow-code`."""
    _permissions.append(None)
    try:
        yield
    finally:
        _permissions.pop()


def code_is_allowed() -> bool:
    return bool(_permissions)


def is_code(name: object) -> bool:
    """Whether the name has the form `module:attribute`."""
    return isinstance(name, str) and re.fullmatch(r"[\w.]+:\w+", name) is not None


def imported(name: str) -> Any:
    """What `module:attribute` names. This runs the module."""
    if name in ADOPTED:
        return ADOPTED[name]
    module, attribute = name.split(":")
    # A console script, unlike `python`, does not look in the working directory.
    if not module.startswith("paizhuo.") and (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return getattr(importlib.import_module(module), attribute)
    except Exception as error:
        raise InputError(f"cannot import {name}: {type(error).__name__}: {error}") from error


def already_imported(name: str) -> Any:
    """What `module:attribute` names, if the program has imported it; otherwise None."""
    module, attribute = name.split(":")
    return ADOPTED.get(name, getattr(sys.modules.get(module), "__dict__", {}).get(attribute))


class Registry(Generic[Base]):
    """The subclasses of `base` by name. `what` is the word for one in errors, such as "model"."""

    def __init__(self, what: str, base: type[Base]) -> None:
        self.what, self.base = what, base
        self._classes: dict[str, type[Base] | str] = {}
        self._built_in: set[str] = set()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._classes

    def is_built_in(self, name: str) -> bool:
        return name in self._built_in

    def registered(self) -> dict[str, type[Base]]:
        """The user's classes, by name."""
        return {name: self.find(name) for name in self._classes.keys() - self._built_in}

    def build_in(self, name: str, cls: type[Base] | str) -> None:
        """Add a class of ours. One that is given as `module:Class` is imported on first use."""
        self._classes[name] = cls
        self._built_in.add(name)

    def register(self, name: str, cls: type[Base]) -> None:
        """Add a user's class. A name may be given again, as when a notebook's cell is run twice."""
        if not isinstance(name, str) or not re.fullmatch(r"[\w-]+", name):
            raise InputError(f"a name has letters, digits, - and _ only, unlike {shown(name)}")
        if name in self._built_in:
            raise InputError(f"{name!r} is a built-in {self.what}; choose another name")
        self._classes[name] = self.checked(cls, shown(cls))

    def check_name(self, name: str) -> None:
        """Refuse a name that is neither known nor a `module:Class`. This imports nothing."""
        if name not in self and not is_code(name):
            raise InputError(
                f"{unknown(self.what, name, self._classes)}; "
                "register your own first, or name it as module:Class"
            )

    def find(self, name: str) -> type[Base]:
        """The class of this name. A `module:Class` is imported."""
        self.check_name(name)
        found = self._classes.get(name, name)
        return self.checked(imported(found), name) if isinstance(found, str) else found

    def checked(self, cls: Any, name: str) -> type[Base]:
        if not (isinstance(cls, type) and issubclass(cls, self.base)):
            raise InputError(f"{name} is not a subclass of {self.base.__name__}")
        return cls
