"""The t-product algebra of section 2, on real tensors of height x width x bands."""

from typing import NamedTuple

import torch
from torch import Tensor

from lrtc.operators.svt import tsvt
from lrtc.operators.transforms import fourier


class TSVD(NamedTuple):
    u: Tensor
    s: Tensor
    v: Tensor


def t_product(a: Tensor, b: Tensor) -> Tensor:
    """Definition 1: a matrix product in which tubes multiply by circular convolution."""
    (left, back), (right, _) = (fourier(x.movedim(2, 0)) for x in (a, b))
    return back(left @ right).movedim(0, 2)


def t_transpose(a: Tensor) -> Tensor:
    """Transpose each frontal slice, and reverse all but the first."""
    return a.transpose(0, 1).flip(2).roll(1, 2)


def t_identity(size: int, bands: int, dtype: torch.dtype | None = None) -> Tensor:
    """Definition 2."""
    identity = torch.zeros(size, size, bands, dtype=dtype)
    identity[..., 0].fill_diagonal_(1)
    return identity


def t_svd(a: Tensor) -> TSVD:
    """Theorem 1: `a = u * s * t_transpose(v)` with orthogonal u and v and an f-diagonal s."""
    slices, back = fourier(a.movedim(2, 0))
    u, values, vh = torch.linalg.svd(slices)
    # The inverse FFT drops imaginary parts of these slices, so their factors must be real.
    for k in {0} if a.shape[2] % 2 else {0, len(slices) - 1}:
        u[k], values[k], vh[k] = torch.linalg.svd(slices[k].real)
    s = torch.zeros_like(slices)
    s.diagonal(dim1=1, dim2=2).copy_(values)
    return TSVD(*(back(factor).movedim(0, 2) for factor in (u, s, vh.mH.resolve_conj())))


def tubal_rank(a: Tensor) -> int:
    """Definition 3: the number of singular tubes that are not zero, to rounding error."""
    largest = _singular_values(a).amax(dim=0)
    return int((largest > largest[0] * max(a.shape) * torch.finfo(a.dtype).eps).sum())


def tnn(a: Tensor) -> Tensor:
    """Definition 4, divided by the number of bands: the mean nuclear norm of the FFT's slices."""
    return _singular_values(a).sum() / a.shape[2]


def prox_tnn(a: Tensor, threshold: float) -> Tensor:
    """The minimiser of `threshold * tnn(z) + |z - a|^2 / 2`."""
    return tsvt(a.movedim(2, 0), threshold, fourier).movedim(0, 2)


def _singular_values(a: Tensor) -> Tensor:
    return torch.linalg.svdvals(torch.fft.fft(a).movedim(2, 0))
