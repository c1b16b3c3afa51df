"""A smooth fill of holes: the start for the light generators, the colour map and the solvers."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F


def smooth_fill(image: Tensor, hole: Tensor) -> Tensor:
    """Fill `image` (N, C, H, W) where the boolean `hole` (N, 1 or C, H, W) is set.

    This is push-pull interpolation: known values are averaged down a pyramid, and each level
    takes what it lacks from the level above. A plane with no known value comes out as zero.
    """
    weight = (~hole).to(image.dtype)
    return _push_pull(torch.where(hole, 0, image), weight)


def smooth_picture(picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The same for float32 (H, W, C) and a hole (H, W)."""
    if not hole.any():
        return picture
    planes = torch.from_numpy(picture)[None].permute(0, 3, 1, 2)
    return smooth_fill(planes, torch.tensor(hole)[None, None])[0].permute(1, 2, 0).numpy()


def _push_pull(weighted: Tensor, weight: Tensor) -> Tensor:
    """The same for values that are known in part: `weighted` is them times `weight`, 0 to 1."""
    height, width = weighted.shape[-2:]
    if height == width == 1:
        return weighted / weight.clamp_min(1e-12)
    coarse_weighted, coarse_weight = (
        F.avg_pool2d(level, 2, ceil_mode=True, divisor_override=2) for level in (weighted, weight)
    )
    # Half-known cells count as fully known, which keeps the fill close to the hole's rim.
    excess = coarse_weight.clamp_min(1)
    coarse = _push_pull(coarse_weighted / excess, coarse_weight / excess)
    guess = F.interpolate(coarse, scale_factor=2, mode="bilinear")[..., :height, :width]
    return torch.addcmul(weighted, 1 - weight, guess)
