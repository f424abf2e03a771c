"""Machine operations that Numba lacks, as portable LLVM IR.

Most work on *lanes*: eight cards side by side in a vector register. A *mask* is an int with a
bit for each lane. LLVM picks the instructions for the processor at hand.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

from war_env.engine.record import RANK_SHIFT

LANES = 8
MOVED = 48  # By `move_to_start`: enough for nearly any pile from one deck.

# A function under this decorator builds code from its arguments' types; callers pass the values.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

_I8, _I16, _I32, _I64, _I128 = (ir.IntType(bits) for bits in (8, 16, 32, 64, 128))
_CARDS = ir.VectorType(_I16, LANES)
_BYTES = ir.VectorType(_I8, 2 * LANES)
_PAIRS = ir.VectorType(_I32, LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _CARDS))


def _address(context: Any, builder: Any, row_type: Any, row: Any, start: Any, kind: Any) -> Any:
    """A pointer to a vector of type `kind` that begins at `row[start]`."""
    array = context.make_array(row_type)(context, builder, row)
    if context.enable_boundscheck:
        cards = kind.count * kind.element.width // _I16.width
        for index in (start, builder.add(start, _I64(cards - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [start]), kind.as_pointer())


def _picked(builder: Any, vector: Any, places: Any) -> Any:
    """`vector[places]`. LLVM turns this loop into one instruction, where there is one."""
    picked = vector.type(ir.Undefined)
    for place in map(_I32, range(vector.type.count)):
        element = builder.extract_element(vector, builder.extract_element(places, place))
        picked = builder.insert_element(picked, element, place)
    return picked


@intrinsic
def multiply_wide(typing: Any, left: Any, right: Any) -> Any:
    """The high and the low 64 bits of a product."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(arg, _I128) for arg in args))
        halves = [builder.trunc(half, _I64) for half in (builder.lshr(product, _I128(64)), product)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.Tuple((types.int64, types.uint64))(types.uint64, types.uint64), build


@intrinsic
def trailing_zeros(typing: Any, bits: Any) -> Any:
    """The place of the lowest set bit."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    """The number of set bits."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), build


@intrinsic
def from_place(typing: Any, row: Any, start: Any) -> Any:
    """`row[start:]` for a `start` within the row, without the cost of a general slice."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_array(row)(context, builder, args[0])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, args[1], whole.nitems)
        rest = context.make_array(signature.return_type)(context, builder)
        data, length = builder.gep(whole.data, [args[1]]), builder.sub(whole.nitems, args[1])
        size = whole.itemsize
        context.populate_array(
            rest, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
        )
        return rest._getvalue()

    return types.Array(row.dtype, 1, "C")(row, types.int64), build


@intrinsic
def prefetch(typing: Any, row: Any, index: Any) -> Any:
    """Start to bring `row[index]` into the cache. Any index is safe, and nothing changes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(row)(context, builder, args[0])
        address = builder.bitcast(builder.gep(array.data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _I32(1), _I32(3), _I32(1)])  # To write, keep close, data.

    return types.void(row, types.int64), build


@intrinsic
def load_lanes(typing: Any, row: Any, start: Any) -> Any:
    """`row[start : start + LANES]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, row, args[0], args[1], _CARDS), align=2)

    return _lanes(row, types.int64), build


@intrinsic
def store_lanes(typing: Any, row: Any, start: Any, cards: Any) -> Any:
    """`row[start : start + LANES] = cards`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, row, args[0], args[1], _CARDS), align=2)

    return types.void(row, types.int64, _lanes), build


@intrinsic
def move_to_start(typing: Any, row: Any, start: Any) -> Any:
    """Move the MOVED cards from `row[start]` on to the start of the row."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(_I16, MOVED)
        cards = builder.load(_address(context, builder, row, args[0], args[1], kind), align=2)
        builder.store(cards, _address(context, builder, row, args[0], _I64(0), kind), align=2)

    return types.void(row, types.int64), build


def order_table(orders: Iterable[Sequence[int]]) -> NDArray[np.uint16]:
    """A row for `reorder` from each list of lanes. The lanes beyond a list stay where they are."""
    lanes = np.array([[*order, *range(len(order), LANES)] for order in orders], np.uint8)
    return np.dstack([2 * lanes, 2 * lanes + 1]).view(np.uint16)[..., 0].copy()


@intrinsic
def reorder(typing: Any, cards: Any, order: Any) -> Any:
    """The lanes in another order: a row of an `order_table`, which names their bytes."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = builder.load(_address(context, builder, order, args[1], _I64(0), _BYTES), align=2)
        return builder.bitcast(_picked(builder, builder.bitcast(args[0], _BYTES), places), _CARDS)

    return _lanes(_lanes, order), build


@intrinsic
def outranks(typing: Any, left: Any, right: Any) -> Any:
    """The mask of the lanes in which `left` has the higher rank."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        ranks = [builder.lshr(cards, _CARDS([RANK_SHIFT] * LANES)) for cards in args]
        return builder.zext(builder.bitcast(builder.icmp_signed(">", *ranks), _I8), _I64)

    return types.int64(_lanes, _lanes), build


@intrinsic
def blend(typing: Any, mask: Any, where_set: Any, elsewhere: Any) -> Any:
    """Lanes from `where_set` or from `elsewhere`, by the mask."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.bitcast(builder.trunc(args[0], _I8), _FLAGS), *args[1:])

    return _lanes(types.int64, _lanes, _lanes), build


@intrinsic
def store_pairs(typing: Any, row: Any, start: Any, first: Any, second: Any, order: Any) -> Any:
    """Write `first[lane], second[lane]` from `row[start]` on, for the lane in each byte of `order`.

    That is always 2 * LANES cards.
    """

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zipped = [lane + side for lane in range(LANES) for side in (0, LANES)]
        cards = builder.shuffle_vector(*args[2:4], ir.VectorType(_I32, 2 * LANES)(zipped))
        pairs = builder.bitcast(cards, _PAIRS)
        lanes = builder.zext(builder.bitcast(args[4], ir.VectorType(_I8, LANES)), _PAIRS)
        picked = _picked(builder, pairs, lanes)
        builder.store(picked, _address(context, builder, row, args[0], args[1], _PAIRS), align=2)

    return types.void(row, types.int64, _lanes, _lanes, types.uint64), build
