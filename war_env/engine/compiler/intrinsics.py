"""The functions of `operations.py` as portable LLVM IR.

LLVM picks the instructions for the processor at hand.
"""

import functools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from war_env.engine.compiler import operations
from war_env.engine.compiler.operations import LANES, MOVED

_I8, _I16, _I32, _I64, _I128 = (ir.IntType(bits) for bits in (8, 16, 32, 64, 128))
_CARDS = ir.VectorType(_I16, LANES)
_BYTES = ir.VectorType(_I8, 2 * LANES)
_PAIRS = ir.VectorType(_I32, LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _CARDS))


def _intrinsic(define: Callable[..., Any]) -> None:
    """Compile the operation of this name by `define`: from types to a signature and a builder."""
    operation = getattr(operations, define.__name__)

    @functools.wraps(operation)  # Numba reads the parameters' names from it.
    def signature(*kinds: Any) -> Any:
        return define(*kinds)[0]

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = define(*signature.args)[1](context, builder, signature, args)
        return context.get_dummy_value() if value is None else value

    type_callable(operation)(lambda context: signature)
    lower_builtin(operation, types.VarArg(types.Any))(build)


def _first_argument(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Numba has already converted it to the type in the signature."""
    return args[0]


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


@_intrinsic
def is_compiled() -> Any:
    return types.boolean(), lambda *_: cgutils.true_bit


@_intrinsic
def signed(number: Any) -> Any:
    return types.int64(types.int64), _first_argument


@_intrinsic
def unsigned(index: Any) -> Any:
    return types.uint64(types.uint64), _first_argument


@_intrinsic
def multiply_wide(left: Any, right: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(arg, _I128) for arg in args))
        halves = [builder.trunc(half, _I64) for half in (builder.lshr(product, _I128(64)), product)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.Tuple((types.int64, types.uint64))(types.uint64, types.uint64), build


@_intrinsic
def trailing_zeros(bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


@_intrinsic
def count_bits(bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), build


@_intrinsic
def from_place(row: Any, start: Any) -> Any:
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


@_intrinsic
def prefetch(row: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(row)(context, builder, args[0])
        address = builder.bitcast(builder.gep(array.data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, _I32(1), _I32(3), _I32(1)])  # To write, keep close, data.

    return types.void(row, types.int64), build


@_intrinsic
def load_lanes(row: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, row, args[0], args[1], _CARDS), align=2)

    return _lanes(row, types.int64), build


@_intrinsic
def store_lanes(row: Any, start: Any, cards: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, row, args[0], args[1], _CARDS), align=2)

    return types.void(row, types.int64, _lanes), build


@_intrinsic
def move_to_start(row: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(_I16, MOVED)
        cards = builder.load(_address(context, builder, row, args[0], args[1], kind), align=2)
        builder.store(cards, _address(context, builder, row, args[0], _I64(0), kind), align=2)

    return types.void(row, types.int64), build


@_intrinsic
def reorder(cards: Any, order: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = builder.load(_address(context, builder, order, args[1], _I64(0), _BYTES), align=2)
        return builder.bitcast(_picked(builder, builder.bitcast(args[0], _BYTES), places), _CARDS)

    return _lanes(_lanes, order), build


@_intrinsic
def exceeds(left: Any, right: Any, shift: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shifts = _CARDS(ir.Undefined)
        for lane in range(LANES):
            shifts = builder.insert_element(shifts, builder.trunc(args[2], _I16), _I32(lane))
        sides = [builder.lshr(cards, shifts) for cards in args[:2]]
        return builder.zext(builder.bitcast(builder.icmp_signed(">", *sides), _I8), _I64)

    return types.int64(_lanes, _lanes, types.int64), build


@_intrinsic
def blend(mask: Any, where_set: Any, elsewhere: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.bitcast(builder.trunc(args[0], _I8), _FLAGS), *args[1:])

    return _lanes(types.int64, _lanes, _lanes), build


@_intrinsic
def store_pairs(row: Any, start: Any, first: Any, second: Any, order: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zipped = [lane + side for lane in range(LANES) for side in (0, LANES)]
        cards = builder.shuffle_vector(*args[2:4], ir.VectorType(_I32, 2 * LANES)(zipped))
        pairs = builder.bitcast(cards, _PAIRS)
        lanes = builder.zext(builder.bitcast(args[4], ir.VectorType(_I8, LANES)), _PAIRS)
        picked = _picked(builder, pairs, lanes)
        builder.store(picked, _address(context, builder, row, args[0], args[1], _PAIRS), align=2)

    return types.void(row, types.int64, _lanes, _lanes, types.uint64), build
