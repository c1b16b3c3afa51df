"""Singular value thresholding: the proximal step of the nuclear norm."""

import torch
from torch import Tensor

from lrtc.operators.transforms import Transform

SINGLE_RANGE = 500
"""Up to this ratio of a matrix's norm to the threshold, its Gram matrix is fine in float32."""
RESOLVED = 1e-5


def svt(matrices: Tensor, threshold: float) -> Tensor:
    """Lower every singular value of a batch of real or complex matrices by `threshold`.

    It decomposes the Gram matrices, which takes half the time of an SVD, and far less for a wide
    matrix. That squares the condition number, so small thresholds take float64.
    """
    if matrices.shape[1] > matrices.shape[2]:
        return svt(matrices.mT, threshold).mT
    if matrices.device.type != "cpu":
        return svt_by_products(matrices, threshold)
    entries = torch.view_as_real(matrices) if matrices.is_complex() else matrices
    norms = entries.flatten(1).norm(dim=1)
    wide = norms > SINGLE_RANGE * threshold
    double = torch.promote_types(matrices.dtype, torch.float64)
    result = torch.zeros_like(matrices)
    for chosen, dtype in ((~wide & (norms > threshold), matrices.dtype), (wide, double)):
        if chosen.any():
            result[chosen] = _shrunk(matrices[chosen].to(dtype), threshold).to(result.dtype)
    return result


def _shrunk(matrices: Tensor, threshold: float) -> Tensor:
    squares, vectors = torch.linalg.eigh(matrices @ matrices.mH)
    kept = (1 - threshold / squares.clamp_min(1e-30).sqrt()).clamp_min(0)
    first = int((kept == 0).sum(dim=1).min())  # the eigenvalues rise
    vectors, kept = vectors[..., first:], kept[:, None, first:]
    return (vectors * kept) @ (vectors.mH @ matrices)


def svt_by_products(matrices: Tensor, threshold: float) -> Tensor:
    """The same for wide matrices, from matrix products alone, and without reading any value.

    That suits a GPU, which decomposes a batch one matrix at a time, and in some builds of cuSOLVER
    gets complex ones wrong. With A = H U the polar decomposition, the result is
    (I + sign(H - threshold)) (A - threshold U) / 2.
    """
    polar = _sign(matrices)
    excess = matrices - threshold * polar
    shifted = excess @ polar.mH
    return (excess + _sign((shifted + shifted.mH) / 2) @ excess) / 2


def _sign(matrices: Tensor) -> Tensor:
    """Singular values above `RESOLVED` of the norm become 1, by scaled Newton-Schulz steps."""
    x, least = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-30), RESOLVED
    while least < 1 - 1e-6:
        # The gain that takes both ends of [least, 1] to the same value, with room for rounding.
        gain = min((3 / (1 + least + least**2)) ** 0.5, 1.7)
        x = x.baddbmm(x @ x.mH, x, beta=1.5 * gain, alpha=-0.5 * gain**3)
        least = 1.5 * gain * least - 0.5 * (gain * least) ** 3
    return x


def tsvt(tensor: Tensor, threshold: float, transform: Transform) -> Tensor:
    """Threshold each slice of a (bands, height, width) tensor under `transform` (equation 6)."""
    slices, back = transform(tensor)
    return back(svt(slices, threshold))
