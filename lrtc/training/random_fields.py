"""Random numbers and smooth random fields, drawn on the training device from one seed."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor


class RandomFields:
    def __init__(self, seed: Sequence[int], device: torch.device) -> None:
        self.host, self.device = np.random.default_rng(seed), device
        self.generator = torch.Generator(device).manual_seed(int(self.host.integers(2**62)))

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.empty(shape, device=self.device).uniform_(low, high, generator=self.generator)

    def log_uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return self.uniform(math.log(low), math.log(high), *shape).exp_()

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, device=self.device, generator=self.generator)

    def chance(self, probability: float | Tensor, *shape: int) -> Tensor:
        return self.uniform(0, 1, *shape) < probability

    def field(self, shape: Sequence[int], *lengths: Tensor) -> Tensor:
        """Noise of unit variance, blurred by `lengths` along the last axes, which wrap around.

        Each length broadcasts against `shape`. Slopes are about 0.7 over the length.
        """
        axes = tuple(range(-len(lengths), 0))
        exponent = torch.zeros((), device=self.device)
        for axis, length in zip(axes, lengths, strict=True):
            frequency = torch.fft.fftfreq(shape[axis], 1 / math.tau, device=self.device)
            exponent = exponent + (length * frequency.view(-1, *[1] * (-1 - axis))).square()
        gain = (-exponent / 2).exp()
        gain = gain * gain.square().mean(axes, keepdim=True).rsqrt()
        spectrum = torch.fft.rfftn(self.normal(*shape), dim=axes) * gain[..., : shape[-1] // 2 + 1]
        return torch.fft.irfftn(spectrum, shape[axes[0] :], axes)

    def curves(self, count: int, each: int, points: int, length: Tensor) -> Tensor:
        """(count, each, points), smooth over `length` points and not periodic."""
        return self.field((count, each, 2 * points + 128), length)[..., :points]
