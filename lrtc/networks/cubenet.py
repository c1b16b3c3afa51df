"""CubeNet: a denoiser for a whole stack of bands.

Its convolutions span neighbouring bands, and so follow motion and anatomy. What only distant bands
can tell, as with a still camera, reaches it through a low-rank filter of small patches.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lrtc.operators.band_statistics import PATCH, from_patches, to_patches
from lrtc.operators.smoothing import smooth
from picec.errors import InputError
from picec.networks.light import GAIN, centred, zeroed
from picec.networks.model import stack_inputs


@dataclass
class CubeNetSize:
    """Channels at 1/2, 1/4 and 1/8 of the resolution, and blocks on the way down and up."""

    name: ClassVar[str] = "cubenet"
    widths: Sequence[int] = (24, 48, 64)
    down: Sequence[int] = (1, 1, 1)
    up: Sequence[int] = (2, 1)

    def __post_init__(self) -> None:
        self.widths, self.down, self.up = map(tuple, (self.widths, self.down, self.up))
        if (len(self.widths), len(self.down), len(self.up)) != (3, 3, 2) or min(self.widths) < 1:
            raise InputError("model.widths and model.down need 3 values each, and model.up 2")

    def build(self) -> "CubeNet":
        return CubeNet(self)


def low_rank_filter(noisy: Tensor, sigma: Tensor) -> Tensor:
    """Each patch of (N, bands, H, W), as a matrix of bands by pixels, with its noise shrunk away.

    The shrinkage of singular values is the one that minimises the squared error for white noise
    (Gavish and Donoho, 2017).
    """
    count, bands = noisy.shape[:2]
    patches = to_patches(noisy).unflatten(0, (count, -1))
    mean = patches.mean(dim=-1, keepdim=True)
    patches = patches - mean
    powers, axes = torch.linalg.eigh(patches @ patches.mT / (PATCH * sigma) ** 2)
    ratio = bands / PATCH**2
    signal = ((powers - ratio - 1).clamp_min(0).square() - 4 * ratio).clamp_min(0).sqrt()
    filtered = mean + (axes * (signal / powers.clamp_min(1))[..., None, :]) @ axes.mT @ patches
    return from_patches(filtered, noisy.shape)


class Block(nn.Module):
    """A residual block whose first convolution spans three bands. Bands lie along the batch."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv3d(channels, channels, 3, padding=1)
        self.second = zeroed(channels, channels)

    def forward(self, x: Tensor, bands: int) -> Tensor:
        mixed = self.first(x.unflatten(0, (-1, bands)).transpose(1, 2)).relu_()
        return self.second(mixed.transpose(1, 2).flatten(0, 1)).add_(x)


class Level(nn.ModuleList):
    def __init__(self, channels: int, blocks: int) -> None:
        super().__init__(Block(channels) for _ in range(blocks))

    def forward(self, x: Tensor, bands: int) -> Tensor:
        for block in self:
            x = block(x, bands)
        return x


class CubeNet(nn.Module):
    multiple = PATCH

    def __init__(self, size: CubeNetSize) -> None:
        super().__init__()
        self.architecture, steps = size, list(pairwise(size.widths))
        self.halve = nn.ModuleList([nn.Conv2d(4, size.widths[0], 4, stride=2, padding=1)])
        self.halve.extend(nn.Conv2d(a, b, 3, stride=2, padding=1) for a, b in steps)
        self.down = nn.ModuleList(map(Level, size.widths, size.down))
        self.widen = nn.ModuleList(nn.ConvTranspose2d(b, a, 2, stride=2) for a, b in steps)
        self.up = nn.ModuleList(map(Level, size.widths, size.up))
        self.output = zeroed(size.widths[0], 4 * 2)

    def forward(self, noisy: Tensor, sigma: Tensor) -> Tensor:
        """`noisy` (N, bands, H, W) without white noise of the deviation `sigma` (N, 1, 1, 1)."""
        bands = noisy.shape[1]
        with torch.autocast(noisy.device.type, enabled=False):
            excess, detail = noisy - low_rank_filter(noisy, sigma), noisy - smooth(noisy)
        level = (GAIN * sigma.sqrt()).expand_as(noisy)
        planes = (centred(noisy), detail / (2 * sigma), excess / sigma, level)
        x = stack_inputs(self, *(plane.flatten(0, 1)[:, None] for plane in planes))

        skips = []
        for halve, blocks in zip(self.halve, self.down, strict=True):
            skips.append(x := blocks(halve(x), bands))
        for index in (1, 0):
            x = self.up[index](skips[index] + self.widen[index](x), bands)
        output = F.pixel_shuffle(self.output(x), 2).float()
        correction, share = (plane.reshape_as(noisy) for plane in output.unbind(1))
        return noisy + sigma * correction - (share / 2 + 0.7) * excess
