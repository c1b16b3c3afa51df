"""For each patch of a filled hole, a known patch that looks like it."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

STRIDE = 8
"""Patches are twice as wide, so each pixel lies in four."""
VIEW = 12
"""How far from its centre a patch is compared."""
MOST_SOURCES = 12_000
KNOWN_WEIGHT = 4.0
"""Of a known pixel in a comparison, against a filled one."""
DISTANCE_WEIGHT = 2e-3
SWEEPS = 4
COHERENCE = 0.8
CROWDING = 0.3
AT_ONCE = 512
AROUND = np.argwhere(np.ones((3, 3))) - 1
ITSELF = 4


class Matches(NamedTuple):
    offsets: np.ndarray
    """(rows, columns, 2): from the patch around every `stride`th pixel to its source."""
    stride: int

    def doubled(self) -> "Matches":
        return Matches(2 * self.offsets, 2 * self.stride)


def match(looks: np.ndarray, hole: np.ndarray) -> Matches | None:
    """By the planes `looks` (H, W, C). None if no patch is wholly known."""
    patch = np.ones((2 * STRIDE - 1,) * 2, np.uint8)
    touched = cv2.dilate(
        hole.view(np.uint8), patch, borderType=cv2.BORDER_CONSTANT, borderValue=(1,)
    )
    if not len(sources := _sources(touched == 0, hole)):
        return None
    padded = np.pad(hole, ((0, STRIDE), (0, STRIDE))).view(np.uint8)
    needed = cv2.dilate(padded, patch)[::STRIDE, ::STRIDE] > 0
    patches, cells = _Patches(looks, hole), np.argwhere(needed)
    offsets = np.zeros((*needed.shape, 2), np.int32)
    offsets[needed] = patches.nearest(STRIDE * cells, sources) - STRIDE * cells
    for sweep in range(4 * SWEEPS):
        uses = np.zeros(needed.shape, np.float32)
        np.add.at(uses, tuple((cells + offsets[needed] // STRIDE).T), 1)
        crowd = cv2.blur(uses, (3, 3))
        # Neighbours take turns, or two would swap their offsets for ever.
        turn = cells[cells % 2 @ (2, 1) == sweep % 4]
        for start in range(0, len(turn), AT_ONCE):
            _join_up(turn[start : start + AT_ONCE], offsets, patches, touched, crowd)
    return Matches(offsets, STRIDE)


def _sources(known: np.ndarray, hole: np.ndarray) -> np.ndarray:
    sources = 2 * np.argwhere(known[::2, ::2])
    if len(sources) <= MOST_SOURCES:
        return sources
    # Those near the hole are the likelier.
    away = cv2.distanceTransform((~hole).view(np.uint8), cv2.DIST_L2, 3)[*sources.T]
    luck = np.random.default_rng(0).exponential(size=len(sources)) * (away + 32) ** 2
    return sources[luck.argpartition(MOST_SOURCES)[:MOST_SOURCES]]


class _Patches:
    """Every third pixel around a place, compared by weighted squared differences."""

    def __init__(self, looks: np.ndarray, hole: np.ndarray) -> None:
        def views(planes: np.ndarray) -> np.ndarray:
            padded = np.pad(planes, ((VIEW, VIEW + STRIDE), (VIEW, VIEW + STRIDE), (0, 0)), "edge")
            windows = sliding_window_view(padded, (2 * VIEW + 1,) * 2, (0, 1))
            return np.moveaxis(windows[..., ::3, ::3], 2, 4)

        self.looks = views(looks)
        self.weights = views(np.where(hole, 1, np.float32(KNOWN_WEIGHT))[..., None])

    def nearest(self, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """The sum of w (t - s)^2 is one product of matrices, less a term that all s share."""
        offered, there = self.looks[*sources.T], DISTANCE_WEIGHT * sources
        squares = np.einsum("nijc,nijc->nij", offered, offered)
        right, best = _rows(offered, squares, there, there**2), []
        for start in range(0, len(targets), AT_ONCE):
            at = targets[start : start + AT_ONCE]
            wanted, weights, here = self.looks[*at.T], self.weights[*at.T], DISTANCE_WEIGHT * at
            left = _rows(-2 * weights * wanted, weights, -2 * here, np.ones_like(here))
            best.append((left @ right.T).numpy().argmin(axis=1))
        return sources[np.concatenate(best)]

    def distances(self, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """Between places (N, 2), pair by pair."""
        errors = self.looks[*sources.T] - self.looks[*targets.T]
        weighted = errors * self.weights[*targets.T]
        return np.einsum("nijc,nijc->n", errors, weighted)


def _rows(*parts: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(np.hstack([x.reshape(len(x), -1) for x in parts], dtype=np.float32))


def _join_up(
    cells: np.ndarray,
    offsets: np.ndarray,
    patches: _Patches,
    touched: np.ndarray,
    crowd: np.ndarray,
) -> None:
    """Lets `cells` take a neighbour's offset. Whole pieces are then copied, and none repeats."""
    near = (cells[:, None] + AROUND).clip(0, np.subtract(offsets.shape[:2], 1))
    options = offsets[near[..., 0], near[..., 1]]
    places = (STRIDE * cells[:, None] + options).clip(0, np.subtract(touched.shape, 1))
    rows, columns = places[..., 0], places[..., 1]
    codes = rows * touched.shape[1] + columns
    alike = codes[:, :, None] == codes[:, None]
    support = alike.sum(axis=2) - alike[:, :, ITSELF]
    tried = (alike.argmax(axis=2) == np.arange(len(AROUND))) & (touched[rows, columns] == 0)
    cost = np.full(codes.shape, np.inf)
    cost[tried] = patches.distances(STRIDE * cells[tried.nonzero()[0]], places[tried]) + 1e-3
    usage = crowd[rows // STRIDE, columns // STRIDE]
    cost *= np.exp(CROWDING * usage - COHERENCE * np.sqrt(support / 2))
    offsets[*cells.T] = places[np.arange(len(cells)), cost.argmin(axis=1)] - STRIDE * cells
