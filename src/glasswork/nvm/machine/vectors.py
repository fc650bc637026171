"""A layer's 16 neurons as one SIMD value in Numba, which does not vectorise such short loops.

Vectors have `+`, `-`, `*` and `/`. An array must be C-ordered, and is taken as rows of 16 values.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from glasswork.nvm.machine.network import NEURONS

_FLOATS, _INTS = (ir.VectorType(item, NEURONS) for item in (ir.FloatType(), ir.IntType(32)))


class _Vector(types.Type):
    pass


_VECTOR = _Vector("vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _row(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    rows = builder.bitcast(
        data, ir.VectorType(context.get_data_type(kind.dtype), NEURONS).as_pointer()
    )
    return builder.gep(rows, [row])


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = get_or_insert_function(builder.module, kind, f"llvm.{name}.v{NEURONS}f32")
    return builder.call(function, operands, fastmath=["fast"])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of float32 or int8."""

    def code(context: Any, builder: Any, _: Any, operands: Any) -> Any:
        values = builder.load(_row(context, builder, array, *operands), align=1)
        return values if array.dtype == types.float32 else builder.sitofp(values, _FLOATS)

    return _VECTOR(array, types.int64), code


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """Set a row of float32, or of int8 to the nearest whole numbers."""

    def code(context: Any, builder: Any, _: Any, operands: Any) -> None:
        place, values = _row(context, builder, array, *operands[:2]), operands[2]
        if array.dtype != types.float32:
            whole = builder.fptosi(_call(builder, "rint", _FLOATS, values), _INTS)
            values = builder.trunc(whole, ir.VectorType(ir.IntType(8), NEURONS))
        builder.store(values, place, align=1)

    return types.none(array, types.int64, vector), code


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The vector with one number in every place."""

    def code(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), operands[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INTS(None))

    return _VECTOR(types.float32), code


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of a vector's numbers."""

    def code(_: Any, builder: Any, __: Any, operands: Any) -> Any:
        return _call(builder, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0), *operands)

    return types.float32(vector), code


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        def code(_: Any, builder: Any, __: Any, operands: Any) -> Any:
            return getattr(builder, instruction)(*operands, flags=["fast"])

        return _VECTOR(a, b), code

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _VECTOR else None)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
