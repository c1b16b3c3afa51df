"""Work on a large tensor in overlapping tiles, so that time and memory are linear in its size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from picec.utils.progress import track

Window = tuple[slice, ...]

CONTEXT = (128, 96, 96)
"""Bands, rows and columns."""
TINY_CONTEXT = 24
CELL = 16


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
    """The box around all `missing` entries, with room for context and for held-out gaps."""
    places = [missing.any(dim=[k for k in range(3) if k != axis]).nonzero() for axis in range(3)]
    ends = [(int(along[0]), int(along[-1]) + 1) for along in places]
    tiny = max(last - first for first, last in ends[1:]) <= 8
    spans = []
    for axis, (first, last) in enumerate(ends):
        margin = max(TINY_CONTEXT if tiny else CONTEXT[axis], last - first)
        step = 1 if axis else channels
        spans.append(
            slice(max(first - margin, 0) // step * step, -(-(last + margin) // step) * step)
        )
    return tuple(spans)


def _boxes(cells: np.ndarray) -> list[tuple[int, int, int, int]]:
    """Left, top, width and height of boxes that hold all `cells` and do not touch."""
    while True:
        boxes = cv2.connectedComponentsWithStats(cells)[2][1:]
        if all(width * height == area for _, _, width, height, area in boxes):
            return [tuple(box[:4]) for box in boxes.tolist()]
        for left, top, width, height, _ in boxes:
            cells[top : top + height, left : left + width] = 1


@dataclass(frozen=True)
class Tiling:
    """Tiles of at most so many entries and bands, which cover the gaps and their context."""

    entries: int
    bands: int
    overlap: tuple[int, int, int] = (8, 24, 24)
    context: tuple[int, int] = (16, 32)
    """Bands and pixels around the gaps."""

    def __call__(self, gaps: Tensor, channels: int = 1) -> list[Window]:
        reach, tiles = -(-self.context[1] // CELL), []
        cells = F.max_pool2d(gaps.any(dim=0)[None].float(), CELL, ceil_mode=True)
        cells = F.max_pool2d(cells, 2 * reach + 1, 1, reach)[0]
        for left, top, width, height in _boxes(cells.byte().cpu().numpy()):
            rows = slice(CELL * top, CELL * (top + height))
            columns = slice(CELL * left, CELL * (left + width))
            damaged = gaps[:, rows, columns].any(dim=(1, 2)).nonzero()
            first = max(int(damaged[0]) - self.context[0], 0) // channels * channels
            end = -(-(int(damaged[-1]) + 1 + self.context[0]) // channels) * channels
            shape, corner = gaps[first:end, rows, columns].shape, (first, rows.start, columns.start)
            tile = tile_shape(shape, self.entries, self.bands)
            for window in windows(shape, tile, self.overlap, channels):
                spans = zip(window, corner, strict=True)
                tiles.append(tuple(slice(span.start + at, span.stop + at) for span, at in spans))
        return [window for window in tiles if gaps[window].any()]


def _part(tensor: Tensor, window: Window) -> Tensor:
    bands, rows, columns = window
    return tensor[..., bands, rows, columns]


def by_tiles(work: Callable[[Window], Tensor], rest: Tensor, tiles: Sequence[Window]) -> Tensor:
    """What `work` makes of each of the `tiles`, faded into each other, and `rest` elsewhere.

    The tiles are cut from the last three axes.
    """
    if len(tiles) == 1 and _part(rest, tiles[0]).shape == rest.shape:
        return work(tiles[0])
    result = rest.clone(memory_format=torch.contiguous_format)
    weights = rest.new_zeros(rest.shape[-3:])
    for window in track(tiles, "tiles"):
        part = work(window)
        rises = (torch.arange(1, side + 1).clamp_max(16).square() for side in part.shape[-3:])
        depth, rows, columns = (rise.minimum(rise.flip(0)).to(rest) for rise in rises)
        fade = depth[:, None, None] * (rows[:, None] * columns)
        weights[window] += fade
        _part(result, window).lerp_(part, fade.div_(weights[window]))
    return result
