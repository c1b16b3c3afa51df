"""Pictures and holes that are too large for one pass of the networks."""

from itertools import product

import cv2
import numpy as np

from picec.edges import pieces_holding
from picec.runner import Damaged, Runner

TILE = 512
CONTEXT = 128
"""How far around a hole the networks look."""
DEEPEST = 40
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
    hole = picture.hole.copy()
    layers = np.zeros((*hole.shape, 7 if with_maps else 3), np.float32)
    image = layers[..., :3]
    np.copyto(image, picture.image, where=~hole[..., None])

    core = _cores(hole)
    if core.any():
        coarse = fill_large(run, _halved(image, hole), with_maps)
        layers[core] = cv2.resize(coarse, hole.shape[::-1], interpolation=cv2.INTER_LINEAR)[core]
        hole[core] = False

    for top, left in product(range(0, hole.shape[0], TILE), range(0, hole.shape[1], TILE)):
        tile = np.s_[top : top + TILE, left : left + TILE]
        if not with_maps:
            if not hole[tile].any():
                continue
            tile = _shifted(_bounds(hole[tile]), top, left)
        window = _grown(tile, CONTEXT)
        [result] = run([Damaged(image[window].copy(), hole[window])])
        result = result[_shifted(tile, -window[0].start, -window[1].start)]
        np.copyto(layers[tile], result[..., : layers.shape[-1]], where=~core[tile][..., None])
        # Later tiles take this one as known, and so continue it without a seam.
        hole[tile] = False
    return layers


def _cores(hole: np.ndarray) -> np.ndarray:
    """All but the rim of each deep hole."""
    depth = _depth(hole)
    deepest = np.flatnonzero(depth > DEEPEST)
    return pieces_holding(depth > RIM, deepest) if deepest.size else np.zeros_like(hole)


def _halved(image: np.ndarray, hole: np.ndarray) -> Damaged:
    """Averages of known pixels alone, given an `image` that is zero in the `hole`."""
    half = ((hole.shape[1] + 1) // 2, (hole.shape[0] + 1) // 2)
    weight = cv2.resize((~hole).astype(np.float32), half, interpolation=cv2.INTER_AREA)
    small = cv2.resize(image, half, interpolation=cv2.INTER_AREA) / weight.clip(min=1e-6)[..., None]
    return Damaged(small.clip(0, 1), weight < 0.01)


def _depth(hole: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(hole.astype(np.uint8), cv2.DIST_L2, 3)


def _bounds(hole: np.ndarray) -> Window:
    left, top, width, height = cv2.boundingRect(hole.astype(np.uint8))
    return np.s_[top : top + height, left : left + width]


def _grown(window: Window, margin: int) -> Window:
    rows, columns = (slice(max(part.start - margin, 0), part.stop + margin) for part in window)
    return rows, columns


def _shifted(window: Window, down: int, right: int) -> Window:
    rows, columns = window
    return np.s_[rows.start + down : rows.stop + down, columns.start + right : columns.stop + right]
