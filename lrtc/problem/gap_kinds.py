"""The kinds of missing entry. What restores one kind well can be poor at another."""

import math
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from lrtc.problem.masked_tensor import MaskedTensor

T = TypeVar("T")

FLUKE = 1e-7
"""A patch of missing entries that scattering gives less often than this is a hole."""
FRAGMENTS = 0.03
"""Up to this share of the holes, a few single gaps are their crumbs, and no kind of their own."""


class Gaps(NamedTuple, Generic[T]):
    """One value for each kind."""

    seen: T
    """In holes, at pixels that some other band observed. Low rank is good at these."""
    unseen: T
    """In holes through all bands, where low rank is weak."""
    scattered: T
    lost: T
    """In bands or frames of which nothing was observed."""


def split_gaps(tensor: MaskedTensor) -> Gaps[Tensor]:
    """The wanted entries, by their kind."""
    wanted, lost = tensor.wanted, tensor.lost_bands
    holes = torch.zeros_like(wanted)
    found = _holes(*(x[~lost].cpu().numpy() for x in (wanted, ~tensor.missing)))
    holes[~lost] = torch.from_numpy(found).to(holes.device)
    lost = lost[:, None, None]
    rest = wanted & ~holes & ~lost
    if int(rest.count_nonzero()) < min(
        FRAGMENTS * int(holes.count_nonzero()), 0.002 * rest.numel()
    ):
        holes |= rest
    through = (holes | lost).all(dim=0)[None].float()
    tubes = holes & (F.max_pool2d(through, 9, 1, 4) > 0)  # with the rims, which differ by band
    return Gaps(holes & ~tubes, tubes, rest & ~holes, wanted & lost)


def _holes(missing: np.ndarray, observed: np.ndarray) -> np.ndarray:
    # Beside an observed entry, holes are rare and scattered gaps as common as anywhere.
    beside = min(
        (np.count_nonzero(gap[:, 1:] & known[:, :-1]) + 1) / (np.count_nonzero(known[:, :-1]) + 2)
        for gap, known in ((missing, observed), (missing.swapaxes(1, 2), observed.swapaxes(1, 2)))
    )
    count = min(math.log(FLUKE) / math.log(beside), missing[0].size + 1)
    side, run = math.ceil(math.sqrt(count)) | 1, math.ceil(count) | 1
    shapes = [
        (rows, columns)
        for rows, columns in ((side, side), (1, run), (run, 1))
        if rows <= missing.shape[1] and columns <= missing.shape[2]
    ]
    holes = np.zeros_like(missing)
    for band, hole in zip(missing.view(np.uint8), holes.view(np.uint8), strict=True):
        for shape in shapes if band.any() else []:
            hole |= cv2.morphologyEx(
                band, cv2.MORPH_OPEN, np.ones(shape, np.uint8), borderValue=(0,)
            )
        hole[:] = cv2.dilate(hole, np.ones((3, 3), np.uint8)) & band  # a ragged rim belongs to it
    return holes
