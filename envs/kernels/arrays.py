"""Arrays that compiled code uses without counting its references to them."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, lower_builtin, overload, type_callable

from .internals import KERNEL_OPTIONS, on_the_stack, without_owner, zero_fill


def borrowed(array: Any) -> Any:
    """The same array, or None, for use while its owner lives, as a loop's arguments do.

    Numba counts references atomically at every slice and call, which can cost more than the work.
    """
    return array


@intrinsic
def _borrow(_typing: Any, array: Any) -> Any:
    return array(array), without_owner


@overload(borrowed, KERNEL_OPTIONS, strict=False)
def _compiled(array: Any) -> Any:
    call: Any = _borrow
    return (lambda array: call(array)) if hasattr(array, "ndim") else (lambda array: None)


def scratch(size: int, kind: Any) -> Any:
    """An unset array of a constant size, which lasts only until the calling kernel returns.

    Compiled, it is on the stack, and so costs nothing to make.
    """
    return np.empty(size, kind)


@type_callable(scratch)
def _typed_scratch(_typing: Any) -> Any:
    def typer(size: Any, kind: Any) -> Any:
        is_constant = isinstance(size, types.IntegerLiteral)
        return types.Array(kind.dtype, 1, "C") if is_constant else None

    return typer


lower_builtin(scratch, types.IntegerLiteral, types.DTypeSpec)(on_the_stack)


def clear(array: Any, index: int) -> None:
    """Set `array[index]` of a contiguous array to zeros, whether it holds numbers or records."""
    array[index] = 0


@type_callable(clear)
def _typed_clear(_typing: Any) -> Any:
    return lambda array, index: types.void if array.layout == "C" else None


lower_builtin(clear, types.Array, types.int64)(zero_fill)
