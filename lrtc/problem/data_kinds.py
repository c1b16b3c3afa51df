"""What the observed values show about the data: a table, class labels, or where time runs."""

import numpy as np

from lrtc.problem.missing import MAX_CHANNELS, as_frames
from lrtc.problem.units import standard_units

NARROWEST_PICTURE = 16
FAR = 8
MOST_CLASSES = 256


def is_table(values: np.ndarray, missing: np.ndarray) -> bool:
    """In a picture, neighbours are more alike than distant entries along both axes.

    Each column is standardised first, so that the answer does not depend on its units.
    """
    if values.ndim != 2:
        return False
    if min(values.shape) < NARROWEST_PICTURE:
        return True
    top, left = (max(side // 2 - 256, 0) for side in values.shape)
    part = np.s_[top : top + 512, left : left + 512]
    matrix = np.where(missing[part] | np.isinf(values[part]), np.nan, values[part].astype(float))
    if np.isnan(matrix).all():
        return False
    with np.errstate(all="ignore"):
        offset, scale = standard_units(matrix.T)
        matrix = ((matrix - offset) / scale).clip(-4, 4)
    spreads = scale[scale > 1e-6 * np.abs(offset) + 1e-200]
    if len(spreads) and spreads.max() > 100 * np.median(spreads):
        return True
    for lines in (matrix, matrix.T):
        near, far = (_distance(lines, lags) for lags in ((1, 2), (FAR - 1, FAR)))
        if near > 0.92 * far:
            return True
    return False


def _distance(lines: np.ndarray, lags: tuple[int, ...]) -> float:
    steps = np.concatenate([np.abs(lines[lag:] - lines[:-lag]).ravel() for lag in lags])
    steps = steps[~np.isnan(steps)]
    return float(steps.mean()) if len(steps) else np.nan


def holds_labels(values: np.ndarray, missing: np.ndarray) -> bool:
    """Whole numbers in flat patches, whose borders are not the contours of a slope."""
    frames, holes = as_frames(values), as_frames(missing)
    if frames.shape[1] > 1 or (values.dtype == np.uint8 and len(frames) in (3, 4)):
        return False  # flat colours
    chosen = np.s_[:: len(frames) // 16 + 1, 0, :: frames.shape[2] // 512 + 1]
    lines, gaps = frames[chosen], holes[chosen]
    both = ~(gaps[..., 1:] | gaps[..., :-1])
    first, second = lines[..., 1:][both], lines[..., :-1][both]
    if len(first) < 64 or np.mean(first == second) < 0.6:
        return False
    classes, counts = np.unique(lines[~gaps], return_counts=True)
    if not 1 < len(classes) <= MOST_CLASSES or (classes != np.round(classes)).any():
        return False
    background = classes[counts.argmax()]
    inside = (first != background) | (second != background)
    jumps = np.abs(classes.searchsorted(first) - classes.searchsorted(second))[first != second]
    slope = len(classes) > 8 and (not len(jumps) or np.mean(jumps == 1) > 0.8)
    return not slope and inside.any() and bool(np.mean((first == second)[inside]) > 0.6)


def time_is_last(values: np.ndarray, missing: np.ndarray) -> bool:
    """Whether gaps are better bridged along the last of four axes, as in a scan over time.

    The methods take the third for time, unless it is short enough to be colours.
    """
    if values.ndim != 4 or min(values.shape[2:]) <= MAX_CHANNELS:
        return False
    part = np.s_[:: values.shape[0] // 24 + 1, :: values.shape[1] // 24 + 1]
    sample = np.where(missing[part] | np.isinf(values[part]), np.nan, values[part].astype(float))
    steps = [_distance(sample.swapaxes(0, axis), (1,)) for axis in (2, 3)]
    bridged = [np.count_nonzero(missing & ~missing.all(axis, keepdims=True)) for axis in (2, 3)]
    return bool(steps[1] < 0.7 * steps[0] and bridged[1] >= 0.9 * bridged[0])
