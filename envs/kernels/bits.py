"""Sets of small numbers held as the bits of one int64, in kernels and in plain Python."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from .compiling import kernel
from .internals import KERNEL_OPTIONS

_WORD = (1 << 64) - 1
BYTE_BITS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.int8)
"""By byte, its eight bits."""
BYTE_WORDS = BYTE_BITS.view(np.int64).ravel()
"""The same eight as one word, for `put_bytes`."""
_NTH_IN_BYTE = np.argsort(-BYTE_BITS, axis=1, kind="stable").astype(np.int8, order="C")
_EACH_BYTE = np.uint64(0x0101010101010101)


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
    overload(function, KERNEL_OPTIONS, strict=False)(lambda bits: lambda bits: call(bits))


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


def nth(bits: int, position: int) -> int:
    """The index of the set bit that has `position` set bits under it."""
    return members(int(bits) & _WORD)[position]


def _nth_without_a_loop(bits: Any, position: Any) -> Any:
    """A loop would mispredict its own end. Unsigned words may overflow, as signed ones may not."""
    word, each, unsigned = np.uint64(bits), _EACH_BYTE, np.uint64
    pairs = word - ((word >> unsigned(1)) & each * unsigned(0x55))
    fours = (pairs & each * unsigned(0x33)) + ((pairs >> unsigned(2)) & each * unsigned(0x33))
    sums = ((fours + (fours >> unsigned(4))) & each * unsigned(0x0F)) * each  # up to each byte
    past_position: Any = np.int64((sums + each * unsigned(0x7F - position)) >> unsigned(7) & each)
    shift = lowest(past_position)
    before = (np.int64(sums << unsigned(8)) >> shift) & 0xFF
    return shift + _NTH_IN_BYTE[(bits >> shift) & 0xFF, position - before]


overload(nth, KERNEL_OPTIONS, strict=False)(lambda bits, position: _nth_without_a_loop)


@kernel
def low_bits(word: int) -> int:
    """The lowest bit of each of the word's bytes, side by side."""
    gathered = (np.uint64(word) & _EACH_BYTE) * np.uint64(0x0102040810204080)
    return np.int64(gathered >> np.uint64(56))  # pyright: ignore[reportReturnType]


@kernel
def nibbles_as_bytes(word: int) -> int:
    """A word with a byte for each of this one's lowest eight groups of four bits."""
    word = (word & 0xFFFF) | (word & 0xFFFF0000) << 16
    word = (word | word << 8) & 0x00FF00FF00FF00FF
    return (word | word << 4) & 0x0F0F0F0F0F0F0F0F


@kernel
def first_set(flags: Any) -> int:
    """The place of the first of a few flags that is on; 0 if none is. `argmax` is far slower."""
    first = 0
    for place in range(len(flags) - 1, -1, -1):
        first = place if flags[place] else first
    return first


@kernel
def any_set(flags: Any) -> bool:
    found = False
    for place in range(len(flags)):
        found |= flags[place] != 0
    return found


def put_bytes(values: Any, first: int, word: int) -> None:
    """Write a word's eight bytes into a contiguous int8 array, from this place on."""
    values[first : first + 8] = np.array([word], np.int64).view(np.int8)


def _store_word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values, first, word = arguments
    data = context.make_array(signature.args[0])(context, builder, values).data
    builder.store(word, builder.bitcast(builder.gep(data, [first]), word.type.as_pointer()), 1)
    return context.get_dummy_value()


@intrinsic
def _put_bytes(_typing: Any, values: Any, _first: Any, _word: Any) -> Any:
    return types.void(values, types.int64, types.int64), _store_word


@overload(put_bytes, KERNEL_OPTIONS, strict=False)
def _in_one_store(values: Any, first: Any, word: Any) -> Any:
    call: Any = _put_bytes
    return lambda values, first, word: call(values, first, word)


@kernel
def mark(flags: Any, bits: int) -> None:
    """Add one to `flags` at every set bit."""
    while bits:
        flags[lowest(bits)] += 1
        bits = without_lowest(bits)


@kernel
def spread(flags: Any, bits: int) -> None:
    """Set 8 to 64 `flags` to the bits. With no branch to mispredict, it beats `mark` on many."""
    for first in range(0, len(flags), 8):
        first = min(first, len(flags) - 8)
        put_bytes(flags, first, BYTE_WORDS[(bits >> first) & 0xFF])


def members(bits: int) -> list[int]:
    """The indices of the set bits, ascending. For Python only."""
    bits = int(bits)
    return [index for index in range(bits.bit_length()) if bits >> index & 1]
