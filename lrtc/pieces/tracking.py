"""A mask carried through a clip of any length, one run of frames at a time."""

import math
from pathlib import Path

import numpy as np

from lrtc.pieces.clips import marked_frames
from lrtc.pieces.lazy import Lazy, Values, cropped, whole
from lrtc.pieces.overlay import Overlay, constant
from picec.errors import InputError
from picec.utils.progress import track

RUN_ENTRIES = 2**27
LEAST_RUN = 8


def tracked(clip: Values, drawn: Values, scratch: Path | None = None) -> Lazy:
    """Both are height x width x channels x frames. The result has one channel."""
    from lrtc.motion.tracking import track_mask

    *size, _, count = clip.shape
    if not len(keys := marked_frames(drawn)):
        raise InputError("the mask is empty, so there is nothing to track")
    result = Overlay(constant(cropped(drawn, whole((*size, 1, count))), False), scratch)
    step = max(LEAST_RUN, RUN_ENTRIES // math.prod(clip.shape[:3]))
    first = int(keys[0]) // step * step
    # Forwards from the first drawn frame, then backwards. Runs overlap by one frame.
    forwards = [(max(first, at - 1), at + step) for at in range(first, count, step)]
    backwards = [(at - step, at + 1) for at in range(first, 0, -step)]
    for start, stop in track(forwards + backwards, "tracking"):
        run = slice(start, min(stop, count))
        box = (*whole(size), slice(0, 1), run)
        marked = result.values[box] | drawn[(*whole(drawn.shape[:3]), run)].any(2, keepdims=True)
        if (marked.any(axis=(0, 1, 2)) & ~marked.all(axis=(0, 1, 2))).any():
            frames = np.moveaxis(clip[(*whole(clip.shape[:3]), run)], 3, 0)
            marked = track_mask(frames, np.moveaxis(marked[:, :, 0], 2, 0))
            marked = np.moveaxis(marked, 0, 2)[:, :, None]
        result.put(box, True, marked)
    return result.values
