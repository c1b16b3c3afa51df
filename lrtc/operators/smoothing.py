"""Smoothing along bands, rows and columns, which are the last three axes."""

import torch
from torch import Tensor

from lrtc.operators.tiling import Tiling, Window, by_tiles

AVERAGE_TILING = Tiling(2**21, 128, (8, 8, 8), (4, 4))


def smooth(stacks: Tensor, times: int = 1, axes: tuple[int, ...] = (-3, -2, -1)) -> Tensor:
    """A binomial filter, of variance `times` / 2 along each of the `axes`."""
    for axis in axes * times:
        length = stacks.shape[axis]
        padded = torch.cat([stacks.narrow(axis, 0, 1), stacks, stacks.narrow(axis, -1, 1)], axis)
        around = padded.narrow(axis, 0, length).lerp(padded.narrow(axis, 2, length), 0.5)
        stacks = around.lerp_(stacks, 0.5)
    return stacks


def local_average(data: Tensor, missing: Tensor, fallback: Tensor) -> Tensor:
    """A normalised convolution: narrow where samples are near, else wider, else the `fallback`."""
    narrow = smooth(torch.stack([data.masked_fill(missing, 0), (~missing).to(data.dtype)]))
    for total, weight in (smooth(narrow, 3), narrow):
        fallback = (total + 0.003 * fallback) / (weight + 0.003)
    return torch.where(missing, fallback, data)


def average_of_neighbours(estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
    """The same in tiles around the gaps, as a prior."""

    def tile(window: Window) -> Tensor:
        return local_average(estimate[window], missing[window], estimate[window])

    return by_tiles(tile, estimate, AVERAGE_TILING(missing))
