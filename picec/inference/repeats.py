"""Regular patterns, copied across a hole by the photo's own offsets (after He and Sun, 2012).

An offset under which the hole's surroundings look like themselves is likely to hold inside it too.
How well it holds on known pixels nearby says whether copying will beat the network there.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from picec.inference.regions import depth_of, grown, shifted, tiles
from picec.inference.surroundings import Points, Surroundings

OFFSETS = 32
SOURCES = 5
"""How many of the offsets each cell of the hole copies by."""
TRUST = (0.15, 0.9)
"""Copying counts in full up to the first error, and not at all from the second. Both are shares
of the error that is expected of the network."""
LEAST_SUPPORT = 0.4
"""The share of a cell's surroundings on which an offset must have been tried."""
NOISE = (1 / 255) ** 2
BLOCK = 256
ROUNDS = 8
AT_ONCE = 2**16


class _Sources(NamedTuple):
    """For each cell, its best offsets first."""

    offsets: np.ndarray
    """(cells, K, 2)."""
    errors: np.ndarray
    """(cells, K): the squared error on the surroundings. Infinite if it cannot be used."""
    shifts: np.ndarray
    """(cells, K, 3): how much brighter the surroundings are than their sources."""


def copy_repeats(image: np.ndarray, hole: np.ndarray, wanted: np.ndarray) -> None:
    """Changes the filled `image` where it is `wanted`. A long hole is done block by block."""
    depth = int(depth_of(hole).max(where=wanted, initial=0))
    for block in tiles(wanted, max(BLOCK, 8 * depth)):
        window = grown(block, max(BLOCK // 4, 2 * depth))
        part, unknown = image[window].copy(), hole[window].copy()
        rest = np.zeros_like(unknown)
        rest[shifted(block, -window[0].start, -window[1].start)] = wanted[block]
        # What was copied with confidence is a source in turn, and so reaches any depth.
        for _ in range(ROUNDS):
            done, stranded = _copy(part, unknown, rest)
            unknown, rest = unknown & ~done, rest & ~done
            if not (stranded and done.sum() > 0.1 * rest.sum() > 0):
                break
        image[window] = part


def _copy(image: np.ndarray, hole: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, bool]:
    """One round. Gives where copying counted in full, and whether some pixels had no source."""
    done, around = np.zeros_like(hole), Surroundings(hole, wanted)
    if not len(around.counts) or not len(offsets := _offsets(image, hole, wanted, around.side)):
        return done, False
    sources = _best(image, hole, offsets, around)
    # The network loses more of the surroundings' fine detail the deeper a cell lies.
    depth = cv2.blur(depth_of(hole), (around.side,) * 2)[around.centres]
    lost = np.minimum(0.2 * depth.clip(min=1) ** 0.75, 1.6) * around.variances(image)[0]
    trust = np.interp(sources.errors[:, 0] / (lost + NOISE / 100), TRUST, (1, 0))
    if not trust.any():
        return done, False
    shares = around.as_plane(trust[:, None])[..., 0]
    stranded, places = np.isinf(sources.errors[:, 0]).any(), np.flatnonzero(wanted & (shares > 0))
    for start in range(0, len(places), AT_ONCE):
        points = np.divmod(places[start : start + AT_ONCE], hole.shape[1])
        cells = np.searchsorted(around.cells, around.cell_of(*points))
        copied, found = _copied(image, hole, points, _Sources(*(x[cells] for x in sources)))
        share = shares[points] * found
        image[points] += share[:, None] * (copied - image[points])
        done[points] = share > 0.99
        stranded |= not found.all()
    return done, bool(stranded)


def _copied(
    image: np.ndarray, hole: np.ndarray, points: Points, sources: _Sources
) -> tuple[np.ndarray, np.ndarray]:
    """Mostly the best source's colour, but no object that only one has; and where there is any."""
    at, usable = _moved(points, sources.offsets, hole)
    usable &= np.isfinite(sources.errors)
    colors = image.reshape(-1, 3).take(at, axis=0) + sources.shifts
    colors = np.where(usable[..., None], colors, image[points][:, None])
    grey, least = np.einsum("nkc->nk", colors) / 3, sources.errors[:, :1].clip(max=1)
    strays = np.square(grey - np.sort(grey)[:, grey.shape[1] // 2, None]) / (9 * least)
    weights = usable * np.square(least / sources.errors / (1 + strays))
    weights = weights * 0.5 ** np.arange(grey.shape[1], dtype=np.float32) + 1e-30
    weights /= weights.sum(axis=1, keepdims=True)
    return np.einsum("nk,nkc->nc", weights, colors), usable.sum(axis=1) > 0


def _moved(points: Points, offsets: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For `offsets` ([points,] K, 2), flat indices (points, K), and which of them are known."""
    rows, columns = (points[axis].astype(np.int32)[:, None] + offsets[..., axis] for axis in (0, 1))
    inside = (rows >= 0) & (rows < hole.shape[0]) & (columns >= 0) & (columns < hole.shape[1])
    at = (rows * hole.shape[1] + columns) * inside
    return at, inside & ~hole.take(at)


def _best(
    image: np.ndarray, hole: np.ndarray, offsets: np.ndarray, around: Surroundings
) -> _Sources:
    at, tried = _moved(around.points, offsets, hole)
    differences = image[around.points][:, None] - image.reshape(-1, 3).take(at, axis=0)
    differences *= tried[..., None]
    support = around.mean(tried).clip(min=1e-6)
    shifts = around.mean(differences) / support[..., None]
    squares = around.mean(np.einsum("nkc,nkc->nk", differences, differences)) / support
    # A shift of colour is made good, but still speaks against its offset.
    errors = (squares - 0.75 * np.square(shifts).sum(axis=2)).clip(min=0) / 3 + NOISE
    mostly_hidden = cv2.blur(hole.astype(np.float32), (around.side,) * 2) > 0.5
    errors[(support < LEAST_SUPPORT) | ~_moved(around.centres, offsets, mostly_hidden)[1]] = np.inf
    best = errors.argsort(kind="stable")[:, :SOURCES]
    cells = np.arange(len(best))[:, None]
    return _Sources(offsets[best], errors[cells, best], shifts[cells, best])


def _offsets(image: np.ndarray, hole: np.ndarray, wanted: np.ndarray, cell: int) -> np.ndarray:
    """(K, 2): the peaks of the surroundings' correlation with the picture, that leave the hole."""
    known = (~hole).astype(np.float32)
    near, detail = known * (depth_of(~wanted) <= 2 * cell), _contrast(image, known)
    size = [4 * fft.next_fast_len(3 * side // 8 + 1, real=True) for side in hole.shape]
    score = _correlation(detail * near, detail, size)
    # How many pixels an offset is tried on, and how many it can fill, change slowly.
    *templates, plane = (
        cv2.blur(x.astype(np.float32), (4, 4))[::4, ::4] for x in (near, wanted, known)
    )
    pairs, cover = (_correlation(x, plane, [n // 4 for n in size]).clip(min=0) for x in templates)
    score *= cv2.resize(np.sqrt(cover / (pairs + 0.1 * pairs.max() + 1e-6)), size[::-1])
    peaks = np.flatnonzero((score >= cv2.dilate(score, np.ones((3, 3), np.uint8))) & (score > 0))
    peaks = peaks[np.argsort(-score.take(peaks))[: OFFSETS + 1]]
    offsets = np.stack(np.unravel_index(peaks, size), axis=1) - np.array(size) // 2
    return offsets[offsets.any(axis=1)].astype(np.int32)


def _contrast(image: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Known detail at about unit strength, so that a faint pattern counts as much as an edge."""
    weight = cv2.blur(known, (13, 13)) + 1e-3
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) * known
    detail = grey - known * cv2.blur(grey, (13, 13)) / weight
    return detail / np.sqrt(np.abs(cv2.blur(detail**2, (13, 13))) / weight + 64 * NOISE)


def _correlation(template: np.ndarray, plane: np.ndarray, size: list[int]) -> np.ndarray:
    """For each offset, with (0, 0) in the middle."""
    return fft.fftshift(fft.irfft2(fft.rfft2(template, size).conj() * fft.rfft2(plane, size), size))
