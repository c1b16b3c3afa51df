"""Transforms along the bands, under which a tensor's slices are close to low rank.

Tensors here are (bands, height, width). Every transform scales norms by the root of the number
of bands, as the unnormalised FFT does, so one threshold means the same under each.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Protocol

import torch
from torch import Tensor
from torch.nn import functional as F


class Transform(Protocol):
    def __call__(self, tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        """The transformed slices, and the function that takes such slices back."""


def fourier(tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """The t-SVD's transform. The slices that are left out are conjugates of these."""
    return torch.fft.rfft(tensor, dim=0), lambda slices: torch.fft.irfft(slices, len(tensor), dim=0)


def cosine(tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """The DCT-II, which unlike the FFT does not join the last band to the first."""
    return _orthogonal(cosine_basis(tensor), tensor)


class Principal:
    """The tensor's own principal components, refitted in each of the first calls.

    Then they stay, which makes the problem convex. Refitted without end, it need not converge.
    """

    REFITS = 40

    def __init__(self) -> None:
        self.calls = 0

    def __call__(self, tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        if self.calls < self.REFITS:
            self.axes = principal_axes(tensor)
        self.calls += 1
        return _orthogonal(self.axes, tensor)


def new_transform(name: str) -> Transform:
    """For one run of a solver."""
    return Principal() if name == "pca" else {"fft": fourier, "dct": cosine}[name]


def along_bands(matrix: Tensor, tensor: Tensor) -> Tensor:
    return (matrix @ tensor.flatten(-2)).unflatten(-1, tensor.shape[-2:])


def cosine_basis(tensor: Tensor) -> Tensor:
    index = torch.arange(len(tensor), dtype=torch.float64, device=tensor.device)
    return F.normalize((math.pi * index[:, None] * (index + 0.5) / len(tensor)).cos()).to(
        tensor.dtype
    )


def principal_axes(tensor: Tensor) -> Tensor:
    """Orthonormal rows, from the least energy to the most."""
    tubes = tensor.flatten(1)
    return torch.linalg.eigh((tubes @ tubes.T).double()).eigenvectors.T.to(tensor.dtype)


def _orthogonal(basis: Tensor, tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    scale = len(tensor) ** 0.5
    return along_bands(scale * basis, tensor), partial(along_bands, basis.T / scale)


def framelet(bands: int, levels: int) -> Tensor:
    """The undecimated cubic B-spline framelet with mirrored ends: W with W.T @ W = I."""
    root = math.sqrt(6)
    taps = [[1, 4, 6, 4, 1], [2, 4, 0, -4, -2], [-root, 0, 2 * root, 0, -root]]
    filters = torch.tensor([*taps, [-2, 4, 0, -4, 2], [1, -4, 6, -4, 1]]) / 16
    smooth, details = torch.eye(bands), []
    for level in range(levels):
        places = (torch.arange(bands) + 2**level * torch.arange(-2, 3)[:, None]) % (2 * bands)
        smooth, *detail = filters.matmul(
            smooth[places.minimum(2 * bands - 1 - places)].flatten(1)
        ).view(5, bands, bands)
        details += detail
    return torch.cat([smooth, *details])
