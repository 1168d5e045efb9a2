"""Matrix products."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy

from ._array import Array, new
from ._elementwise import apply
from ._engine import engine
from ._functions import records
from ._layout import dense, like
from ._record import Declined, check_error_state, emit, probe
from ._reductions import reduce
from ._shapes import array_operand, expanded, reshape, through, transposed

# On the CPU, NumPy's BLAS is faster than a generated kernel once no side is shorter than this.
SIDE_FOR_BLAS = 8


def _result_size(a: Any, b: Any, **_: Any) -> int:
    """Or more, for stacks of matrices."""
    return int(a.size * b.size // a.shape[-1] ** 2)


@records("matmul", size=_result_size)
def matmul(x1: Any, x2: Any) -> Array:
    a, b = array_operand(x1), array_operand(x2)
    sample = probe(numpy.matmul, a, b)
    left, right = through(a, numpy.atleast_2d), reshape(b, (-1, 1)) if b.ndim == 1 else b
    (rows, inner), columns, dtype = left.shape[-2:], right.shape[-1], sample.dtype
    try:
        stack = numpy.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    except ValueError:
        raise Declined from None
    if inner != right.shape[-2]:
        raise Declined
    if dtype.kind == "b":
        raise Declined("it is given booleans")
    all_rows = a.size // inner if right.ndim == 2 else rows
    if dtype.kind == "f" and min(all_rows, inner, columns) >= SIDE_FOR_BLAS and not engine().has_device:
        raise Declined
    check_error_state()
    result = new(like(sample, (*stack, *[rows] * (a.ndim > 1), *[columns] * (b.ndim > 1))))
    if columns > 1 or math.prod(stack) > 1:
        emit("matmul", dtype, reshape(result, (*stack, rows, columns)), left, right)
        return result
    # As a product and a sum, it can be fused with what computes the matrix.
    terms = emit("multiply", dtype, new(dense(dtype, (rows, inner))), reshape(left, (rows, inner)), reshape(right, -1))
    total = reshape(reduce("sum", terms, (1,), dtype), result.shape)
    total._parent = None
    return total


@records("dot", "ndarray.dot", size=_result_size)
def _dot(a: Any, b: Any) -> Array:
    a, b = array_operand(a), array_operand(b)
    if b.ndim > 2 or a.ndim > 2:
        raise Declined("an operand has more than two axes")
    return matmul(a, b)


@records("vdot")
def _vdot(a: Any, b: Any) -> Array:
    return matmul(reshape(array_operand(a), -1), reshape(array_operand(b), -1))


@records("einsum")
def _einsum(subscripts: Any, *operands: Any, optimize: Any = False) -> Array:
    """As products and a sum over all its letters at once, which is what NumPy does unless it optimises."""
    if type(subscripts) is not str or not re.fullmatch(r"[a-zA-Z, ]+(->[a-zA-Z ]*)?", subscripts):
        raise Declined("its subscripts are not plain letters")
    arrays = [array_operand(each) for each in operands]
    sample = probe(numpy.einsum, subscripts, *arrays)
    given, arrow, kept = subscripts.replace(" ", "").partition("->")
    words, letters = given.split(","), sorted(set(given) - {","})
    kept = kept if arrow else "".join(letter for letter in letters if given.count(letter) == 1)
    letters = [*kept, *(letter for letter in letters if letter not in kept)]
    if any(len(set(word)) < len(word) for word in words) or (optimize and len(words) > 2) or sample.dtype == bool:
        raise Declined("it takes a diagonal, chooses an order of products, or is given booleans")
    if len(words) == 1 and len(letters) == len(kept):
        raise Declined  # a view
    factors = [expanded(transposed(each, [word.index(letter) for letter in letters if letter in word]),
                        *[axis for axis, letter in enumerate(letters) if letter not in word])
               for word, each in zip(words, arrays, strict=True)]
    try:
        shape = numpy.broadcast_shapes(*(each.shape for each in factors))
    except ValueError:
        raise Declined from None
    check_error_state()
    terms, layout = factors[0], dense(sample.dtype, shape) if len(letters) > len(kept) else like(sample, shape)
    for factor in factors[1:]:
        terms = emit("multiply", sample.dtype, new(layout), terms, factor)
    summed = tuple(range(len(kept), len(letters)))
    return reduce("sum", terms, summed, sample.dtype, sample=sample) if summed else terms


@records("outer", size=lambda a, b, **_: numpy.size(a) * numpy.size(b))
def _outer(a: Any, b: Any) -> Any:
    return apply(numpy.multiply, reshape(array_operand(a), (-1, 1)), reshape(array_operand(b), (1, -1)))
