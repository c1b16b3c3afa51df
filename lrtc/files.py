"""Tensor files: NumPy arrays and ordinary images."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from lrtc.limits import check_size
from picec.arrays import as_array
from picec.atomic import atomic_write
from picec.errors import InputError, about
from picec.files.reading import SUFFIXES, Picture, read_mask, read_picture
from picec.files.writing import write_picture
from picec.holes import as_hole


def _is_array(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix != ".npy" and suffix not in SUFFIXES:
        raise InputError(f"{path}: expected a .npy file or an image")
    return suffix == ".npy"


def read_tensor(path: Path) -> Picture:
    """The values as `pixels`, with an image's metadata so that it can be written back."""
    if not _is_array(path):
        return read_picture(path)
    with about(path):
        try:
            # Mapped first, so that the header's shape is checked before memory is spent on it.
            mapped = np.lib.format.open_memmap(path, "r")
        except ValueError as error:
            raise InputError("it is truncated, or not a NumPy array of numbers") from error
        check_size(as_array(mapped).shape)
    return Picture(np.array(mapped))


def read_tensor_mask(path: Path) -> np.ndarray:
    return as_hole(read_tensor(path).pixels) if _is_array(path) else read_mask(path)


def check_writable(source: Picture, path: Path) -> None:
    """Refuse, before the work is done, an output that cannot hold the result."""
    if _is_array(path):
        return
    pixels = np.atleast_3d(source.pixels)
    float_tiff = path.suffix.lower() in (".tif", ".tiff") and pixels.shape[2] == 1
    if pixels.shape[2] > 4 or not (
        pixels.dtype in ("u1", "u2") or (float_tiff and pixels.dtype in ("f4", "i4"))
    ):
        raise InputError(
            f"{path} cannot hold {pixels.dtype} data of shape {pixels.shape}; write a .npy file"
        )


def write_tensor(source: Picture, values: np.ndarray, path: Path) -> None:
    if _is_array(path):
        with atomic_write(path) as file:
            np.save(file, values)
    else:
        write_picture(replace(source, pixels=np.atleast_3d(values)), path)
