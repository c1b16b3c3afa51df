"""Denoisers of a whole tensor (bands, height, width), each around one network."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lrtc.networks.running import band_by_band
from lrtc.transforms import along_bands, cosine_basis, principal_axes

MOST_COMPONENTS = 8
LEAST_SIGMA = 0.01
"""That the networks were trained on."""


@dataclass
class BandDenoiser:
    """Each band on its own. Three are a colour picture, taken as brightness and two chromas."""

    network: Any

    def __call__(self, noisy: Tensor, sigma: float) -> Tensor:
        level = torch.tensor(sigma, device=noisy.device)
        if len(noisy) != 3:
            return band_by_band(self.network, noisy, level)
        basis = cosine_basis(noisy) / 3**0.5
        opponents = along_bands(basis, noisy - 0.5) + 0.5
        denoised = band_by_band(self.network, opponents, level / 3**0.5)
        return along_bands(3 * basis.T, denoised - 0.5) + 0.5


@dataclass
class EigenDenoiser:
    """The leading principal components as pictures, with the others shrunk. It suits spectra."""

    network: Any

    def __call__(self, noisy: Tensor, sigma: float) -> Tensor:
        mean = noisy.mean(dim=(1, 2), keepdim=True)
        axes = principal_axes(noisy - mean).flip(0)
        # An axis has no sign of its own, and rounding must not choose one.
        axes = axes * axes.gather(1, axes.abs().argmax(dim=1, keepdim=True)).sign()
        pictures = along_bands(axes, noisy - mean)
        spread = pictures.square().mean(dim=(1, 2), keepdim=True).sqrt()
        result = pictures * (spread.square() / (spread.square() + sigma**2))
        if count := min(int((spread > 0.6 * sigma).sum()), MOST_COMPONENTS):
            gain = (0.2 / spread[:count]).clamp_max(0.15 / sigma)  # to a photo's contrast
            denoised = band_by_band(self.network, gain * pictures[:count] + 0.5, gain * sigma)
            result[:count] = (denoised - 0.5) / gain
        return mean + along_bands(axes.T, result)


@dataclass
class CubeDenoiser:
    """CubeNet, under another flip and offset at each call, so that its quirks average out."""

    network: Any
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def __call__(self, noisy: Tensor, sigma: float) -> Tensor:
        flips = [axis for axis in range(3) if self.rng.integers(2)]
        stack, inner = noisy.flip(flips), [slice(None)]
        for axis in (1, 2):
            side = stack.shape[axis]
            spare = -side % self.network.multiple
            before = int(self.rng.integers(spare + 1))
            mirrored = np.pad(np.arange(side), (before, spare - before), "symmetric")
            stack = stack.index_select(axis, torch.from_numpy(mirrored).to(stack.device))
            inner.append(slice(before, before + side))
        gain = max(LEAST_SIGMA / sigma, 1)  # faint data, as beside a hot pixel
        level, mean = torch.full((1, 1, 1, 1), gain * sigma, device=noisy.device), stack.mean()
        denoised = self.network(mean.lerp(stack, gain)[None], level)[0]
        return mean.lerp(denoised, 1 / gain)[tuple(inner)].flip(flips)
