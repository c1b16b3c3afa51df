"""Plug-and-play completion with a denoiser whose noise level falls."""

from collections.abc import Callable

import torch
from torch import Tensor

from lrtc.operators.smoothing import smooth
from lrtc.problem.masked_tensor import MaskedTensor

DUAL_STEP = 1.6
MOMENTUM = 0.25
AVERAGED = 6


class PlugAndPlay:
    """With E = P (O - Z) the misfit on observed entries and S a small blur, this iterates

        Z = Denoise(X, sigma);   U += 1.6 E;   X = Z + E + U + S E / S P + (Z - last Z) / 4

    Without the last two terms, that is ADMM. When few entries are observed, ADMM's smooth errors
    swing for dozens of iterations; spreading the misfit to the neighbours damps them.
    """

    def __init__(self, denoise: Callable[[Tensor, float], Tensor], start: Tensor) -> None:
        self.denoise, self.Z, self.U = denoise, start, torch.zeros_like(start)
        self.before = start
        self.changes: list[float] = []
        """For each step, the squared norm of how far Z moved."""

    def run(self, task: MaskedTensor, sigmas: list[float]) -> Tensor:
        """One step for each of `sigmas`. Gives the mean of the last few Z, which still jitter."""
        averaged = min(AVERAGED, len(sigmas) * 2 // 3)
        seen, total = (~task.missing).float(), torch.zeros_like(self.Z)
        density = smooth(seen) + (0.3 * seen.mean() + 1e-6)
        for left, sigma in zip(range(len(sigmas), 0, -1), sigmas, strict=True):
            E = (task.data - self.Z).mul_(seen)
            if self.changes:
                self.U.add_(E, alpha=DUAL_STEP)
            # Where all is observed, E alone already restores the data.
            X = (smooth(E) / density).mul_(1 - density.clamp_max(1)).add_(E).add_(self.U)
            X += self.before.lerp(self.Z, 1 + MOMENTUM)
            self.before, self.Z = self.Z, self.denoise(X, sigma)
            self.changes.append(float(self.Z.dist(self.before)) ** 2)
            if left <= averaged:
                total += self.Z
        return task.merged(total / averaged)
