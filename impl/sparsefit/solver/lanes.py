"""Loops over several dense vectors at once, written out in SIMD instructions, for use inside kernels.

A compiler may not vectorise a sum without fast-math, and a call to BLAS costs more than a short column.
Here each lane keeps a running sum of its own. That is one fixed order of summation, with at most one
rounding for each product and each addition, so the usual bound on an inner product holds.

All the vectors of a call must be contiguous, and at least as long as the first.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_DOUBLE, _INDEX = ir.DoubleType(), ir.IntType(32)


@intrinsic  # type: ignore[untyped-decorator]
def inner_products(_context: Any, lefts: Any, rights: Any) -> Any:
    """The inner products of two tuples of vectors, pair by pair, in one pass."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            _arrays(context, builder, *pair) for pair in zip(signature.args, arguments, strict=True)
        )
        sums = _emit_pass(builder, left[0], [], list(zip(left, right, strict=True)))
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float64, len(lefts))(lefts, rights), generate


@intrinsic  # type: ignore[untyped-decorator]
def subtract(_context: Any, vector: Any, multiples: Any, columns: Any, upcoming: Any) -> Any:
    """Subtract multiples of `columns` from `vector` while the `upcoming` columns arrive from memory.

    Returns, for each upcoming column in turn, its inner products with the new vector and with the
    upcoming columns before it.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target = context.make_array(vector)(context, builder, arguments[0])
        old, new = (_arrays(context, builder, signature.args[k], arguments[k]) for k in (2, 3))
        terms = list(zip(cgutils.unpack_tuple(builder, arguments[1]), old, strict=True))
        pairs = [(column, other) for k, column in enumerate(new) for other in (target, *new[:k])]
        return context.make_tuple(builder, signature.return_type, _emit_pass(builder, target, terms, pairs))

    sums = types.Tuple([types.float64] * (len(upcoming) * (len(upcoming) + 1) // 2))
    return sums(vector, multiples, columns, upcoming), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_context: Any, array: Any, offset: Any) -> Any:
    """Ask for the memory `offset` entries past the start of `array`. It need not exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INDEX(0), _INDEX(3), _INDEX(1)])  # Read, into every cache, as data.
        return context.get_dummy_value()

    return types.none(array, types.intp), generate


def _arrays(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    members = cgutils.unpack_tuple(builder, values, len(kinds))
    return [
        context.make_array(kind)(context, builder, value) for kind, value in zip(kinds, members, strict=True)
    ]


def _emit_pass(builder: Any, first: Any, terms: list[Any], pairs: list[Any]) -> list[Any]:
    """Emit one pass that subtracts (multiple, array) `terms` from `first`, and sums products of `pairs`."""
    totals, begin = [_DOUBLE(0.0)] * len(pairs), first.nitems.type(0)
    # A few sums need many lanes to hide the latency of an addition. Many sums need the registers.
    for width in (16, 4, 1) if len(terms) + len(pairs) <= 2 else (4, 1):
        end = builder.and_(first.nitems, begin.type(-width))
        sums = _emit_loop(builder, ir.VectorType(_DOUBLE, width), begin, end, first, terms, pairs)
        totals, begin = [builder.fadd(*both) for both in zip(totals, sums, strict=True)], end
    return totals


def _emit_loop(
    builder: Any, lanes: Any, begin: Any, end: Any, first: Any, terms: list[Any], pairs: list[Any]
) -> list[Any]:
    multiply_add = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(lanes, [lanes] * 3), f"llvm.fmuladd.v{lanes.count}f64"
    )
    zeros = lanes([0.0] * lanes.count)
    sums = [cgutils.alloca_once_value(builder, zeros) for _ in pairs]
    with cgutils.for_range_slice(builder, begin, end, begin.type(lanes.count)) as (index, _):

        def place(array: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [index]), lanes.as_pointer())

        def load(array: Any) -> Any:
            return builder.load(place(array), align=8)

        if terms:
            value = load(first)
            for multiple, array in terms:
                one = builder.insert_element(zeros, builder.fneg(multiple), _INDEX(0))
                value = builder.call(
                    multiply_add, [_pick(builder, one, [0] * lanes.count), load(array), value]
                )
            builder.store(value, place(first), align=8)
        for total, (left, right) in zip(sums, pairs, strict=True):
            builder.store(builder.call(multiply_add, [load(left), load(right), builder.load(total)]), total)
    return [_add_lanes(builder, builder.load(total)) for total in sums]


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(places))(places))


def _add_lanes(builder: Any, vector: Any) -> Any:
    """Emit the sum of a vector's lanes, by halves."""
    while half := vector.type.count // 2:
        vector = builder.fadd(*(_pick(builder, vector, [*range(k, k + half)]) for k in (0, half)))
    return builder.extract_element(vector, _INDEX(0))
