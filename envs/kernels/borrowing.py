"""Arrays that compiled code uses without counting its references to them."""

from typing import Any

from numba.core import cgutils
from numba.extending import intrinsic, overload

from .caching import compiles_as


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


@overload(borrowed, strict=False)
def _compiled(array: Any) -> Any:
    call: Any = _borrow
    return (lambda array: call(array)) if hasattr(array, "ndim") else (lambda array: None)


compiles_as(borrowed, _without_owner)
