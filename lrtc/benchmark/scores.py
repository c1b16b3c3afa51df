"""The paper's scores of one result, for data with a peak of 1."""

import math

import numpy as np
import torch
from torch import Tensor

from lrtc.problem.missing import as_frames
from picec.metrics import image as metrics


def _pictures(array: np.ndarray) -> Tensor:
    """(N, C, H, W): bands are grey pictures, unless there are three, which are one in colour."""
    frames = torch.from_numpy(np.ascontiguousarray(as_frames(array)))
    return frames.transpose(0, 1) if array.shape[2:] == (3,) else frames


def score(result: np.ndarray, truth: np.ndarray, missing: np.ndarray) -> dict[str, float]:
    """PSNR and SSIM are means over the damaged pictures. SAM is in degrees."""
    estimate, true, holes = map(_pictures, (result.clip(min(truth.min(), 0), 1), truth, missing))
    whole = [x.flatten(0, 1)[None] for x in (estimate, true, holes)]
    damaged = holes.flatten(1).any(dim=1)
    estimate, true = estimate[damaged].float(), true[damaged]
    wide = min(truth.shape[:2]) >= metrics.SSIM_WINDOW
    pairs = zip(estimate.split(1), true.split(1), strict=True)
    return {
        "PSNR": float(metrics.psnr(estimate, true).mean()),
        "SSIM": float(torch.cat([metrics.ssim(*pair) for pair in pairs]).mean())
        if wide
        else math.nan,
        "SAM": float(metrics.sam(*whole[:2])) if whole[0].shape[1] > 1 else math.nan,
        "missing PSNR": float(metrics.psnr(*whole)),
    }
