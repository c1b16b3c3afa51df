"""Uncompressed arrays in a file, read and written by boxes."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from lrtc.pieces.lazy import Box, Lazy, Values, blocks, sides, transposed
from picec.utils.progress import track

MAPPED_BYTES = 2**26
"""Pages count as the process's memory for as long as they are mapped."""


def read(
    path: Path, offset: int, dtype: np.dtype, shape: Sequence[int], order: Sequence[int]
) -> Lazy:
    """`order` lists the axes from the slowest in the file to the fastest."""
    stored, native = tuple(shape[axis] for axis in order), dtype.newbyteorder("=")
    stride = math.prod(stored[1:]) * dtype.itemsize

    def part(box: Box) -> np.ndarray:
        values, step = np.empty(sides(box), native), max(1, MAPPED_BYTES // stride)
        for at in range(0, len(values), step):
            run = values[at : at + step]
            start = offset + (box[0].start + at) * stride
            run[:] = np.memmap(path, dtype, "r", start, (len(run), *stored[1:]))[:, *box[1:]]
        return values

    return transposed(Lazy(stored, native, part), np.argsort(order).tolist())


def write(file: BinaryIO, values: Values, dtype: np.dtype, order: Sequence[int]) -> None:
    for box in track(list(blocks(values, order)), "writing"):
        file.write(np.ascontiguousarray(values[box].transpose(order), dtype).data)
