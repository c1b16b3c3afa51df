"""Observed entries that are hidden in patterns like the real gaps, to score estimates on."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor

from lrtc.problem.gap_kinds import Gaps
from lrtc.problem.masked_tensor import MaskedTensor

SHARE = 0.08
"""How much of the observed data the held-out entries of one kind may take."""
ENOUGH = 30_000
"""Entries, past which no further copy of the holes is made."""
SCATTERED_SHARE, FEWEST_SCATTERED, MOST_SCATTERED = 0.03, 1500, 20_000
"""Single entries are independent samples, so fewer will do."""
RARE, NEAR = 0.001, (4, 12, 12)
MOST_COPIES = 12
MOST_LOST_RUNS = 6


def draw_holdout(tensor: MaskedTensor, gaps: Gaps[Tensor]) -> Gaps[Tensor]:
    """For each kind, the real gaps moved onto observed entries. The same on every call."""
    seen, unseen, scattered, lost = (gap.cpu().numpy() for gap in gaps)
    free = ~tensor.missing.cpu().numpy()
    bands = _other_bands(lost, free, tensor.channels) & free
    free &= ~bands
    tubes = _copies(unseen.max(axis=0)[None], free.max(axis=0)[None], len(free)) & free
    free &= ~tubes
    holes = _copies(seen, free, 1)
    # A copy must be of its own kind: it may not take the last observed entry of a tube.
    holes &= (free & ~holes).any(axis=0)
    free &= ~holes
    held = (holes, tubes, _sprinkled(scattered, _near(scattered, free)), bands)
    return Gaps(*(torch.from_numpy(entries).to(tensor.missing.device) for entries in held))


def _other_bands(lost: np.ndarray, observed: np.ndarray, channels: int) -> np.ndarray:
    """Runs of frames as long as the lost ones, as far from other gaps as there is room for."""
    lost, observed = (np.reshape(x.any(axis=(1, 2)), (-1, channels)) for x in (lost, observed))
    lost = lost & observed.any(axis=0)
    if observed.any(axis=1).all():  # no frame is lost as a whole, so each band stands for itself
        lost = lost.reshape(-1, 1)
    chosen, free, rng = np.zeros_like(lost), ~lost.max(axis=1), np.random.default_rng(0)
    runs = rng.permutation(
        np.flatnonzero(np.diff(~free, prepend=False, append=False)).reshape(-1, 2)
    )
    wanted = int(np.clip(len(lost) // 6, 1, MOST_LOST_RUNS))
    for first, end in np.resize(runs, (wanted, 2)) if len(runs) else []:
        length, gaps = end - first, np.flatnonzero(~free)
        places = [
            place
            for place in rng.permutation(np.arange(1, len(free) - length))[:256]
            if free[place : place + length].all()
        ]
        room = [
            np.abs(gaps - place - (length - 1) / 2).min() - (length + 1) / 2 for place in places
        ]
        # Only the first may lean on a real gap, since that makes it harder than the real ones.
        if room and free.sum() >= length + 2 and (max(room) > 0 or not chosen.any()):
            place = places[int(np.minimum(room, 3).argmax())]
            chosen[place : place + length], free[place : place + length] = lost[first:end], False
    return chosen.reshape(-1, 1, 1)


def _shifts(cover: np.ndarray) -> Iterator[tuple[int, int]]:
    """Steps of a few holes' widths that move `cover` least onto itself and its earlier copies."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats((cover > 0).view(np.uint8))
    size = np.average(boxes[1:, [3, 2]], axis=0, weights=boxes[1:, 4])
    reach, rng = np.minimum(2.5 * size + 24, cover.shape).astype(int), np.random.default_rng(0)
    places = np.argwhere(cover)
    places = places[:: len(places) // 4096 + 1]
    # A copy beside another gap, or at the border, would be harder than the real holes.
    weights, cover = cover[tuple(places.T)], cv2.dilate(cover, np.ones((5, 5), np.uint8))
    taken = cover.astype(np.float32)
    taken[[0, -1]] += 1
    taken[:, [0, -1]] += 1
    for _ in range(MOST_COPIES):
        tries = rng.integers(-reach, reach + 1, (24, 1, 2))
        moved = (places + tries) % cover.shape
        overlap = taken[moved[..., 0], moved[..., 1]] + 0.2 * (moved != places + tries).any(axis=2)
        rows, columns = tries[(overlap @ weights).argmin(), 0]
        taken += np.roll(cover, (rows, columns), axis=(0, 1))
        yield rows, columns


def _copies(gap: np.ndarray, free: np.ndarray, depth: int) -> np.ndarray:
    """Shifted copies of whole holes on a small share of what is `free`. A band stands for `depth`.

    All bands draw alike, so a hole that lasts for several gives a copy that does too.
    """
    held, damaged = np.zeros_like(gap), np.flatnonzero(gap.any(axis=(1, 2)))
    if not len(damaged):
        return held
    free_count, gap_count = (np.array([np.count_nonzero(b) for b in x]) for x in (free, gap))
    most = 4 * ENOUGH / depth
    room = np.minimum(
        SHARE * free_count, np.maximum(gap_count / 4, most * gap_count / gap_count.sum())
    )
    side = max(math.isqrt(int(room.max())), 4)
    enough = np.clip(1.5 * gap_count.sum(), ENOUGH / depth, most)
    for shift in _shifts(gap.sum(axis=0, dtype=np.float32) / len(damaged)):
        for index in damaged[room[damaged] > 0]:
            copy = np.roll(gap[index], shift, axis=(0, 1)) & ~held[index]
            taken = _some_pieces(copy, free[index], room[index], side)
            if (free[index] & ~held[index] & ~taken).any():
                held[index] |= taken
                room[index] -= np.count_nonzero(taken)
        if np.count_nonzero(held) >= enough:
            break
    return held


def _some_pieces(copy: np.ndarray, free: np.ndarray, room: float, side: int) -> np.ndarray:
    """About `room` pixels of `copy`: whole pieces, or else their parts in squares of `side`."""
    if np.count_nonzero(copy & free) <= room:
        return copy & free
    count, pieces = cv2.connectedComponents(copy.view(np.uint8), connectivity=4)
    order = 1 + np.random.default_rng(0).permutation(count - 1)
    sizes = np.bincount(pieces[free], minlength=count)[order]
    taken = np.isin(pieces, order[sizes.cumsum() - sizes < room]) & free
    if (size := np.count_nonzero(taken)) > 2.5 * room:  # a grid, or one large hole
        rows, columns = np.nonzero(taken)
        cells = np.random.default_rng(0).random(np.array(copy.shape) // side + 1)
        ranks = cells[rows // side, columns // side]
        taken[rows, columns] = ranks <= np.quantile(ranks, room / size)
    return taken


def _near(gap: np.ndarray, free: np.ndarray) -> np.ndarray:
    """What is `free` around rare gaps, so that the work follows them and not the whole tensor."""
    if not 0 < np.count_nonzero(gap) < RARE * gap.size:
        return free
    near, places = np.zeros_like(gap), np.argwhere(gap)
    for place in places[:: len(places) // 200 + 1].tolist():
        spans = (
            slice(max(at - reach, 0), at + reach + 1) for at, reach in zip(place, NEAR, strict=True)
        )
        near[tuple(spans)] = True
    return near & free


def _sprinkled(gap: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Single entries or, if the gaps run on through the bands, as long runs."""
    held, rng = np.zeros_like(gap), np.random.default_rng(0)
    gaps, room = np.count_nonzero(gap), np.count_nonzero(free)
    if not gaps or room < 2:
        return held
    share = min(SHARE, np.clip(SCATTERED_SHARE * room, FEWEST_SCATTERED, MOST_SCATTERED) / room)
    # In independent draws, a gap follows an observed entry as often as any.
    rate = gaps / (gaps + room)
    begins = np.count_nonzero(gap[1:] & free[:-1]) / (np.count_nonzero(free[:-1]) or 1)
    lasting = len(gap) > 1 and begins < 0.7 * rate and gaps >= RARE * gap.size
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
        held[index] = chosen & free[index]
    return held if (free & ~held).any() else np.zeros_like(held)
