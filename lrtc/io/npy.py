"""NumPy's .npy."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from lrtc.io import raw
from lrtc.io.stored import Options, Stored
from lrtc.pieces.lazy import Lazy, storage_order
from picec.errors import InputError
from picec.io.atomic import atomic_write


@dataclass
class Header:
    dtype: np.dtype
    """With the file's byte order."""


def read(path: Path, options: Options) -> Stored:
    try:
        mapped = npy.open_memmap(path, "r")
    except ValueError as error:
        raise InputError("it is truncated, or not a NumPy array of numbers") from error
    order = range(mapped.ndim)[:: 1 if mapped.flags.c_contiguous else -1]
    values = raw.read(path, mapped.offset, mapped.dtype, mapped.shape, order)
    return Stored(values, Header(mapped.dtype))


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    values = stored.values
    own = isinstance(stored.details, Header) and not stored.layer
    dtype = stored.details.dtype if own else values.dtype
    # Frames that come one by one can be written one by one only in this order.
    fortran = isinstance(values, Lazy) and storage_order(values)[0] == values.ndim - 1
    fortran = fortran or (isinstance(values, np.ndarray) and np.isfortran(values))
    header = {"descr": npy.dtype_to_descr(dtype), "fortran_order": fortran, "shape": values.shape}
    with atomic_write(path) as file:
        npy.write_array_header_1_0(file, header)
        raw.write(file, values, dtype, range(values.ndim)[:: -1 if fortran else 1])
