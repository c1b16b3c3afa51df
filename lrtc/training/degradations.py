"""Random gaps to train on. Each function gives a boolean mask of a shape (1, bands, side, side)."""

import torch
from torch import Tensor

from lrtc.training.random_fields import RandomFields

Shape = tuple[int, int, int, int]


def scattered(shape: Shape, random: RandomFields) -> Tensor:
    """Mostly with few entries observed, which is the hard case. Some take whole tubes."""
    host = random.host
    rate = host.uniform(0.35, 0.95) if host.random() < 0.13 else 0.035 * 10 ** host.random()
    bands = 1 if host.random() < (0.3 if shape[1] == 3 else 0.04) else shape[1]
    return ~random.chance(rate, 1, bands, *shape[2:]).expand(shape)


def blobs(shape: Shape, random: RandomFields) -> Tensor:
    """Like clouds, which last from one band to all."""
    width, lasting = random.log_uniform(2, 9, 1), random.log_uniform(0.3, 30, 1)
    field = random.field((1, shape[1] + 8, *shape[2:]), lasting, width, width)
    return field[:, : shape[1]] > random.host.uniform(0.4, 1.5)


def stripes(shape: Shape, random: RandomFields) -> Tensor:
    """Dead detectors: the same lines in all bands, or other ones in each."""
    lines = random.field(shape[:3], random.log_uniform(0.2, 2.5, 1)) > random.host.uniform(0.2, 1.6)
    return (lines[:, :1] if random.host.random() < 0.35 else lines)[..., None].expand(shape)


def lost_bands(shape: Shape, random: RandomFields) -> Tensor:
    lost = random.chance(random.host.uniform(0.08, 0.45), 1, shape[1], 1, 1)
    return lost.expand(shape)


def random_gaps(shape: Shape, random: RandomFields) -> Tensor:
    """Scattered entries, larger gaps, or both."""
    host, missing = random.host, torch.zeros(shape, dtype=torch.bool, device=random.device)
    while not 0.005 < float(missing.float().mean()) < 0.99:
        draw, missing = host.random(), torch.zeros_like(missing)
        if draw < 0.8:
            missing |= scattered(shape, random)
        if draw > 0.74:
            kinds = [blobs, blobs, stripes] + [lost_bands] * (2 if shape[1] > 3 else 0)
            missing |= kinds[host.integers(len(kinds))](shape, random)
    return missing
