"""Which parts of a large picture its holes need, so that cost follows the holes."""

from typing import NamedTuple

import cv2
import numpy as np

Window = tuple[slice, slice]

WHOLE: Window = np.s_[:, :]
SMALL = 384**2
"""Pictures of up to this many pixels stay whole, and so can share a batch."""
CELL = 32
LEAST_CONTEXT = 64


class Region(NamedTuple):
    window: Window
    own: np.ndarray
    """Boolean, within the window: the hole pixels that this region fills. It may see others'."""


def regions(hole: np.ndarray) -> list[Region]:
    """Holes that are near each other, each group with its surroundings."""
    if hole.size <= SMALL:
        return [Region(WHOLE, hole)] if hole.any() else []
    cells = hole
    for axis in (0, 1):
        cells = np.logical_or.reduceat(cells, np.arange(0, hole.shape[axis], CELL), axis)
    near = cv2.dilate(cells.view(np.uint8), np.ones((3, 3), np.uint8))
    _, groups, boxes, _ = cv2.connectedComponentsWithStats(near)
    if boxes[1:, 2:4].prod(axis=1).sum() > cells.size:  # their boxes overlap too much to gain
        return [Region(WHOLE, hole)]
    found = []
    for group, (left, top, width, height, _) in enumerate(boxes[1:].tolist(), 1):
        outer = np.s_[CELL * top : CELL * (top + height), CELL * left : CELL * (left + width)]
        box = shifted(bounds(_own(hole, groups, group, outer)), CELL * top, CELL * left)
        window = grown(box, max(LEAST_CONTEXT, min(part.stop - part.start for part in box)))
        found.append(Region(window, _own(hole, groups, group, window)))
    return found


def _own(hole: np.ndarray, groups: np.ndarray, group: int, window: Window) -> np.ndarray:
    rows, columns = (
        np.arange(*part.indices(side)) // CELL
        for part, side in zip(window, hole.shape, strict=True)
    )
    cells = groups[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] == group
    return hole[window] & cells.take(rows - rows[0], 0).take(columns - columns[0], 1)


def depth_of(hole: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest known one."""
    return cv2.distanceTransform(hole.astype(np.uint8), cv2.DIST_L2, 3)


def bounds(hole: np.ndarray) -> Window:
    left, top, width, height = cv2.boundingRect(hole.astype(np.uint8))
    return np.s_[top : top + height, left : left + width]


def grown(window: Window, margin: int) -> Window:
    rows, columns = (slice(max(part.start - margin, 0), part.stop + margin) for part in window)
    return rows, columns


def shifted(window: Window, down: int, right: int) -> Window:
    rows, columns = window
    return np.s_[rows.start + down : rows.stop + down, columns.start + right : columns.stop + right]
