"""All the ways to say that an entry is missing, as one boolean array. No torch is imported."""

from typing import Any

import numpy as np

from lrtc.problem.axes import BandAxis, inverse, public_order
from picec.errors import InputError
from picec.io.mask_reading import as_hole, dilated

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


def missing_entries(array: np.ndarray, mask: Any = None, band_axis: BandAxis = None) -> np.ndarray:
    """Of `array`'s shape: what `mask` marks, NaN, and what `numpy.ma` hides."""
    missing = np.ma.getmaskarray(array) | np.isnan(np.ma.getdata(array))
    if mask is not None:
        missing |= marked_entries(mask, array.shape, band_axis)
    return missing


def marked_entries(mask: Any, shape: tuple[int, ...], band_axis: BandAxis = None) -> np.ndarray:
    """What `mask` marks, as a read-only view of `shape`."""
    hole = as_hole(mask)
    return np.broadcast_to(hole.reshape(mask_layout(hole.shape, shape, band_axis)), shape)


def mask_layout(
    mask_shape: tuple[int, ...], shape: tuple[int, ...], band_axis: BandAxis = None
) -> tuple[int, ...]:
    """The shape in which a mask broadcasts: it marks entries, or pixels of all frames or each."""
    order = public_order(shape, band_axis)
    shared = [(), order[2:]]
    if len(shape) == 4:
        shared += [(channel_axis(shape),)] if band_axis is None else [order[3:], order[2:3]]
    needed: dict[str, None] = {}
    for axes in shared:
        given = tuple(side for axis, side in enumerate(shape) if axis not in axes)
        layout = tuple(1 if axis in axes else side for axis, side in enumerate(shape))
        if mask_shape in (given, layout, (*given, 1)):
            return layout
        needed[str(given)] = None
    raise InputError(
        f"the mask has the shape {mask_shape}, but the data needs {' or '.join(needed)}"
    )


def widened(missing: np.ndarray, pixels: int, band_axis: BandAxis = None) -> np.ndarray:
    """With all that lies within `pixels` of a missing entry in the same frame and band."""
    if pixels < 0:
        raise InputError(f"dilate must be at least 0, not {pixels}")
    if not pixels:
        return missing
    order = public_order(missing.shape, band_axis)
    wider = missing.transpose(order).copy(order="K")
    for frame in as_frames(wider):
        for plane in frame:
            plane[:] = dilated(np.ascontiguousarray(plane), pixels)
    return wider.transpose(inverse(order))


def entries_equal_to(array: np.ndarray, value: float) -> np.ndarray:
    """Compared in the array's own type, since a header's -3.4028235e38 is not exact in float64."""
    with np.errstate(over="ignore"):
        return array == (array.dtype.type(value) if array.dtype.kind == "f" else value)
