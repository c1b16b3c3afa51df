"""Denoisers of a whole tensor (bands, height, width), each around one network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lrtc.networks.cubenet import low_rank_filter
from lrtc.networks.running import band_by_band
from lrtc.operators.band_statistics import PATCH
from lrtc.operators.transforms import along_bands, cosine_basis, principal_axes

MOST_PICTURES = 12
MOST_LOCAL = 32
CONTRAST = 0.4
LOCAL_NOISE = 0.3
"""As a share of the noise that the network was told of."""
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


def _shifted(
    work: Callable[[Tensor], Tensor], stack: Tensor, rng: np.random.Generator, room: int = 0
) -> Tensor:
    """`work` on `stack`, mirrored out to whole patches at a random offset, with `room` to spare."""
    inner = [slice(None)]
    for axis in (1, 2):
        side = stack.shape[axis]
        spare = -side % PATCH + room
        before = int(rng.integers(spare + 1))
        mirrored = np.pad(np.arange(side), (before, spare - before), "symmetric")
        stack = stack.index_select(axis, torch.from_numpy(mirrored).to(stack.device))
        inner.append(slice(before, before + side))
    return work(stack)[tuple(inner)]


@dataclass
class Flipping(ABC):
    """Under another flip and offset at each call, so that a network's quirks average out."""

    network: Any
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def __call__(self, noisy: Tensor, sigma: float) -> Tensor:
        flips = [axis for axis in range(3) if self.rng.integers(2)]
        return self.denoise(noisy.flip(flips), sigma).flip(flips)

    @abstractmethod
    def denoise(self, noisy: Tensor, sigma: float) -> Tensor: ...


class EigenDenoiser(Flipping):
    """The leading principal components as pictures, with the others shrunk. It suits spectra.

    A small patch holds fewer materials than the whole, so each then loses its weak components.
    """

    def denoise(self, noisy: Tensor, sigma: float) -> Tensor:
        mean = noisy.mean(dim=(1, 2), keepdim=True)
        axes = principal_axes(noisy - mean).flip(0)
        # An axis has no sign of its own, and rounding must not choose one.
        axes = axes * axes.gather(1, axes.abs().argmax(dim=1, keepdim=True)).sign()
        axes = axes * torch.from_numpy(self.rng.choice([-1, 1], (len(axes), 1))).to(axes)
        pictures = along_bands(axes, noisy - mean)
        spread = pictures.square().mean(dim=(1, 2), keepdim=True).sqrt()
        result = pictures * (spread.square() / (spread.square() + sigma**2))
        if count := min(int((spread > 0.5 * sigma).sum()), MOST_PICTURES):
            gain = (CONTRAST / spread[:count]).clamp_max(0.15 / sigma)
            denoised = band_by_band(self.network, gain * pictures[:count] + 0.5, gain * sigma)
            result[:count] = (denoised - 0.5) / gain
        level = noisy.new_full((1, 1, 1, 1), LOCAL_NOISE * sigma)
        result[:MOST_LOCAL] = _shifted(
            lambda x: low_rank_filter(x[None], level)[0], result[:MOST_LOCAL], self.rng, PATCH
        )
        return mean + along_bands(axes.T, result)


class CubeDenoiser(Flipping):
    def denoise(self, noisy: Tensor, sigma: float) -> Tensor:
        gain = max(LEAST_SIGMA / sigma, 1)  # faint data, as beside a hot pixel
        level, mean = noisy.new_full((1, 1, 1, 1), gain * sigma), noisy.mean()
        stack = _shifted(
            lambda x: self.network(x[None], level)[0], mean.lerp(noisy, gain), self.rng
        )
        return mean.lerp(stack, 1 / gain)
