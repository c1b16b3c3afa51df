"""Telling a mask of class codes from a black and white one with soft or noisy edges."""

import cv2
import numpy as np

FEW_LEVELS = 16
LEAST_CONTRAST = 32
"""Nobody paints with less, and most sets of classes count up from 0."""
SAMPLE = 2**23
"""About so many entries of a stack are enough to judge its edges."""


def class_codes(values: np.ndarray, low: float, high: float) -> np.ndarray | None:
    """The codes in a mask that runs from `low` to `high`, or None if its upper half is the hole."""
    between = (values > low) & (values < high)
    inner, span = np.unique(values[between]).astype(float), high - low
    levels = np.r_[low, inner, high]
    if not inner.size or (levels != np.rint(levels)).any():
        return None
    if span < LEAST_CONTRAST:
        return levels
    plane, between = _as_plane(values, between)
    least, most = extremes(plane, 3)
    if np.count_nonzero(between & (least == low) & (most == high)) > 0.95 * between.sum():
        return None  # a rim of one pixel
    # Wider rims and noise come near both ends. A no-data code stands far from all the others.
    if max(high - inner[-1], inner[0] - low) > 0.8 * span:
        return levels
    even, grey = least == most, (plane > low + span / 8) & (plane < high - span / 8)
    # A rim's greys lead up to something brighter.
    standing = between & even | grey & (plane == most)
    if len(levels) <= FEW_LEVELS and standing.sum() > between.sum() / 2:
        return levels
    near_least, near_most = extremes(plane, 7)
    rim = grey & (near_most - near_least > span / 8)
    if np.count_nonzero(rim & even) > rim.sum() / 8:  # patches with hard edges
        return levels if len(levels) <= FEW_LEVELS else np.unique(plane[even])
    return None


def extremes(plane: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value in the square round each pixel."""
    square = np.ones((side, side), np.uint8)
    return cv2.erode(plane, square), cv2.dilate(plane, square)


def _as_plane(values: np.ndarray, between: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of both, some slices along the two longest axes, one below the other."""
    order = np.argsort(values.shape, kind="stable").tolist()
    values, between = (np.atleast_2d(x.transpose(order))[None] for x in (values, between))
    slices = np.argwhere(between.any(axis=(-2, -1)))
    step = -(-len(slices) * values.shape[-2] * values.shape[-1] // SAMPLE)
    taken, flat = tuple(slices[::step].T), (-1, values.shape[-1])
    values, between = values[taken].reshape(flat), between[taken].reshape(flat)
    # Only the rows and columns near a value in between matter.
    near = np.ix_(*(np.convolve(between.any(axis), np.ones(7))[3:-3] > 0 for axis in (1, 0)))
    return values[near].astype(np.float32), between[near]
