"""What was painted on a clear layer, on black or on white, in any colours and opacities."""

import cv2
import numpy as np

from picec.io.class_codes import FEW_LEVELS, class_codes, extremes


def painted(strength: np.ndarray, noise: float) -> np.ndarray:
    """Each stroke out to half of its own `strength`, in bytes, where the background is 0.

    In a picture with many levels, what stays below the share `noise` of the strongest is ignored.
    """
    levels = np.flatnonzero(cv2.calcHist([strength], [0], None, [256], [0, 256]))
    if len(levels) <= FEW_LEVELS and (
        len(levels) <= 2 or class_codes(strength, 0, int(levels[-1])) is not None
    ):
        return strength > 0
    touched = strength > int(noise * levels[-1])
    count, labels = cv2.connectedComponents(touched.view(np.uint8))
    strokes, body = np.asarray(labels, np.int32), np.zeros(count, np.uint8)
    np.maximum.at(body, strokes[touched], strength[touched])
    # Where strokes cross, the faintest counts. It is even and has an edge, unlike a soft rim.
    (least, most), (near, _) = extremes(strength, 3), extremes(strength, 7)
    even = touched & (most - least <= strength // 8) & (near < strength // 4)
    np.minimum.at(body, strokes[even], strength[even])
    return touched & (strength > (body // 2)[strokes])


def background(colors: np.ndarray) -> int | None:
    """0 if the commonest colour of an RGB picture in bytes is black, 255 if it is white."""
    counts = cv2.calcHist([colors], [0, 1, 2], None, [8] * 3, [0, 256] * 3)
    return {0: 0, counts.size - 1: 255}.get(int(counts.argmax()))
