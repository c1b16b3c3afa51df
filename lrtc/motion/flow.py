"""The motion between two frames: the camera's as an affine map, and the rest as dense flow."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from lrtc.motion.alignment import affine_step, flow_step, moved, snapped
from lrtc.motion.planes import blurred, grid, grown, sample, spread, whole

SHORTEST_SIDE = 16
LEAST_CORNERS = 8
CUT = 0.5
"""Frames whose detail correlates less than this, once aligned, are of different shots."""
RIM = 2
"""The pixels beside a hole whose flow is not trusted."""
INERTIA = 0.85
"""The share of its own motion that a hidden thing keeps from one frame to the next."""


class View(NamedTuple):
    """A frame in grey, in [0, 1] and smoothly filled, at the size at which motion is estimated."""

    grey: np.ndarray
    hole: np.ndarray
    """Bytes: 0 where the pixel is known, and 255 where it is not."""

    def sees(self, places: np.ndarray) -> np.ndarray:
        return sample(self.hole, places, 255) < 40


@dataclass(frozen=True)
class Motion:
    """From one view to another."""

    camera: np.ndarray
    """3 x 3."""
    local: np.ndarray
    """The shifts that come before the camera's."""
    likeness: float

    def __call__(self, places: np.ndarray) -> np.ndarray:
        return moved(places + sample(self.local, places), self.camera)


def motions(first: View, second: View) -> tuple[Motion, Motion]:
    """Forward and backward."""
    camera = camera_motion(first, second)
    return _with_local(first, second, camera), _with_local(second, first, np.linalg.inv(camera))


def continued(motion: Motion, onward: Motion, first: View, second: View) -> Motion:
    """`motion`, with its flow inside the holes taken from the `onward` one, which starts at the
    second view. Things keep their speed as they pass behind a hole, and its rim cannot tell that.
    """
    here, undone = grid(whole(first.grey)), np.linalg.inv(motion.camera)
    places = motion(here)
    blind = grown((first.hole > 0) | (sample(second.hole, places) > 0), RIM)
    known = (~blind).astype(np.float32)
    for _ in range(2):
        kept = INERTIA * (moved(here + onward(places) - places, undone) - here)
        local = kept + spread(motion.local - kept, known)
        places = moved(here + local, motion.camera)
    return replace(motion, local=local)


def camera_motion(first: View, second: View) -> np.ndarray:
    """The affine map that most corners follow, refined on all pixels."""
    matrix, places = _follow_corners(first, second), grid(whole(first.grey))
    for _ in range(2):
        matrix = matrix @ affine_step(first.grey, *_warp(first, second, moved(places, matrix)))
    return snapped(matrix, places, 0.05)


def _follow_corners(first: View, second: View) -> np.ndarray:
    one, other = _bytes(first.grey), _bytes(second.grey)
    clear = ~grown((first.hole > 0) | (second.hole > 0), 4)
    spacing = max(one.shape) / 40
    starts = cv2.goodFeaturesToTrack(one, 300, 0.005, spacing, mask=clear.view(np.uint8))
    if starts is None or len(starts) < LEAST_CORNERS:
        return np.eye(3)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        one, other, starts, starts.copy(), winSize=(13, 13), maxLevel=4
    )
    if found.sum() < LEAST_CORNERS:
        return np.eye(3)
    matrix, agree = cv2.estimateAffine2D(
        starts[found > 0], ends[found > 0], ransacReprojThreshold=0.7
    )
    if matrix is None or agree.sum() < LEAST_CORNERS or abs(matrix[:, :2] - np.eye(2)).max() > 0.3:
        return np.eye(3)
    return np.vstack([matrix, [0, 0, 1]])


def _warp(first: View, second: View, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The second view at `places`, and where both are known."""
    return sample(second.grey, places), (first.hole == 0) & second.sees(places)


def _with_local(first: View, second: View, camera: np.ndarray) -> Motion:
    places = grid(whole(first.grey))
    warped, valid = _warp(first, second, moved(places, camera))
    # DIS takes no mask, so both get the same blank, which it has no reason to follow.
    known = valid.astype(np.float32)
    one, other = cv2.split(spread(cv2.merge([first.grey, warped]), known))
    flow = dense_flow(one, other)
    warped, matched = _warp(first, second, moved(places + flow, camera))
    trusted = ~grown(~(valid & matched), RIM)
    flow = spread(flow, trusted.astype(np.float32))
    warped, valid = _warp(first, second, moved(places + flow, camera))
    flow += flow_step(first.grey, warped, valid)
    return Motion(camera, flow, _likeness(first.grey, warped, valid))


def dense_flow(first: np.ndarray, second: np.ndarray, fine: bool = False) -> np.ndarray:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    dis.setFinestScale(0 if fine else 1)
    dis.setGradientDescentIterations(12)
    # DIS fails on frames that are too low for their width.
    height, width = first.shape
    side = max(32, max(height, width) // 6)
    padding = (0, max(side - height, 0)), (0, max(side - width, 0))
    one, other = (np.pad(_bytes(plane), padding, "edge") for plane in (first, second))
    return np.ascontiguousarray(dis.calc(one, other, None)[:height, :width])  # type: ignore[call-overload]


def _likeness(first: np.ndarray, warped: np.ndarray, valid: np.ndarray) -> float:
    """The correlation of their detail. Featureless frames are alike."""
    one, other = ((plane - blurred(plane, 3))[valid] for plane in (first, warped))
    floor = 1e-5 * (len(one) + 1)
    return float((one @ other + floor) / np.sqrt((one @ one + floor) * (other @ other + floor)))


def _bytes(plane: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(plane, alpha=255)
