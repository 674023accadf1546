"""A compiled convolution that keeps its sums in vector registers.

Feature maps are H x W x C in float32, inside a border of zeros one pixel wide.
"""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types, uint64
from numba.extending import intrinsic, models, register_model

from eyeset.eye.compiled import kernel

LANES = 16  # output channels worked on at once; with six pixels, that fills AVX2's registers


def packed(weight: np.ndarray, bias: np.ndarray, inputs: int) -> np.ndarray:
    """Torch's out x in x side x side weights, as blocks of LANES outputs: the bias, then the taps.

    `inputs` counts the channels of the map that it will read, which may end in blank ones.
    """
    taps = np.pad(weight, ((0, 0), (0, inputs - weight.shape[1]), (0, 0), (0, 0)))
    rows = np.column_stack([bias, taps.transpose(0, 2, 3, 1).reshape(len(weight), -1)])
    blocks = np.pad(rows, ((0, -len(rows) % LANES), (0, 0))).reshape(-1, LANES, rows.shape[1])
    return np.ascontiguousarray(blocks.transpose(0, 2, 1), np.float32)


class _Lanes(types.Type):  # type: ignore[misc]
    """LANES floats as one value. The compiler does not find this form by itself."""


_LANES, _VECTOR = _Lanes("lanes"), ir.VectorType(ir.FloatType(), LANES)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(start, [args[1]]), _VECTOR.as_pointer())


@intrinsic
def _load(_: Any, array: Any, at: Any) -> Any:
    return _LANES(array, at), lambda *call: call[1].load(_pointer(*call), align=4, typ=_VECTOR)


@intrinsic
def _store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _pointer(context, builder, signature, args), align=4)

    return types.void(array, at, lanes), build


@intrinsic
def _plus(_: Any, sums: Any, factor: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[1], ir.IntType(32)(0))
        factors = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        product = builder.fmul(factors, args[2], flags=["contract"])
        return builder.fadd(args[0], product, flags=["contract"])

    return _LANES(sums, types.float32, lanes), build


@kernel
def convolved(features: np.ndarray, weights: np.ndarray, stride: int) -> np.ndarray:
    """`features` under `packed` weights with a side of 1, 3 or 4."""
    pitch, inputs = features.shape[1], features.shape[2]
    height, width = (len(features) - 2) // stride, (pitch - 2) // stride
    side, outputs = round(np.sqrt((weights.shape[1] - 1) // inputs)), len(weights) * LANES
    result = np.zeros((height + 2, width + 2, outputs), np.float32)
    # Where each pixel reads and writes. The last stands in for any that a group of six lacks.
    count, skipped = height * width, int(side == 1)
    reads, writes = np.empty(count + 5, np.uint64), np.empty(count + 5, np.uint64)
    for pixel in range(count + 5):
        y, x = divmod(np.uint32(min(pixel, count - 1)), np.uint32(width))
        reads[pixel] = ((stride * y + skipped) * pitch + stride * x + skipped) * inputs
        writes[pixel] = ((y + 1) * (width + 2) + x + 1) * outputs

    values = features.ravel()
    for block in range(len(weights)):
        taps, lane = weights[block], uint64(block * LANES)
        for pixel in range(0, count, 6):
            a = b = c = d = e = f = _load(taps, 0)
            tap, r = LANES, reads[pixel:]
            ra, rb, rc, rd, re, rf = r[0], r[1], r[2], r[3], r[4], r[5]
            for row in range(side):
                for step in range(side * inputs):
                    at, lanes = uint64(row * pitch * inputs + step), _load(taps, tap)
                    a, b = _plus(a, values[ra + at], lanes), _plus(b, values[rb + at], lanes)
                    c, d = _plus(c, values[rc + at], lanes), _plus(d, values[rd + at], lanes)
                    e, f = _plus(e, values[re + at], lanes), _plus(f, values[rf + at], lanes)
                    tap += LANES
            _store(result, writes[pixel] + lane, a)
            _store(result, writes[pixel + 1] + lane, b)
            _store(result, writes[pixel + 2] + lane, c)
            _store(result, writes[pixel + 3] + lane, d)
            _store(result, writes[pixel + 4] + lane, e)
            _store(result, writes[pixel + 5] + lane, f)
    return result
