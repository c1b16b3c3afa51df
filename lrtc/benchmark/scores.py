"""The scores of one result, for data with a peak of 1."""

import math

import cv2
import numpy as np
import torch
from scipy.stats import spearmanr
from torch import Tensor

from lrtc.problem.missing import as_frames
from picec.metrics import image as metrics
from picec.utils.arrays import to_bytes

RANKED = 10**6
"""At most this many entries enter a rank correlation."""


def _pictures(array: np.ndarray) -> Tensor:
    """(N, C, H, W): bands are grey pictures, unless there are three, which are one in colour."""
    frames = torch.from_numpy(np.ascontiguousarray(as_frames(array)))
    return frames.transpose(0, 1) if array.shape[2:] == (3,) else frames


def score(result: np.ndarray, truth: np.ndarray, missing: np.ndarray) -> dict[str, float]:
    """PSNR and SSIM are means over the damaged pictures. SAM is in degrees."""
    result = result.clip(min(truth.min(), 0), 1)
    estimate, true, holes = map(_pictures, (result, truth, missing))
    whole = [x.flatten(0, 1)[None] for x in (estimate, true, holes)]
    damaged = holes.flatten(1).any(dim=1)
    estimate, true = estimate[damaged].float(), true[damaged]
    wide = min(truth.shape[:2]) >= metrics.SSIM_WINDOW
    pairs = zip(estimate.split(1), true.split(1), strict=True)
    return {
        "PSNR": float(metrics.psnr(estimate, true).clamp(max=metrics.PERFECT_PSNR).mean()),
        "SSIM": float(torch.cat([metrics.ssim(*pair) for pair in pairs]).mean())
        if wide
        else math.nan,
        "SAM": float(metrics.sam(*whole[:2])) if whole[0].shape[1] > 1 else math.nan,
        "missing PSNR": min(float(metrics.psnr(*whole)), metrics.PERFECT_PSNR),
        "flicker": flicker(result, truth, missing),
    }


def flicker(result: np.ndarray, truth: np.ndarray, missing: np.ndarray) -> float:
    """The mean change of the error from frame to frame, in 255ths, where either one was filled.

    It follows the truth's optical flow, so a fill that is wrong but moves with the scene has none.
    """
    errors, holes = as_frames(result - truth), np.asarray(as_frames(missing).any(axis=1))
    if len(errors) <= 3:  # the colours of one picture
        return math.nan
    grey = to_bytes(as_frames(truth).mean(axis=1))
    height, width = grey.shape[1:]
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    changes = []
    for now in range(1, len(errors)):
        if not holes[now - 1 : now + 1].any():
            continue
        source = grid + cv2.calcOpticalFlowFarneback(
            grey[now], grey[now - 1], np.zeros_like(grid), 0.5, 3, 15, 3, 5, 1.1, 0
        )
        planes = np.array([holes[now - 1], *errors[now - 1]], np.float32)
        hole, *before = (
            cv2.remap(plane, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for plane in planes
        )
        changes.append(np.abs(errors[now] - before).mean(axis=0)[holes[now] | (hole > 0.5)])
    return 255 * float(np.concatenate(changes).mean())


def calibration(uncertainty: np.ndarray, errors: np.ndarray) -> dict[str, float]:
    """How well the stated errors of the filled entries match their true `errors`."""
    some = np.random.default_rng(0).choice(len(errors), min(len(errors), RANKED), replace=False)
    stated, true = uncertainty[some], np.abs(errors[some])
    varied = np.ptp(stated) and np.ptp(true)
    return {
        "within 2 sigma, %": 100 * float(np.mean(np.abs(errors) <= 2 * uncertainty)),
        "rank correlation": float(spearmanr(stated, true).statistic) if varied else math.nan,
    }
