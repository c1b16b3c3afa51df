"""Plug-and-play completion with a denoiser whose noise level falls."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from lrtc.operators.smoothing import smooth
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.solvers.base import Iteration

DUAL_STEP = 1.6
MOMENTUM = 0.25
AVERAGED = 6


class PlugAndPlay(Iteration):
    """With E = P (O - Z) the misfit on observed entries and S a small blur, this iterates

        Z = Denoise(X, sigma);   U += 1.6 E;   X = Z + E + U + S E / S P + (Z - last Z) / 4

    Without the last two terms, that is ADMM. When few entries are observed, ADMM's smooth errors
    swing for dozens of iterations; spreading the misfit to the neighbours damps them. Z keeps
    jittering, so the estimate is the mean of the last few.
    """

    observation: MaskedTensor

    def __init__(
        self, tensor: MaskedTensor, start: Tensor, denoise: Callable[[Tensor, float], Tensor]
    ) -> None:
        super().__init__(tensor, 0, 0.0)
        self.denoise, self.U = denoise, torch.zeros_like(start)
        self.Z = self.before = self.mean = start
        self.sigmas: list[float] = []

    @property
    def estimate(self) -> Tensor:
        return self.observation.project(self.mean)

    def anneal(self, tensor: MaskedTensor, sigmas: Sequence[float]) -> Tensor:
        """Go on for one step at each of `sigmas`, with what `tensor` has observed."""
        self.observation, self.sigmas = tensor, [*self.sigmas, *sigmas]
        self.iterations = len(self.sigmas)
        self.first_averaged = self.iterations - max(min(AVERAGED, len(sigmas) * 2 // 3), 1)
        seen = (~tensor.missing).float()
        density = smooth(seen) + (0.3 * seen.mean() + 1e-6)
        # Where all is observed, E alone already restores the data.
        self.spreading = (1 - density).clamp_min_(0).div_(density)
        self.solve()
        return self.estimate

    def step(self) -> None:
        index, A, mean = len(self.history), self.observation, self.mean
        E = A.degrade(A.values - self.Z)
        if index:
            self.U.add_(E, alpha=DUAL_STEP)
        X = smooth(E).mul_(self.spreading).add_(E).add_(self.U)
        X += self.before.lerp(self.Z, 1 + MOMENTUM)
        self.before, self.Z = self.Z, self.denoise(X, self.sigmas[index])
        self.mean = mean.lerp(self.Z, 1 / max(index - self.first_averaged + 1, 1))
        self.record(A.degrade(self.Z).dist(A.values), self.Z.dist(X), self.mean.dist(mean))
