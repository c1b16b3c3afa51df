"""Frames with holes, and the motion between them, which is estimated when it is first needed."""

import math
from collections.abc import Sequence
from threading import Lock

import numpy as np

from lrtc.motion.flow import CUT, Motion, View, continued, motions
from lrtc.motion.planes import around, blurred, resized, scaling, spread_picture

VIEW_PIXELS = 250_000
"""Larger frames are reduced to about this for the motion between neighbours."""


class Clip:
    """`frames` are float32 (count, channels, height, width), and `holes` (count, height, width).

    It takes `frames` over, and replaces what lies in the holes by a smooth fill.
    """

    def __init__(self, frames: np.ndarray, holes: np.ndarray) -> None:
        self.frames, self.holes, self.shape = frames, holes, holes.shape[1:]
        for frame, hole in zip(frames, holes, strict=True):
            if hole.any():
                rows, columns = around(hole, 8)
                part, gap = frame[:, rows, columns], hole[rows, columns]
                part[:, gap] = 0
                part[:] = spread_picture(part, (~gap).astype(np.float32))
        # A few extreme values must not take the contrast from the rest.
        stride = max(round((holes.size / 1e5) ** 0.5), 1)
        low, high = np.percentile(frames[..., ::stride, ::stride], (0.1, 99.9))
        self.low, self.span = float(low), float(high - low) or 1.0
        self.reduction = math.ceil((holes[0].size / VIEW_PIXELS) ** 0.5)
        shape = tuple(math.ceil(side / self.reduction) for side in self.shape)
        self.to_view, self.to_frame = scaling(self.shape, shape), scaling(shape, self.shape)
        self.hidden = holes.view(np.uint8) * np.uint8(255)
        self.views = [
            View(self.grey(frame, shape), (resized(hole, shape) > 0) * np.uint8(255))
            for frame, hole in zip(frames, self.hidden, strict=True)
        ]
        self._motions: dict[int, list[Motion]] = {}
        self._locks = [Lock() for _ in frames]

    def __len__(self) -> int:
        return len(self.frames)

    def grey(self, picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """In [0, 1], and a little blurred, so that its gradients hold for a pixel's distance."""
        grey = (resized(picture.mean(axis=0), shape) - self.low) / self.span
        return blurred(grey.clip(0, 1), 0.6)

    def motion(self, start: int, end: int) -> Motion:
        """Between neighbours."""
        first = min(start, end)
        with self._locks[first]:
            if first not in self._motions:
                self._motions[first] = [*motions(self.views[first], self.views[first + 1])]
        return self._motions[first][end < start]

    def continue_flow(self, pairs: Sequence[int], direction: int) -> None:
        """Complete the flow in one `direction` between each of `pairs` and the frame after it."""
        for first in sorted(pairs, reverse=direction > 0):
            start, end = (first, first + 1)[::direction]
            if self.joined(start, end) and self.joined(end, end + direction):
                self._motions[first][direction < 0] = continued(
                    self.motion(start, end),
                    self.motion(end, end + direction),
                    self.views[start],
                    self.views[end],
                )

    def joined(self, start: int, end: int) -> bool:
        """Whether a neighbour exists, and belongs to the same shot."""
        if not 0 <= end < len(self):
            return False
        return max(self.motion(start, end).likeness, self.motion(end, start).likeness) > CUT
