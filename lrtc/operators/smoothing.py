"""Smoothing along bands, rows and columns, which are the last three axes."""

import torch
from torch import Tensor

from picec.guides.push_pull import smooth_fill


def smooth(stacks: Tensor, times: int = 1, axes: tuple[int, ...] = (-3, -2, -1)) -> Tensor:
    """A binomial filter, of variance `times` / 2 along each of the `axes`."""
    for axis in axes * times:
        length = stacks.shape[axis]
        padded = torch.cat([stacks.narrow(axis, 0, 1), stacks, stacks.narrow(axis, -1, 1)], axis)
        around = padded.narrow(axis, 0, length).lerp(padded.narrow(axis, 2, length), 0.5)
        stacks = around.lerp_(stacks, 0.5)
    return stacks


def interpolated(data: Tensor, missing: Tensor) -> Tensor:
    """Stacks (N, bands, H, W) filled by a normalised convolution, as narrow as samples allow."""
    fallback = smooth_fill(data, missing)
    empty = missing.flatten(2).all(dim=2)[..., None, None]
    if empty.any():  # such bands begin as a mean of the nearest others
        place = torch.arange(data.shape[1]).to(data)
        nearness = ((place[:, None] - place).abs() + 0.01) ** -3 * ~empty[:, None, :, 0, 0]
        nearness = nearness / nearness.sum(dim=2, keepdim=True).clamp_min(1e-30)
        fallback = torch.where(empty, (nearness @ fallback.flatten(2)).view_as(data), fallback)
    narrow = smooth(torch.stack([data.masked_fill(missing, 0), (~missing).to(data.dtype)]))
    for total, weight in (smooth(narrow, 3), narrow):
        fallback = (total + 0.003 * fallback) / (weight + 0.003)
    return torch.where(missing, fallback, data)
