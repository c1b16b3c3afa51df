"""What a user would script in a few lines: the simple methods that the others must beat.

Each fills `frames` (frames, channels, height, width), about [0, 1], in place where `gaps`.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from lrtc.problem.missing import as_frames

TRACKING_WINDOW = 15


def spline(frames: np.ndarray, gaps: np.ndarray) -> None:
    """A cubic spline along the bands, which holds its value past the outermost observed ones."""
    tubes, bands = frames.reshape(len(frames), -1), np.arange(len(frames))
    for lost, pixels in _by_pattern(gaps.reshape(tubes.shape)):
        known, values = bands[~lost], tubes[np.ix_(~lost, pixels)]
        at = bands[lost].clip(known[0], known[-1])
        tubes[np.ix_(lost, pixels)] = CubicSpline(known, values)(at) if len(known) > 1 else values
    _inpaint(frames, gaps & gaps.all(axis=0))


def regression(frames: np.ndarray, gaps: np.ndarray) -> None:
    """Least squares from a pixel's observed bands to its missing ones.

    It is fitted on the intact pixels or, where those are few, on the spline's result.
    """
    spline(frames, gaps)
    tubes = frames.reshape(-1, frames[0, 0].size)
    missing = gaps.reshape(tubes.shape)
    intact = ~missing.any(axis=0)
    examples = tubes[:, intact] if intact.sum() > 4 * len(tubes) else tubes
    mean = examples.mean(axis=1, keepdims=True)
    covariance = np.cov(examples) + 1e-8 * np.eye(len(tubes))
    for lost, pixels in _by_pattern(missing):
        seen = covariance[~lost]
        slopes = np.linalg.solve(seen[:, ~lost], seen[:, lost]).T
        centred = tubes[np.ix_(~lost, pixels)] - mean[~lost]
        tubes[np.ix_(lost, pixels)] = mean[lost] + slopes @ centred


def align_copy(frames: np.ndarray, gaps: np.ndarray) -> None:
    """Align whole frames, and copy each pixel from the nearest frame that saw it."""
    poses, left = _poses(frames, gaps), gaps.copy()
    sources = np.where(gaps, np.nan, frames)  # so that a resampled gap is one too
    for target in range(len(frames)):
        for source in sorted(range(len(frames)), key=lambda other: abs(other - target))[1:]:
            if not left[target].any():
                break
            motion = (np.linalg.inv(poses[target]) @ poses[source])[:2]
            for plane, lost, seen in zip(
                frames[target], left[target], sources[source], strict=True
            ):
                if not np.allclose(motion, np.eye(2, 3), atol=1e-3):
                    seen = cv2.warpAffine(seen, motion, seen.shape[::-1], borderValue=np.nan)
                np.copyto(plane, seen, where=lost & np.isfinite(seen))
                lost &= np.isnan(seen)
    _inpaint(frames, left)


PEERS = {peer.__name__: peer for peer in (align_copy, spline, regression)}


def run_peer(name: str, data: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """For arrays in the public layout."""
    result = np.where(missing, data[~missing].mean(), data)
    frames = np.ascontiguousarray(as_frames(result))
    PEERS[name](frames, as_frames(missing))
    as_frames(result)[:] = frames
    return result


def _by_pattern(missing: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Of (bands, pixels): each set of lost bands that leaves some, with the pixels that have it."""
    damaged = np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0))
    if len(damaged):
        keys = np.packbits(missing[:, damaged], axis=0)
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
        for pixels in np.split(damaged[order], starts):
            yield missing[:, pixels[0]], pixels


def _inpaint(frames: np.ndarray, gaps: np.ndarray) -> None:
    """Telea's method, for what no other band can tell."""
    for index in np.ndindex(frames.shape[:2]):
        if (hole := gaps[index]).any() and not hole.all():
            plane = (255 * frames[index]).astype(np.float32)
            filled = cv2.inpaint(plane, hole.astype(np.uint8), 3, cv2.INPAINT_TELEA)
            frames[index][hole] = filled[hole] / 255


def _poses(frames: np.ndarray, gaps: np.ndarray) -> list[np.ndarray]:
    """The 3 x 3 similarity from each frame to the first. One without corners has not moved."""
    grey = (255 * frames.mean(axis=1).clip(0, 1)).astype(np.uint8)
    window = np.ones((TRACKING_WINDOW, TRACKING_WINDOW), np.uint8)
    clear = [cv2.erode((~gap.any(axis=0)).astype(np.uint8), window) for gap in gaps]
    poses, last = [np.eye(3)], 0
    for index in range(1, len(frames)):
        motion = _motion(grey[index], grey[last], np.minimum(clear[index], clear[last]))
        poses.append(poses[last] @ motion)
        last = index if clear[index].any() else last
    return poses


def _motion(start: np.ndarray, end: np.ndarray, clear: np.ndarray) -> np.ndarray:
    corners = cv2.goodFeaturesToTrack(start, 400, 0.01, 5, mask=clear)
    if corners is None or len(corners) < 3:
        return np.eye(3)
    window = (TRACKING_WINDOW, TRACKING_WINDOW)
    moved, _, _ = cv2.calcOpticalFlowPyrLK(start, end, corners, corners.copy(), winSize=window)
    fit, _ = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=0.5)
    return np.eye(3) if fit is None else np.vstack([fit, (0, 0, 1)])
