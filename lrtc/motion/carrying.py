"""What no frame saw is inpainted in key frames and carried to the others, so that it is steady."""

from collections.abc import Callable

import numpy as np

from lrtc.motion.clip import Clip
from lrtc.motion.planes import around, grown, spread_picture
from lrtc.motion.target import targets

Inpaint = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes a picture (channels, height, width) and its hole (height, width), and gives a picture."""

TOLERATED = 0.04
"""A key frame stands for those frames whose rim it matches this well, as a share of the span."""
PATIENCE = 4
"""How many frames a key is carried past the last that needed it."""


def invent(clip: Clip, unseen: np.ndarray, inpaint: Inpaint) -> None:
    """Fill the `unseen` pixels of the clip's frames. Where several keys reach, they are blended."""
    # What other frames supplied now serves as the rim.
    clip.holes, pending = unseen, unseen.copy()
    counts = np.array([np.count_nonzero(mask) for mask in pending])
    weights = {int(index): np.zeros(counts[index], np.float32) for index in counts.nonzero()[0]}
    while counts.any():
        largest = np.flatnonzero(counts >= 0.95 * counts.max())
        key = int(largest[len(largest) // 2])
        _inpaint(clip.frames[key], pending[key], inpaint)
        weights[key][pending[key][unseen[key]]] = _weight(np.array(-np.inf))
        pending[key], counts[key], clip.hidden[key] = False, 0, 0
        for direction in (-1, 1):
            index, camera, idle = key, np.eye(3), 0
            while idle < PATIENCE and clip.joined(index, index + direction):
                index += direction
                camera = camera @ clip.motion(index, index - direction).camera
                if index in weights:
                    pending[index] &= ~_carry(
                        clip, key, index, camera, unseen[index], weights[index]
                    )
                left = np.count_nonzero(pending[index])
                idle, counts[index] = 0 if left < counts[index] else idle + 1, left


def _inpaint(frame: np.ndarray, hole: np.ndarray, inpaint: Inpaint) -> None:
    if grown(~hole, 2).all():
        rows, columns = around(hole, 4)
        part = frame[:, rows, columns]
        part[:] = spread_picture(part, (~hole[rows, columns]).astype(np.float32))
    else:
        np.copyto(frame, inpaint(frame, hole), where=hole)


def _carry(
    clip: Clip, key: int, index: int, camera: np.ndarray, unseen: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Blend the key into one frame, and say where it fits."""
    fits, total = np.zeros_like(unseen), np.zeros(unseen.shape, np.float32)
    total[unseen] = weights
    for target in targets(clip, index, unseen):
        source = target.source(key, target.rigid_places(target.align_rigidly(key, camera)))
        weight = _weight(source.error) * source.seen
        total[target.window][target.wanted] += weight
        share = weight / (target.inside(total[target.window]) + 1e-30)
        values = target.inside(target.picture)
        target.picture[:, target.wanted] = values + share * (source.values - values)
        fits[target.window][target.wanted] = source.seen & (
            source.error.mean() < 2 * np.log(TOLERATED)
        )
    weights[:] = total[unseen]
    return fits


def _weight(error: np.ndarray) -> np.ndarray:
    return 1 / (np.exp(error) + (TOLERATED / 2) ** 2) ** 2
