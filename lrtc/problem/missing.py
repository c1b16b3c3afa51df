"""All the ways to say that an entry is missing, as one boolean array. No torch is imported."""

from typing import Any

import numpy as np

from picec.errors import InputError
from picec.io.mask_reading import as_hole

MAX_CHANNELS = 4


def channel_axis(shape: tuple[int, ...]) -> int:
    """Of four axes, the one that varies fastest along the bands: colours, or a scan's time."""
    return 2 if shape[2] <= MAX_CHANNELS and shape[2] <= shape[3] else 3


def as_frames(array: np.ndarray) -> np.ndarray:
    """A view as (frames, channels, height, width)."""
    if array.ndim < 4:
        return np.atleast_3d(array)[..., None].transpose(2, 3, 0, 1)
    axis = channel_axis(array.shape)
    return array.transpose(5 - axis, axis, 0, 1)


def missing_entries(array: np.ndarray, mask: Any = None) -> np.ndarray:
    """Of `array`'s shape: what `mask` marks, NaN, and what `numpy.ma` hides."""
    missing = np.ma.getmaskarray(array) | np.isnan(np.ma.getdata(array))
    if mask is not None:
        missing |= _fitted(as_hole(mask), array.shape)
    return missing


def entries_equal_to(array: np.ndarray, value: float) -> np.ndarray:
    """Compared in the array's own type, since a header's -3.4028235e38 is not exact in float64."""
    with np.errstate(over="ignore"):
        return array == (array.dtype.type(value) if array.dtype.kind == "f" else value)


def _fitted(hole: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """`hole` as it broadcasts against `shape`."""
    layouts = {shape: shape, shape[:2]: (*shape[:2], *[1] * len(shape[2:]))}
    if len(shape) == 4:
        axis = channel_axis(shape)
        layouts[shape[:axis] + shape[axis + 1 :]] = (*shape[:axis], 1, *shape[axis + 1 :])
    for given, layout in layouts.items():
        if hole.shape in (given, layout, (*given, 1)):
            return hole.reshape(layout)
    raise InputError(
        f"the mask has the shape {hole.shape}, but the data needs {' or '.join(map(str, layouts))}"
    )
