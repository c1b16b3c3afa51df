"""Work on a large tensor in overlapping tiles, so that time and memory are linear in its size."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from picec.utils.progress import track

Window = tuple[slice, ...]

CONTEXT = (128, 96, 96)
"""Bands, rows and columns."""


def tile_shape(shape: Sequence[int], entries: int, bands: int) -> tuple[int, int, int]:
    """At most `bands` deep and about square, with some `entries` unless the tensor is smaller."""
    bands = min(bands, shape[0])
    area = max(entries // bands, 1)
    height = min(shape[1], max(math.isqrt(area), area // shape[2]))
    return bands, height, min(shape[2], area // height)


def _spans(length: int, size: int, overlap: int, step: int) -> list[slice]:
    """The fewest equal spans of at most about `size`. They start and end at multiples of `step`."""
    if length <= size:
        return [slice(0, length)]
    length, size, overlap = length // step, max(size // step, 1), min(overlap, size // 2) // step
    count = math.ceil((length - overlap) / (size - overlap))
    size = math.ceil((length - overlap) / count) + overlap
    starts = np.linspace(0, length - size, count).round().astype(int) * step
    return [slice(start, start + size * step) for start in starts.tolist()]


def windows(
    shape: Sequence[int], tile: Sequence[int], overlap: Sequence[int], channels: int = 1
) -> list[Window]:
    return list(product(*map(_spans, shape, tile, overlap, (channels, 1, 1))))


def surroundings(missing: Tensor, channels: int) -> Window:
    """The box around all `missing` entries, with room for context and for probes."""
    spans = []
    for axis, least in enumerate(CONTEXT):
        places = missing.any(dim=[other for other in range(3) if other != axis]).nonzero()
        first, last = int(places[0]), int(places[-1]) + 1
        margin = max(least, last - first)
        step = 1 if axis else channels
        spans.append(
            slice(max(first - margin, 0) // step * step, -(-(last + margin) // step) * step)
        )
    return tuple(spans)


def _last_axes(window: Window) -> tuple[Any, ...]:
    return (..., *window)


def by_tiles(work: Callable[[Window], Tensor], like: Tensor, tiles: Sequence[Window]) -> Tensor:
    """What `work` makes of each of the `tiles`, faded into each other. Elsewhere it is zero.

    The tiles are cut from the last three axes of `like`.
    """
    if len(tiles) == 1 and like[_last_axes(tiles[0])].shape == like.shape:
        return work(tiles[0])
    total, weights = like.new_zeros(like.shape), like.new_zeros(like.shape[-3:])
    for window in track(tiles, "tiles"):
        result = work(window)
        rises = (torch.arange(1, side + 1).clamp_max(16).square() for side in result.shape[-3:])
        depth, rows, columns = (rise.minimum(rise.flip(0)).to(like) for rise in rises)
        fade = depth[:, None, None] * (rows[:, None] * columns)
        total[_last_axes(window)] += fade * result
        weights[window] += fade
    return total.div_(weights.clamp_min_(1))
