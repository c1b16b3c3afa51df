"""One hole in one frame, and how another frame is aligned on its rim and sampled inside it."""

from typing import NamedTuple

import cv2
import numpy as np

from lrtc.motion.alignment import affine_step, flow_step, moved, snapped
from lrtc.motion.clip import Clip
from lrtc.motion.planes import (
    Window,
    around,
    blurred,
    gradients,
    grid,
    grown,
    pieces,
    resample,
    sample,
    spread_picture,
)

RIM = 2
"""The pixels around a hole on which a source's brightness is corrected and its error measured."""
CONTEXT = 16
"""The pixels of a view, around a hole, on which sources are aligned."""
ERROR_FLOOR = 1e-7
UNCHECKED = 1e-2
"""The squared error taken for a source that shows nothing of the rim."""


class Source(NamedTuple):
    """What one frame says of the wanted pixels, which run along the last axis."""

    values: np.ndarray
    seen: np.ndarray
    error: np.ndarray
    """The logarithm of the squared error on the rim nearby, in units of the clip's span."""
    risk: np.ndarray
    """Grows with the way to the rim, and with the contrast that a wrong shift would move."""


class Target:
    """The `wanted` pixels of a `window`. Alignment is in the pixels of the views."""

    def __init__(self, clip: Clip, index: int, window: Window, wanted: np.ndarray) -> None:
        self.clip, self.index, self.window, self.wanted = clip, index, window, wanted
        self.picture = clip.frames[index][:, window[0], window[1]]
        self.known = ~clip.holes[index][window]
        self.places, self._pixels = grid(window), np.flatnonzero(wanted)
        view, reduction = clip.views[index], clip.reduction
        rows, columns = (
            slice(
                max(side.start // reduction - CONTEXT, 0),
                min(side.stop // reduction + CONTEXT, size),
            )
            for side, size in zip(window, view.grey.shape, strict=True)
        )
        self.context = grid((rows, columns))
        self._grey, self._clear = view.grey[rows, columns], view.hole[rows, columns] == 0
        self._from_context = np.array([[1.0, 0, columns.start], [0, 1, rows.start], [0, 0, 1]])
        self._to_context = np.linalg.inv(self._from_context)
        self._in_context = moved(self.places, self._to_context @ clip.to_view)
        in_window = moved(self.context, clip.to_frame) - self.places[0, 0]
        thick = grown(wanted, reduction // 2).astype(np.float32)
        self.sought = np.flatnonzero(sample(thick, in_window, 0) > 0.01)
        """The wanted pixels in the flattened context."""

    def inside(self, picture: np.ndarray) -> np.ndarray:
        """The wanted pixels of a plane or picture of the window's size."""
        return picture.reshape(*picture.shape[:-2], -1).take(self._pixels, axis=-1)

    def align_rigidly(self, index: int, camera: np.ndarray) -> np.ndarray:
        step = affine_step(*self._pair(index, moved(self.context, camera)))
        return camera @ self._from_context @ step @ self._to_context

    def align_freely(self, index: int, places: np.ndarray) -> np.ndarray:
        return places + flow_step(*self._pair(index, places))

    def _pair(self, index: int, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        view = self.clip.views[index]
        return self._grey, sample(view.grey, places), self._clear & view.sees(places)

    def rigid_places(self, camera: np.ndarray) -> np.ndarray:
        """Of the window in a full frame, from a matrix between views."""
        matrix = self.clip.to_frame @ camera @ self.clip.to_view
        return moved(self.places, snapped(matrix, self.places, 0.03 * self.clip.reduction))

    def free_places(self, places: np.ndarray) -> np.ndarray:
        """The same from the places of the context in a view."""
        shifts = sample(places - self.context, self._in_context)
        return moved(self._in_context + shifts, self.clip.to_frame @ self._from_context)

    def source(self, index: int, places: np.ndarray) -> Source:
        warped = resample(self.clip.frames[index], places)
        seen = sample(self.clip.hidden[index], places, 255) < 40
        unchecked = ~(seen & self.known)
        rim = grown(unchecked, RIM) & ~unchecked
        difference = self.picture - warped
        error = np.log(np.square(difference).mean(axis=0) / self.clip.span**2 + ERROR_FLOOR)
        filled = self.inside(spread_picture(np.vstack([difference, error[None]]), rim.astype("f4")))
        error = filled[-1] if rim.any() else filled[-1] + np.float32(np.log(UNCHECKED))
        dx, dy = gradients(warped.mean(axis=0) / self.clip.span)
        detail = self.inside(blurred(dx * dx + dy * dy, 2))
        depth = self.inside(cv2.distanceTransform(unchecked.view(np.uint8), cv2.DIST_L2, 3))
        risk = 0.22 * np.log(detail + 1e-5) + 0.6 * np.log1p(depth.clip(max=1000))
        return Source(self.inside(warped) + filled[:-1], self.inside(seen), error, risk)


def targets(clip: Clip, index: int, wanted: np.ndarray) -> list[Target]:
    """One for each piece of the mask `wanted`."""
    return [
        Target(clip, index, (window := around(piece, RIM + 2)), piece[window])
        for piece in pieces(wanted, RIM)
    ]
