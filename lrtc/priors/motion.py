"""The prior that a video shows the same things again, a little further on."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from lrtc.motion.planes import LONGEST_SIDE
from lrtc.motion.restoration import restore
from lrtc.priors.inpainters import Prior


@dataclass
class MotionPrior:
    """For holes and whole lost frames. What `estimate` holds inside them is ignored."""

    inpaint: Prior
    """For what no frame saw. It is shown one frame at a time."""

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        return self.with_deviation(estimate, missing, channels)[0]

    def with_deviation(
        self, estimate: Tensor, missing: Tensor, channels: int = 1
    ) -> tuple[Tensor, Tensor]:
        """The fill, and a guess of each entry's RMS error, which is right only up to a factor."""
        if len(estimate) == 3 and channels == 1 and (missing == missing[0]).all():
            channels = 3  # a colour picture
        holes = missing.unflatten(0, (-1, channels)).any(dim=1)
        if holes.all() or not holes.any() or max(estimate.shape[1:]) > LONGEST_SIDE:
            return estimate, missing * estimate.std(correction=0)

        def inpaint(picture: np.ndarray, hole: np.ndarray) -> np.ndarray:
            frame, gap = (torch.tensor(x, device=estimate.device) for x in (picture, hole))
            return self.inpaint(frame, gap.repeat(channels, 1, 1), channels).cpu().numpy()

        frames = estimate.unflatten(0, (-1, channels)).contiguous().cpu().numpy()
        fill, deviation = (
            torch.from_numpy(x).to(estimate.device)
            for x in restore(frames, holes.cpu().numpy(), inpaint)
        )
        fill = fill.flatten(0, 1)
        torch.where(missing, fill, estimate, out=fill)
        return fill, deviation.repeat_interleave(channels, dim=0).mul_(missing)
