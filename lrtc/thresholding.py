"""Singular value thresholding: the proximal step of the nuclear norm."""

import torch
from torch import Tensor

from lrtc.transforms import Transform


def svt(matrices: Tensor, threshold: float) -> Tensor:
    """Lower every singular value of a batch of real or complex matrices by `threshold`."""
    u, values, vh = torch.linalg.svd(matrices, full_matrices=False)
    return (u * (values - threshold).clamp_min(0)[..., None, :]) @ vh


def tsvt(tensor: Tensor, threshold: float, transform: Transform) -> Tensor:
    """Threshold each slice of a (bands, height, width) tensor under `transform` (equation 6)."""
    slices, back = transform(tensor)
    return back(svt(slices, threshold))
