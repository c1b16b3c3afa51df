"""Pictures and holes that are too large for one pass of the networks."""

from itertools import product

import cv2
import numpy as np

from picec.edges import pieces_holding
from picec.runner import Damaged, Runner

TILE = 512
CONTEXT = 128
"""How far around a hole the networks look."""
DEEPEST = 72
"""A hole with pixels further than this from known ones is filled at half the size first."""
RIM = 12
"""How much of such a hole's rim is then redone at full size."""

Window = tuple[slice, slice]


def fits_one_pass(hole: np.ndarray) -> bool:
    return hole.size <= (TILE + CONTEXT) ** 2 and _depth(hole).max() <= DEEPEST


def surroundings(hole: np.ndarray) -> Window:
    """The part of a picture that can affect the fill of its `hole`, which must not be empty."""
    if hole.size <= (3 * CONTEXT) ** 2:  # small pictures stay whole, and so can share a batch
        return np.s_[:, :]
    box = _bounds(hole)
    return _grown(box, max(CONTEXT, min(part.stop - part.start for part in box)))


def fill_large(run: Runner, picture: Damaged, with_maps: bool) -> np.ndarray:
    """(H, W, 3), or (H, W, 7) `with_maps`, in memory and time that are linear in the area."""
    image, hole = picture.image.copy(), picture.hole.copy()
    _fill_cores(run, image, hole)
    maps = np.zeros((*hole.shape, 4 if with_maps else 0), np.float32)
    for top, left in product(range(0, hole.shape[0], TILE), range(0, hole.shape[1], TILE)):
        tile = np.s_[top : top + TILE, left : left + TILE]
        if not with_maps:
            if not hole[tile].any():
                continue
            rows, columns = _bounds(hole[tile])
            tile = np.s_[
                top + rows.start : top + rows.stop, left + columns.start : left + columns.stop
            ]
        window = _grown(tile, CONTEXT)
        inside = tuple(
            slice(t.start - w.start, t.stop - w.start) for t, w in zip(tile, window, strict=True)
        )
        result = run([Damaged(image[window], hole[window])])[0][inside]
        image[tile], maps[tile] = result[..., :3], result[..., 3 : 3 + maps.shape[-1]]
        # Later tiles take this one as known, and so continue it without a seam.
        hole[tile] = False
    return np.dstack([image, maps]) if with_maps else image


def _fill_cores(run: Runner, image: np.ndarray, hole: np.ndarray) -> None:
    """Fill all but the rim of each deep hole from a half-size picture, in place."""
    depth = _depth(hole)
    if depth.max() <= DEEPEST:
        return
    core = pieces_holding(depth > RIM, np.flatnonzero(depth > DEEPEST))

    height, width = hole.shape
    half = ((width + 1) // 2, (height + 1) // 2)
    image[hole] = 0  # hidden pixels stay out of the averages
    weight = cv2.resize((~hole).astype(np.float32), half, interpolation=cv2.INTER_AREA)
    small = cv2.resize(image, half, interpolation=cv2.INTER_AREA) / weight.clip(min=1e-6)[..., None]
    coarse = fill_large(run, Damaged(small.clip(0, 1), weight < 0.01), with_maps=False)
    image[core] = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)[core].clip(
        0, 1
    )
    hole[core] = False


def _depth(hole: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(hole.astype(np.uint8), cv2.DIST_L2, 3)


def _bounds(hole: np.ndarray) -> Window:
    left, top, width, height = cv2.boundingRect(hole.astype(np.uint8))
    return np.s_[top : top + height, left : left + width]


def _grown(window: Window, margin: int) -> Window:
    rows, columns = (slice(max(part.start - margin, 0), part.stop + margin) for part in window)
    return rows, columns
