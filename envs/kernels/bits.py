"""Sets of small numbers held as the bits of one int64, in kernels and in plain Python."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from .compiling import kernel

_WORD = (1 << 64) - 1


def count(bits: int) -> int:
    """How many bits are set."""
    return (int(bits) & _WORD).bit_count()


def lowest(bits: int) -> int:
    """The index of the lowest set bit; 64 if there is none."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


def highest(bits: int) -> int:
    """The index of the highest set bit; -1 if there is none."""
    return (int(bits) & _WORD).bit_length() - 1


def _compile_as(function: Callable[[int], int], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Give `function` one machine instruction as its compiled form."""

    @intrinsic
    def instruction(_typing: Any, _bits: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit(builder, arguments[0], context.get_constant(types.boolean, False))

        return types.int64(types.int64), generate

    call: Any = instruction
    overload(function, strict=False)(lambda bits: lambda bits: call(bits))


_compile_as(count, lambda ir, bits, _: ir.ctpop(bits))
_compile_as(lowest, lambda ir, bits, trap: ir.cttz(bits, trap))
_compile_as(highest, lambda ir, bits, trap: ir.sub(bits.type(63), ir.ctlz(bits, trap)))


@kernel
def has(bits: int, index: int) -> bool:
    return (bits >> index) & 1 == 1


@kernel
def below(index: int) -> int:
    """The bits under `index`."""
    return (1 << index) - 1


@kernel
def without_lowest(bits: int) -> int:
    return bits & (bits - 1)


@kernel
def nth(bits: int, position: int) -> int:
    """The index of the set bit that has `position` set bits under it."""
    for _ in range(position):
        bits = without_lowest(bits)
    return lowest(bits)


@kernel
def mark(flags: Any, bits: int) -> None:
    """Add one to `flags` at every set bit."""
    while bits:
        flags[lowest(bits)] += 1
        bits = without_lowest(bits)


def members(bits: int) -> list[int]:
    """The indices of the set bits, ascending. For Python only."""
    bits = int(bits)
    return [index for index in range(bits.bit_length()) if bits >> index & 1]
