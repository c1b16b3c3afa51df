"""Which parts of a large picture its holes need, so that cost follows the holes."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

Window = tuple[slice, slice]

WHOLE: Window = np.s_[:, :]
SMALL = 384**2
"""Pictures of up to this many pixels stay whole, and so can share a batch."""
CELL = 32
LEAST_CONTEXT = 64
SPECK, SPECK_CELL = 16, 4
"""A lone hole of up to about this many pixels across needs less context."""


class Region(NamedTuple):
    window: Window
    own: np.ndarray
    """Boolean, within the window: the hole pixels that this region fills. It may see others'."""


def regions(hole: np.ndarray) -> list[Region]:
    """Lone specks, and groups of holes that are near each other, each with its surroundings."""
    if hole.size <= SMALL:
        return [Region(WHOLE, hole)] if hole.any() else []
    specks = _specks(hole)
    rest = hole.copy()
    for window, own in specks:
        rest[window] &= ~own
    groups = _Groups(rest, CELL)
    if groups.boxes[:, 2:].prod(axis=1).sum() > groups.labels.size:  # they overlap too much to gain
        return [*specks, Region(WHOLE, rest)]
    found = []
    for number in range(len(groups.boxes)):
        box = groups.bounds(number)
        window = grown(box, max(LEAST_CONTEXT, min(part.stop - part.start for part in box)))
        found.append(groups.region(number, window))
    return specks + found


def _specks(hole: np.ndarray) -> list[Region]:
    """Their windows are squares of a few sizes, and so share batches. None if they are too many."""
    groups, windows, area = _Groups(hole, SPECK_CELL), {}, 0
    for number in np.flatnonzero(
        groups.boxes[:, 2:].max(axis=1) <= SPECK // SPECK_CELL + 3
    ).tolist():
        box = groups.bounds(number)
        side = -(-(4 * max(part.stop - part.start for part in box) + 16) // 16) * 16
        rows, columns = (
            slice(
                start := max(min((part.start + part.stop - side) // 2, end - side), 0), start + side
            )
            for part, end in zip(box, hole.shape, strict=True)
        )
        windows[number] = rows, columns
        if (area := area + side**2) > hole.size:
            return []
    return [groups.region(*entry) for entry in windows.items()]


class _Groups:
    """Holes with at most two empty cells between them, on a grid of `cell` pixels."""

    def __init__(self, hole: np.ndarray, cell: int) -> None:
        self.hole, self.cell = hole, cell
        near = cv2.dilate(cells_holding(hole, cell), np.ones((3, 3), np.uint8))
        _, self.labels, statistics, _ = cv2.connectedComponentsWithStats(near)
        self.boxes = statistics[1:, :4]
        """Left, top, width and height, in cells."""

    def bounds(self, number: int) -> Window:
        left, top, width, height = (self.cell * self.boxes[number]).tolist()
        outer = self.region(number, np.s_[top : top + height, left : left + width])
        return shifted(bounds(outer.own), top, left)

    def region(self, number: int, window: Window) -> Region:
        rows, columns = (
            np.arange(*part.indices(side)) // self.cell
            for part, side in zip(window, self.hole.shape, strict=True)
        )
        cells = self.labels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] == number + 1
        inside = cells.take(rows - rows[0], 0).take(columns - columns[0], 1)
        return Region(window, self.hole[window] & inside)


def cells_holding(hole: np.ndarray, side: int) -> np.ndarray:
    """On a grid of squares, 1 for those with any of the `hole`."""
    square = np.ones((side, side), np.uint8)
    return cv2.dilate(hole.view(np.uint8), square, anchor=(0, 0))[::side, ::side]


def tiles(hole: np.ndarray, side: int) -> Iterator[Window]:
    """Boxes of at most `side` that cover the `hole`, row by row."""
    rows, columns = (range(part.start, part.stop, side) for part in bounds(hole))
    for top, left in product(rows, columns):
        if (inside := hole[top : top + side, left : left + side]).any():
            yield shifted(bounds(inside), top, left)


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
