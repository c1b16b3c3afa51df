"""For each patch of a filled hole, a known patch that looks like it."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from picec.inference.regions import depth_of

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
WIDE, LOTS = 0.3, 4
"""Where more than this share is hidden, a patch is first matched with one part in `LOTS`."""
AT_ONCE = 512
PATCH = np.ones((2 * STRIDE - 1,) * 2, np.uint8)
AROUND = np.argwhere(np.ones((3, 3))) - 1
ITSELF = 4


class Matches(NamedTuple):
    offsets: np.ndarray
    """(rows, columns, 2): from the patch around every `stride`th pixel to its source."""
    stride: int
    strengths: np.ndarray
    """(rows, columns): up to 1, and less for a patch whose neighbours have the same source."""

    def doubled(self) -> "Matches":
        return Matches(2 * self.offsets, 2 * self.stride, self.strengths)


def _touched(hole: np.ndarray) -> np.ndarray:
    """The centres of patches that are not wholly known."""
    return cv2.dilate(hole.view(np.uint8), PATCH, borderType=cv2.BORDER_CONSTANT, borderValue=(1,))


def has_few_sources(hole: np.ndarray) -> bool:
    """Whether a picture is so small that its few whole patches would tile the hole as wallpaper."""
    return hole.size < 256**2 and bool(np.mean(_touched(hole) == 0) < 0.4 * np.mean(~hole))


def match(looks: np.ndarray, hole: np.ndarray, wanted: np.ndarray, seed: int) -> Matches | None:
    """For the `wanted` part, by the planes `looks` (H, W, C). None if no patch is wholly known."""
    touched = _touched(hole)
    if seed:  # another fill must do without half of the sources, in blocks
        blocks = np.random.default_rng(seed).random(np.add(hole.shape, 31) // 32) < 0.5
        fewer = touched | blocks.repeat(32, 0).repeat(32, 1)[: len(hole), : hole.shape[1]]
        touched = touched if fewer[::2, ::2].all() else fewer
    if not len(sources := _sources(touched == 0, hole)):
        return None
    padded = np.pad(wanted, ((0, STRIDE), (0, STRIDE))).view(np.uint8)
    needed = cv2.dilate(padded, PATCH)[::STRIDE, ::STRIDE] > 0
    patches, cells = _Patches(looks, hole), np.argwhere(needed)
    offsets = np.zeros((*needed.shape, 2), np.int32)
    offsets[needed] = _first_sources(patches, STRIDE * cells, sources, hole) - STRIDE * cells
    for sweep in range(4 * SWEEPS):
        uses = np.zeros(needed.shape, np.float32)
        np.add.at(uses, tuple((cells + offsets[needed] // STRIDE).T), 1)
        crowd = cv2.blur(uses, (3, 3))
        # Neighbours take turns, or two would swap their offsets for ever.
        turn = cells[cells % 2 @ (2, 1) == sweep % 4]
        for start in range(0, len(turn), AT_ONCE):
            _join_up(turn[start : start + AT_ONCE], offsets, patches, touched, crowd)
    return Matches(offsets, STRIDE, _strengths(offsets, needed))


def _first_sources(
    patches: "_Patches", targets: np.ndarray, sources: np.ndarray, hole: np.ndarray
) -> np.ndarray:
    """Far into a wide hole all patches look alike, and would take one source. So they draw lots."""
    if hole.mean() < WIDE:
        return patches.nearest(targets, sources)
    lots = np.random.default_rng(0).integers(LOTS, size=np.add(hole.shape, 32) // 16)
    deep = depth_of(hole)[*targets.clip(max=np.subtract(hole.shape, 1)).T] > VIEW
    drawn, offered = np.where(deep, lots[*(targets // 16).T], -1), lots[*(sources // 16).T]
    chosen = np.empty_like(targets)
    for lot in np.unique(drawn):
        among = sources[offered == lot] if lot in offered else sources
        chosen[drawn == lot] = patches.nearest(targets[drawn == lot], among)
    return chosen


def _strengths(offsets: np.ndarray, needed: np.ndarray) -> np.ndarray:
    """A source that is copied again and again in one place is turned down, or it is wallpaper."""
    places = offsets + STRIDE * np.moveaxis(np.indices(needed.shape), 0, 2)
    around = np.pad(
        np.where(needed[..., None], places, -99), ((4, 4), (4, 4), (0, 0)), constant_values=-99
    )
    near = sliding_window_view(around, (9, 9), (0, 1))[needed] - places[needed][..., None, None]
    copies = np.ones(needed.shape, np.float32)
    copies[needed] = (np.abs(near).max(axis=1) <= STRIDE // 2).sum(axis=(1, 2))
    return (3 / copies).clip(max=1)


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
