"""Texture for a network's smooth fill, borrowed from the known patches that look like it.

The network says what belongs in each part of the hole. The photo itself has the fine detail, at
whatever resolution it was taken.
"""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from picec.fill import smooth_picture
from picec.holes import dilated

STRIDE = 8
"""Patches are twice as wide, so each pixel lies in four."""
VIEW = 12
"""How far from its centre a patch is compared."""
MOST_SOURCES = 12_000
DETAIL = 2.0
"""The blur, in pixels, that parts what the network keeps from what is borrowed."""
ROUGHNESS_WEIGHT = 3.0
DISTANCE_WEIGHT = 2e-3
BORROWED, REPLACED, RAMP, SHARP = 0.8, 0.5, 8.0, 2.0


class Matches(NamedTuple):
    offsets: np.ndarray
    """(rows, columns, 2): from the patch around every `stride`th pixel to its source."""
    stride: int

    def doubled(self) -> "Matches":
        return Matches(2 * self.offsets, 2 * self.stride)


def _detail(image: np.ndarray) -> np.ndarray:
    return image - cv2.GaussianBlur(image, (0, 0), DETAIL)


def match(image: np.ndarray, hole: np.ndarray) -> Matches | None:
    """For a filled RGB `image`. None if no patch is wholly known."""
    patch = np.ones((2 * STRIDE - 1,) * 2, np.uint8)
    touched = cv2.dilate(
        hole.view(np.uint8), patch, borderType=cv2.BORDER_CONSTANT, borderValue=(1,)
    )
    sources = 2 * np.argwhere(touched[::2, ::2] == 0)
    if not len(sources):
        return None
    if len(sources) > MOST_SOURCES:  # then those near the hole are the likelier
        away = cv2.distanceTransform((~hole).view(np.uint8), cv2.DIST_L2, 3)[*sources.T]
        luck = np.random.default_rng(0).exponential(size=len(sources)) * (away + 32) ** 2
        sources = sources[luck.argpartition(MOST_SOURCES)[:MOST_SOURCES]]
    padded = np.pad(hole, ((0, STRIDE), (0, STRIDE))).view(np.uint8)
    needed = cv2.dilate(padded, patch)[::STRIDE, ::STRIDE] > 0
    targets = STRIDE * np.argwhere(needed)

    # A smooth fill would pick smooth sources, so the roughness around the hole is compared too.
    roughness = np.abs(_detail(image)).mean(axis=2, keepdims=True)
    roughness = cv2.blur(smooth_picture(roughness, dilated(hole, 1)), (5, 5))
    planes = np.dstack([cv2.GaussianBlur(image, (0, 0), 1.0) - 0.5, ROUGHNESS_WEIGHT * roughness])
    planes = np.pad(planes, ((VIEW, VIEW + STRIDE), (VIEW, VIEW + STRIDE), (0, 0)), "edge")
    views = sliding_window_view(planes, (2 * VIEW + 1,) * 2, (0, 1))[..., ::3, ::3]
    wanted, offered = (
        torch.from_numpy(
            np.c_[views[*at.T].reshape(len(at), -1), DISTANCE_WEIGHT * at].astype(np.float32)
        )
        for at in (targets, sources)
    )
    sizes = offered.square().sum(dim=1)
    best = [sizes.addmm(part, offered.T, alpha=-2).argmin(dim=1) for part in wanted.split(512)]
    offsets = np.zeros((*needed.shape, 2), np.int32)
    offsets[needed] = sources[torch.cat(best)] - targets
    return Matches(offsets, STRIDE)


def borrowed(detail: np.ndarray, matches: Matches, where: np.ndarray) -> np.ndarray:
    """For each pixel of the boolean `where`, the `detail` (H, W, 3) at its four sources, mixed."""
    height, width = where.shape
    places = np.nonzero(where)
    rows, columns = (place.astype(np.int32) for place in places)
    rise = np.arange(matches.stride, dtype=np.float32) / matches.stride
    rise = rise**SHARP / (rise**SHARP + (1 - rise) ** SHARP)
    (row, down), (column, right) = divmod(rows, matches.stride), divmod(columns, matches.stride)
    total, flat = np.zeros((len(rows), 3), np.float32), detail.reshape(-1, 3)
    last_row, last_column = np.subtract(matches.offsets.shape[:2], 1)
    for below, vertical in enumerate((1 - rise[down], rise[down])):
        for beside, horizontal in enumerate((1 - rise[right], rise[right])):
            dy, dx = matches.offsets[
                (row + below).clip(max=last_row), (column + beside).clip(max=last_column)
            ].T
            at = (rows + dy).clip(0, height - 1) * width + (columns + dx).clip(0, width - 1)
            total += (vertical * horizontal)[:, None] * flat.take(at, axis=0)
    return total


def add_texture(image: np.ndarray, hole: np.ndarray, depth: np.ndarray) -> Matches | None:
    """Changes `image` in the `hole`, the more the deeper a pixel lies in it."""
    inner = depth > 1.5
    if not inner.any() or (matches := match(image, hole)) is None:
        return None
    detail = _detail(np.ascontiguousarray(image))
    share = np.minimum((depth[inner] - 1.5) / RAMP, 1)[:, None]
    change = BORROWED * borrowed(detail, matches, inner) - REPLACED * detail[inner]
    image[inner] = np.clip(image[inner] + share * change, 0, 1)
    return matches
