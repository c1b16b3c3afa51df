"""The whole job: holes from other frames, what none saw from an inpainter, then lost frames."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from lrtc.motion.carrying import Inpaint, invent
from lrtc.motion.clip import Clip
from lrtc.motion.flow import SHORTEST_SIDE
from lrtc.motion.gathering import Gathered, gather
from lrtc.motion.interpolation import interpolate
from lrtc.motion.planes import Window
from lrtc.motion.target import targets
from picec.utils.progress import track
from picec.utils.threads import thread_map

T = TypeVar("T")

FRAMES_AT_ONCE = 16


def restore(
    frames: np.ndarray, holes: np.ndarray, inpaint: Inpaint
) -> tuple[np.ndarray, np.ndarray]:
    """Fill float32 `frames` (count, channels, height, width) where `holes` (count, height, width)
    is set, and guess each pixel's RMS error. Some pixel must be known."""
    height, width = holes.shape[1:]
    if min(height, width) < SHORTEST_SIDE:
        rim = [(0, max(SHORTEST_SIDE - side, 0)) for side in (height, width)]
        frames, holes = (np.pad(x, [(0, 0)] * (x.ndim - 2) + rim, "edge") for x in (frames, holes))
        result, deviation = restore(frames, holes, inpaint)
        return result[..., :height, :width], deviation[:, :height, :width]
    lost = holes.all(axis=(1, 2))
    times = np.flatnonzero(~lost).tolist()
    clip = Clip(frames[times], holes[times])
    variance = _fill_holes(clip, inpaint)
    if not lost.any():
        return clip.frames, np.sqrt(variance, out=variance)
    result, deviation = np.empty_like(frames), np.empty(holes.shape, np.float32)
    result[times], deviation[times] = clip.frames, np.sqrt(variance, out=variance)
    for time, (frame, error) in _each_frame(
        lambda time: interpolate(clip, times, time), np.flatnonzero(lost).tolist(), "lost frames"
    ):
        result[time], deviation[time] = frame, np.sqrt(error)
    return result, deviation


def _each_frame(work: Callable[[int], T], indices: list[int], what: str) -> Iterator[tuple[int, T]]:
    for start in track(range(0, len(indices), FRAMES_AT_ONCE), what):
        batch = indices[start : start + FRAMES_AT_ONCE]
        yield from zip(batch, thread_map(work, batch), strict=True)


def _fill_holes(clip: Clip, inpaint: Inpaint) -> np.ndarray:
    """Gives the squared errors to expect."""

    def gather_all(index: int) -> list[tuple[Window, np.ndarray, Gathered]]:
        parts = targets(clip, index, clip.holes[index])
        return [(target.window, target.wanted, gather(target)) for target in parts]

    unseen, variance = np.zeros_like(clip.holes), np.zeros(clip.holes.shape, np.float32)
    damaged = np.flatnonzero(clip.holes.any(axis=(1, 2))).tolist()
    pairs = sorted({*damaged, *(index - 1 for index in damaged)} - {-1, len(clip) - 1})
    list(_each_frame(lambda first: clip.motion(first, first + 1), pairs, "estimating the motion"))
    thread_map(partial(clip.continue_flow, pairs), (-1, 1))
    # No frame changes until all have been read.
    for index, parts in list(_each_frame(gather_all, damaged, "following the motion")):
        for (rows, columns), wanted, found in parts:
            picture = clip.frames[index][:, rows, columns]
            contrast = picture.var(axis=(1, 2)).mean()
            picture[:, wanted] = found.values
            unseen[index, rows, columns][wanted] = ~found.seen
            variance[index, rows, columns][wanted] = np.where(found.seen, found.variance, contrast)
    invent(clip, unseen, inpaint)
    return variance
