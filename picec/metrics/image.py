"""Scores in float32, one per image: batches are (N, C, H, W) in [0, 1], holes boolean."""

import torch
from kornia.morphology import dilation
from torch import Tensor
from torchmetrics.functional import mean_absolute_error
from torchmetrics.functional.classification import binary_precision, binary_recall
from torchmetrics.functional.image import (
    peak_signal_noise_ratio,
    spectral_angle_mapper,
    structural_similarity_index_measure,
)

SSIM_WINDOW = 11
PERFECT_PSNR = 100.0
"""Stands in a mean for the infinite PSNR of a perfect fill, as in a blank sky."""


def psnr(result: Tensor, truth: Tensor, hole: Tensor | None = None) -> Tensor:
    """In dB with a peak of 1, over each image or over its `hole` alone."""
    pairs = _per_image(result, truth, hole)
    return torch.stack([peak_signal_noise_ratio(a, b, data_range=1.0) for a, b in pairs])


def l1(result: Tensor, truth: Tensor, hole: Tensor | None = None) -> Tensor:
    """The mean absolute error, over each image or over its `hole` alone."""
    return torch.stack([mean_absolute_error(a, b) for a, b in _per_image(result, truth, hole)])


def ssim(result: Tensor, truth: Tensor, hole: Tensor | None = None) -> Tensor:
    """With the 11 px Gaussian window, and without the padded border that torchmetrics counts."""
    with torch.autocast(result.device.type, enabled=False):
        _, similarity = structural_similarity_index_measure(
            result.float(), truth.float(), data_range=1.0, return_full_image=True
        )
    within = slice(SSIM_WINDOW // 2, -(SSIM_WINDOW // 2))
    inner = (..., within, within)
    pairs = _per_image(similarity[inner], truth[inner], None if hole is None else hole[inner])
    return torch.stack([values.mean() for values, _ in pairs])


def sam(result: Tensor, truth: Tensor) -> Tensor:
    """The mean angle in degrees between the pixels' spectra. One that is zero has none."""
    angles = spectral_angle_mapper(result.double(), truth.double(), reduction="none")
    return angles.nanmean(dim=(1, 2)).rad2deg().float()


def edge_scores(
    drawn: Tensor, edges: Tensor, hole: Tensor, tolerance: int = 0
) -> dict[str, Tensor]:
    """Precision, recall and F1 in the hole. An edge within `tolerance` pixels is a match."""
    predicted, true = (drawn > 0.5) & hole, (edges > 0.5) & hole
    window = torch.ones(2 * tolerance + 1, 2 * tolerance + 1, device=hole.device)
    near_predicted, near_true = (dilation(x.float(), window) > 0.5 for x in (predicted, true))
    precision = binary_precision(predicted, near_true, multidim_average="samplewise").reshape(-1)
    recall = binary_recall(near_predicted, true, multidim_average="samplewise").reshape(-1)
    f1 = 2 * precision * recall / (precision + recall).clamp_min(1e-12)
    return {"precision": precision, "recall": recall, "f1": f1}


def _per_image(result: Tensor, truth: Tensor, hole: Tensor | None) -> list[tuple[Tensor, Tensor]]:
    where = torch.ones_like(truth, dtype=torch.bool) if hole is None else hole.expand_as(truth)
    return [(a[at].float(), b[at].float()) for a, b, at in zip(result, truth, where, strict=True)]
