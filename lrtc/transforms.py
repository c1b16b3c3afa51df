"""Transforms along the bands, under which a tensor's slices are close to low rank.

Tensors here are (bands, height, width). Every transform scales norms by the root of the number
of bands, as the unnormalised FFT does, so one threshold means the same under each.
"""

from collections.abc import Callable
from typing import Protocol

import torch
from torch import Tensor


class Transform(Protocol):
    def __call__(self, tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        """The transformed slices, and the function that takes such slices back."""


def fourier(tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """The t-SVD's transform. The slices that are left out are conjugates of these."""
    return torch.fft.rfft(tensor, dim=0), lambda slices: torch.fft.irfft(slices, len(tensor), dim=0)


def principal(tensor: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """The tensor's own principal components, so each call refits them to the current estimate."""
    tubes, scale = tensor.flatten(1), len(tensor) ** 0.5
    basis = torch.linalg.eigh((tubes @ tubes.T).double()).eigenvectors.to(tensor.dtype)
    return (
        (scale * basis.T @ tubes).view_as(tensor),
        lambda slices: (basis / scale @ slices.flatten(1)).view_as(tensor),
    )


TRANSFORMS: dict[str, Transform] = {"fft": fourier, "pca": principal}
