"""Texture for a network's smooth fill, borrowed from the known patches that look like it.

The network says what belongs in each part of the hole. The photo itself has the fine detail, at
whatever resolution it was taken.
"""

import cv2
import numpy as np

from picec.guides.push_pull import smooth_picture
from picec.inference.patch_match import Matches, match
from picec.inference.pictures import Damaged
from picec.io.mask_reading import dilated

DETAIL = 3.0
"""The blur, in pixels, that parts what the network keeps from what is borrowed."""
BOLD_DETAIL = 6.0
"""The same for a fill that was enlarged, or that should differ clearly from the first."""
RAMP = (3.0, 10.0)
"""The depths in the hole between which the network's detail gives way."""
ROUGHNESS_WEIGHT = 3.0


def _looks(image: np.ndarray, detail: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """A smooth fill would pick smooth sources, so the roughness around the hole counts too."""
    roughness = cv2.transform(np.abs(detail), np.full((1, 3), ROUGHNESS_WEIGHT / 3))[..., None]
    roughness = cv2.blur(smooth_picture(roughness, dilated(hole, 1)), (5, 5))
    return np.dstack([cv2.GaussianBlur(image, (0, 0), 1.0) - 0.5, roughness])


def borrowed(detail: np.ndarray, matches: Matches, where: np.ndarray) -> np.ndarray:
    """For each pixel of the boolean `where`, the `detail` (H, W, C) at its four sources, mixed."""
    height, width, channels = detail.shape
    places = np.nonzero(where)
    rows, columns = (place.astype(np.int32) for place in places)
    rise = np.arange(matches.stride, dtype=np.float32) / matches.stride
    rise = rise**2 / (rise**2 + (1 - rise) ** 2)
    (row, down), (column, right) = divmod(rows, matches.stride), divmod(columns, matches.stride)
    total, flat = np.zeros((len(rows), channels), np.float32), detail.reshape(-1, channels)
    last_row, last_column = np.subtract(matches.offsets.shape[:2], 1)
    for below, vertical in enumerate((1 - rise[down], rise[down])):
        for beside, horizontal in enumerate((1 - rise[right], rise[right])):
            cell = (row + below).clip(max=last_row) * (last_column + 1) + (column + beside).clip(
                max=last_column
            )
            dy, dx = matches.offsets.reshape(-1, 2).take(cell, axis=0).T
            at = (rows + dy).clip(0, height - 1) * width + (columns + dx).clip(0, width - 1)
            total += (vertical * horizontal * matches.strengths.take(cell))[:, None] * flat.take(
                at, axis=0
            )
    return total


def _detail(image: np.ndarray, blur: float) -> np.ndarray:
    return image - cv2.GaussianBlur(image, (0, 0), blur)


def look_alikes(image: np.ndarray, picture: Damaged, depth: np.ndarray) -> Matches | None:
    """The sources for a filled `image`. None if its hole is too thin to need any."""
    if depth.max() <= RAMP[0]:
        return None
    looks = _looks(image, _detail(image, DETAIL), picture.hole)
    return match(looks, picture.hole, picture.wanted, picture.seed)


def add_texture(image: np.ndarray, matches: Matches, depth: np.ndarray, bold: bool) -> None:
    """Changes `image` in the hole, the more the deeper a pixel lies in it."""
    inner, detail = depth > RAMP[0], _detail(image, BOLD_DETAIL if bold else DETAIL)
    share = np.interp(depth[inner], RAMP, (0, 1))[:, None]
    change = borrowed(detail, matches, inner) - detail[inner]
    image[inner] = np.clip(image[inner] + share * change, 0, 1)
