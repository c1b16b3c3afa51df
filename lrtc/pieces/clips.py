"""Any tensor seen as a clip: height x width x channels x frames."""

import numpy as np

from lrtc.pieces.lazy import Lazy, Values, blocks, broadcast, profile, reshaped, transposed
from lrtc.problem.axes import BandAxis, public_order
from lrtc.problem.missing import channel_axis


def clip_order(shape: tuple[int, ...], band_axis: BandAxis) -> tuple[int, ...]:
    order = public_order(shape, band_axis)
    if len(shape) == 4 and channel_axis(tuple(shape[axis] for axis in order)) == 3:
        return (*order[:2], order[3], order[2])
    return order


def as_clip(values: Values, band_axis: BandAxis = None) -> Lazy:
    values = transposed(values, clip_order(values.shape, band_axis))
    return reshaped(values, (*values.shape[:2], *(1, 1, *values.shape[2:])[-2:]))


def from_clip(clip: Values, like: Values, band_axis: BandAxis = None) -> Lazy:
    """The inverse of `as_clip`. Axes of length 1 are repeated to the shape of `like`."""
    if like.ndim < 4:
        clip = reshaped(clip, (*clip.shape[:2], clip.shape[3])[: like.ndim])
    return broadcast(transposed(clip, np.argsort(clip_order(like.shape, band_axis)).tolist()), like)


def marked_frames(mask: Values) -> np.ndarray:
    """The indices of the frames in which a clip's mask holds anything."""
    found = [box[3].start + profile(mask[box], 3) for box in blocks(mask)]
    return np.unique(np.concatenate(found))
