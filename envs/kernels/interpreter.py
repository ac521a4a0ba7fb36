"""Runs a loop as plain Python, under `NUMBA_DISABLE_JIT=1`, so that a debugger can step through it.

Compiled code works out small integers in 64 bits and lets words overflow. Numpy does neither, so
the loop is given arrays that widen what is read from them.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


def interpreted(loop: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(loop)
    def run(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):
            return loop(
                *(np.int64(each) if type(each) is int else _read(each) for each in arguments)
            )

    return run


def _read(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, np.void):
        return _Record(value)
    return value.item() if isinstance(value, np.generic) and value.itemsize < 8 else value


def _written(value: Any) -> Any:
    return vars(value)["record"] if isinstance(value, _Record) else value


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        return _read(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, _written(value))


class _Record:
    def __init__(self, record: np.void) -> None:
        vars(self)["record"] = record

    def __getattr__(self, field: str) -> Any:
        return _read(self.record[field])

    def __setattr__(self, field: str, value: Any) -> None:
        self.record[field] = _written(value)

    def __repr__(self) -> str:
        return repr({field: self.record[field].tolist() for field in self.record.dtype.names})
