"""The three kinds of missing entry, and look-alikes of them among the observed ones."""

import math
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor

T = TypeVar("T")

FLUKE = 1e-7
"""A patch of missing entries that scattering gives less often than this is a hole."""
PROBE_SHARE = 0.08
"""How much of the observed data the look-alikes of one kind may hide."""
MOST_SCATTERED_PROBES = 100_000
PROBE_ROUNDS = 8


class Gaps(NamedTuple, Generic[T]):
    """One value for each kind."""

    seen: T
    """In holes, at pixels that some other band observed. Low rank is good at these."""
    unseen: T
    """In holes through all bands, where low rank is weak."""
    scattered: T


def split_gaps(missing: Tensor) -> Gaps[Tensor]:
    holes = torch.from_numpy(_holes(missing.cpu().numpy())).to(missing.device)
    tubes = holes.all(dim=0).expand_as(holes)
    return Gaps(holes & ~tubes, tubes, missing & ~holes)


def _holes(missing: np.ndarray) -> np.ndarray:
    # Beside an observed entry, holes are rare and scattered gaps as common as anywhere.
    beside = min(
        (np.count_nonzero(lines[:, 1:] > lines[:, :-1]) + 1)
        / (np.count_nonzero(~lines[:, :-1]) + 2)
        for lines in (missing, missing.swapaxes(1, 2))
    )
    count = min(math.log(FLUKE) / math.log(beside), missing[0].size + 1)
    side, run = math.ceil(math.sqrt(count)) | 1, math.ceil(count) | 1
    shapes = [
        (rows, columns)
        for rows, columns in ((side, side), (1, run), (run, 1))
        if rows <= missing.shape[1] and columns <= missing.shape[2]
    ]
    holes = np.zeros_like(missing)
    for band, hole in zip(missing.view(np.uint8), holes.view(np.uint8), strict=True):
        for shape in shapes if band.any() else []:
            hole |= cv2.morphologyEx(
                band, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=(0,)
            )
        hole[:] = cv2.dilate(hole, np.ones((3, 3), np.uint8)) & band  # a ragged rim belongs to it
    return holes


def draw_probes(gaps: Gaps[Tensor]) -> Gaps[Tensor]:
    """Observed entries to hide: the real gaps, moved elsewhere. The same on every call."""
    seen, unseen, scattered = (gap.cpu().numpy() for gap in gaps)
    free = ~(seen | unseen | scattered)
    tubes = _moved(unseen[0], free.any(axis=0), PROBE_ROUNDS) & free
    free &= ~tubes
    entries = np.stack([_moved(gap, room, 1) for gap, room in zip(seen, free, strict=True)])
    # A probe must be of its own kind: it may not take the last observed entry of its tube.
    entries &= (free & ~entries).any(axis=0)
    free &= ~entries
    probes = (entries, tubes, _sprinkled(scattered, free))
    return Gaps(*(torch.from_numpy(probe).to(gaps.seen.device) for probe in probes))


def _moved(gap: np.ndarray, free: np.ndarray, rounds: int) -> np.ndarray:
    """Shifted copies of whole pieces of a 2-D `gap`, on a small share of the `free` pixels.

    All bands draw alike, so a hole that lasts for several gives a probe that does too.
    """
    probe, rng = np.zeros_like(gap), np.random.default_rng(0)
    for _ in range(rounds if gap.any() else 0):
        room = PROBE_SHARE * free.sum() - probe.sum()
        if room <= 0:
            break
        copy = np.roll(gap, rng.integers(gap.shape), axis=(0, 1)) & ~probe
        count, pieces = cv2.connectedComponents(copy.astype(np.uint8), connectivity=4)
        order = 1 + rng.permutation(count - 1)
        sizes = np.bincount(pieces[free], minlength=count)[order]
        taken = np.isin(pieces, order[sizes.cumsum() - sizes < room]) & free
        if (free & ~probe & ~taken).any():
            probe |= taken
    return probe


def _sprinkled(gap: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Single entries or, if the gaps run on through the bands, as long runs."""
    probe, rng = np.zeros_like(gap), np.random.default_rng(0)
    gaps, room = np.count_nonzero(gap), np.count_nonzero(free)
    if not gaps or room < 2:
        return probe
    share = min(PROBE_SHARE, MOST_SCATTERED_PROBES / room)
    # In independent draws, a gap follows an observed entry as often as any.
    rate = gaps / (gaps + room)
    begins = np.count_nonzero(gap[1:] & free[:-1]) / (np.count_nonzero(free[:-1]) or 1)
    lasting = len(gap) > 1 and begins < 0.7 * rate
    shift, chosen = rng.integers(gap.shape[1:]), np.zeros(gap.shape[1:], bool)
    going_on = np.zeros_like(chosen)
    for index, band in enumerate(gap):
        draws = rng.random(band.shape, np.float32)
        if lasting:
            copy = np.roll(band, shift, axis=(0, 1))
            chosen = copy & np.where(going_on, chosen, draws < min(share / rate, 0.5))
            going_on = copy
        else:
            chosen = draws < share
        probe[index] = chosen & free[index]
    return probe if (free & ~probe).any() else np.zeros_like(probe)
