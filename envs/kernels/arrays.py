"""Arrays that compiled code uses without counting its references to them."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, overload, type_callable
from numba.np.arrayobj import populate_array

from .cache import compiles_as
from .internals import KERNEL_OPTIONS


def borrowed(array: Any) -> Any:
    """The same array, or None, for use while its owner lives, as a loop's arguments do.

    Numba counts references atomically at every slice and call, which can cost more than the work.
    """
    return array


def _without_owner(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.return_type)(context, builder, arguments[0])
    array.meminfo = cgutils.get_null_value(array.meminfo.type)
    return array._getvalue()


@intrinsic
def _borrow(_typing: Any, array: Any) -> Any:
    return array(array), _without_owner


@overload(borrowed, KERNEL_OPTIONS, strict=False)
def _compiled(array: Any) -> Any:
    call: Any = _borrow
    return (lambda array: call(array)) if hasattr(array, "ndim") else (lambda array: None)


compiles_as(borrowed, _without_owner)


def scratch(size: int, kind: Any) -> Any:
    """An unset array of a constant size, which lasts only until the calling kernel returns.

    Compiled, it is on the stack, and so costs nothing to make.
    """
    return np.empty(size, kind)


def _on_the_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, size = signature.return_type, signature.args[0].literal_value
    item = context.get_data_type(array_type.dtype)
    stride = cgutils.intp_t(context.get_abi_sizeof(item))
    array = context.make_array(array_type)(context, builder)
    data = cgutils.alloca_once(builder, item, size=size)
    data.align = 16  # to LLVM a record is only bytes
    populate_array(array, data, [cgutils.intp_t(size)], [stride], stride, None)
    return array._getvalue()


@type_callable(scratch)
def _typed_scratch(_typing: Any) -> Any:
    def typer(size: Any, kind: Any) -> Any:
        is_constant = isinstance(size, types.IntegerLiteral)
        return types.Array(kind.dtype, 1, "C") if is_constant else None

    return typer


lower_builtin(scratch, types.IntegerLiteral, types.DTypeSpec)(_on_the_stack)
compiles_as(scratch, _on_the_stack)
