"""Whole lost frames, interpolated along the motion between the frames on either side.

`times` are those of the clip's frames, and `time` that of the lost one. Each result comes with a
guess of its squared error, (height, width).
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from lrtc.motion.clip import Clip
from lrtc.motion.planes import blurred, grid, resample, resized, sample, whole

INVERSION_STEPS = 3
STILL = 2.0
"""The weight of standing still, beside each of the two flows, where all match alike."""
MATCH_FLOOR = 1e-5
COASTING = 0.7
"""The share of its speed that the motion keeps from one frame to the next, past the ends."""


def interpolate(clip: Clip, times: Sequence[int], time: int) -> tuple[np.ndarray, np.ndarray]:
    after = int(np.searchsorted(times, time))
    if after == 0:
        return _extrapolate(clip, times, time, 0, 1)
    if after == len(clip):
        return _extrapolate(clip, times, time, after - 1, after - 2)
    before = after - 1
    share = (time - times[before]) / (times[after] - times[before])
    shifts: list[np.ndarray | None] = [None]
    if clip.joined(before, after):
        shifts += [_shift(clip, before, after, share), -_shift(clip, after, before, 1 - share)]
    total, weights, errors = np.zeros_like(clip.frames[0]), *np.zeros((2, *clip.shape), np.float32)
    for shift in shifts:
        values, error = _along(clip, times, time, before, shift)
        weight = (STILL if shift is None else 1) / (error + MATCH_FLOOR * clip.span**2)
        total += weight * values
        weights += weight
        errors += weight * error
    return total / weights, errors / weights / 2


def _shift(clip: Clip, start: int, end: int, share: float) -> np.ndarray:
    """From `start` to `end`, of what passes each pixel of a view after a `share` of the way."""
    here = grid(whole(clip.views[0].grey))
    shift = np.zeros_like(here)
    for _ in range(INVERSION_STEPS):
        origin = here - share * shift
        shift = clip.motion(start, end)(origin) - origin
    return shift


def _warp(clip: Clip, index: int, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A frame, looked up `shift` pixels of a view away, and how far that is inside it, 0 to 1."""
    inside = np.ones(clip.shape, np.float32)
    if not shift.any():
        return clip.frames[index], inside
    places = grid(whole(inside)) + cv2.transform(resized(shift, clip.shape), clip.to_frame[:2, :2])
    return resample(clip.frames[index], places), sample(inside, places, 0)


def _along(
    clip: Clip, times: Sequence[int], time: int, before: int, shift: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The values along one guess of the paths, and the squared mismatch of their two ends."""
    after, here = before + 1, grid(whole(clip.views[0].grey))
    share = (time - times[before]) / (times[after] - times[before])
    moving = shift is not None
    shift = np.zeros_like(here) if shift is None else shift
    path = {before: -share * shift, after: (1 - share) * shift}
    if curved := clip.joined(before, before - 1) and clip.joined(after, after + 1):
        knots = times[before - 1 : after + 2]
        cubic = [math.prod((time - u) / (t - u) for u in knots if u != t) for t in knots]
        for inner, outer in ((before, before - 1), (after, after + 1)):
            path[outer] = clip.motion(inner, outer)(here + path[inner]) - here if moving else shift
        # Things speed up and cameras shake, so the path is a cubic too, moved to meet the pixel.
        miss = blurred(_mix(cubic, [path[index] for index in sorted(path)]), 4)
        path = {index: offset - miss for index, offset in path.items()}
    (first, in_first), (second, in_second) = (_warp(clip, k, path[k]) for k in (before, after))
    change, later = second - first, share * (in_second + 1e-3)
    values = first + later / (later + (1 - share) * (in_first + 1e-3)) * change
    if curved:
        (early, in_early), (late, in_late) = (
            _warp(clip, k, path[k]) for k in (before - 1, after + 1)
        )
        four = early, first, second, late
        bulge = _mix(cubic, four)
        values += (bulge - first - share * change) * (_smoothness(four, knots) * in_early * in_late)
    return values, blurred(
        np.square(change).mean(axis=0) * in_first * in_second, 3 * clip.reduction
    )


def _mix(shares: Sequence[float], arrays: Sequence[np.ndarray]) -> np.ndarray:
    return np.tensordot(np.array(shares, np.float32), np.stack(arrays), 1)


def _smoothness(pictures: Sequence[np.ndarray], times: Sequence[int]) -> np.ndarray:
    """How much of a cubic's bulge to take: all where the slopes along time agree, none in noise."""
    greys = np.stack([picture.mean(axis=0) for picture in pictures])
    early, middle, late = np.diff(greys, axis=0) / np.diff(times).astype(np.float32)[:, None, None]
    shared = cv2.blur(middle * (early + late), (31, 31))
    power = cv2.blur(middle * middle + (early * early + late * late) / 2, (31, 31))
    return (2 * shared / (power + 1e-9)).clip(-0.5, 1.2)


def _extrapolate(
    clip: Clip, times: Sequence[int], time: int, end: int, inner: int
) -> tuple[np.ndarray, np.ndarray]:
    if not clip.joined(end, inner):
        return clip.frames[end], np.full(clip.shape, clip.frames[end].var())
    distance, step = abs(time - times[end]), abs(times[end] - times[inner])
    share = -sum(COASTING**power for power in range(1, distance + 1)) / step
    values, _ = _warp(clip, end, -share * _shift(clip, end, inner, share))
    change = np.square(clip.frames[end] - clip.frames[inner]).mean(axis=0)
    return values, blurred(change, 3 * clip.reduction) * (distance / step / 2)
