"""Canny edges from known pixels only (PIC-EC, section 4.2).

The result is that of `skimage.feature.canny(grey, sigma=2, mask=known)`, several times faster.
"""

import cv2
import numpy as np

SIGMA = 2.0
LOW_THRESHOLD = 0.1
HIGH_THRESHOLD = 0.2


def edge_map(grey: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Boolean edges (H, W) of a float32 picture in [0, 1]; none in or next to the `hole`."""
    known = (~hole).astype(np.float32)
    smooth = _blur(np.where(hole, np.float32(0), grey)) / (_blur(known) + np.finfo(np.float32).eps)
    dx = cv2.Sobel(smooth, cv2.CV_32F, 1, 0, borderType=cv2.BORDER_REFLECT)
    dy = cv2.Sobel(smooth, cv2.CV_32F, 0, 1, borderType=cv2.BORDER_REFLECT)
    strength = np.sqrt(dx * dx + dy * dy)

    inner = cv2.erode(known, np.ones((3, 3)), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    candidates = np.flatnonzero((inner > 0) & (strength >= LOW_THRESHOLD))
    ridge = _local_maxima(candidates, strength, dx, dy)

    weak = np.zeros(grey.shape, bool)
    weak.put(ridge, True)
    return pieces_holding(weak, ridge[strength.take(ridge) >= HIGH_THRESHOLD])


def pieces_holding(mask: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """The 8-connected pieces of a boolean `mask` that hold one of the flat indices `seeds`."""
    count, pieces = cv2.connectedComponents(mask.view(np.uint8))
    labels = np.asarray(pieces, np.int32)
    keep = np.zeros(count, bool)
    keep[labels.take(seeds)] = True
    return keep.take(labels)


def _blur(plane: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(plane, (0, 0), SIGMA, borderType=cv2.BORDER_CONSTANT)


def _local_maxima(
    at: np.ndarray, strength: np.ndarray, dx: np.ndarray, dy: np.ndarray
) -> np.ndarray:
    """Those flat indices `at` where `strength` peaks along the gradient, by interpolation."""
    gx, gy, here = dx.take(at), dy.take(at), strength.take(at)
    step_x = np.where(gx < 0, -1, 1)
    step_y = np.where(gy < 0, -1, 1) * strength.shape[1]
    gx, gy = np.abs(gx), np.abs(gy)
    straight, diagonal = np.where(gx > gy, step_x, step_y), step_x + step_y
    slope = np.minimum(gx, gy) / np.maximum(gx, gy)
    ahead, behind = (
        (1 - slope) * strength.take(at + side * straight)
        + slope * strength.take(at + side * diagonal)
        for side in (1, -1)
    )
    return at[(here >= ahead) & (here >= behind)]
