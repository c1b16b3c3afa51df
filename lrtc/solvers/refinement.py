"""The fixed-point iteration of a prior that improves its own output."""

from collections.abc import Callable

import torch
from torch import Tensor

from lrtc.observation import Observation
from lrtc.solvers.base import Iteration


class Refinement(Iteration):
    """X = prior(X). Each pass sees the data under another flip, and so has other quirks.

    From the pass `averaged_from` on, the estimate is the running mean of X.
    """

    def __init__(
        self,
        observation: Observation,
        start: Tensor,
        prior: Callable[[Tensor], Tensor],
        passes: int,
        averaged_from: int,
    ) -> None:
        super().__init__(observation, passes, 0.0)
        self.prior, self.averaged_from = prior, averaged_from
        self.X = self.mean = observation.project(start)

    @property
    def estimate(self) -> Tensor:
        return self.mean

    def step(self) -> None:
        A, mean = self.observation, self.mean
        self.X = self.prior(self.X)
        self.mean = mean.lerp(self.X, 1 / max(len(self.history) - self.averaged_from + 1, 1))
        misfit = torch.dist(A.degrade(self.X), A.values)
        self.record(misfit, self.X.dist(self.mean), self.mean.dist(mean))
