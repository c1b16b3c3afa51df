"""The ADMM iteration of DAP-LRTC (section 3)."""

from collections.abc import Callable, Container

import torch
from torch import Tensor

from lrtc.observation import Observation
from lrtc.operators.svt import tsvt
from lrtc.operators.transforms import new_transform
from lrtc.settings import Solver
from lrtc.solvers.base import Iteration


class Admm(Iteration):
    """With A the degradation and O what was observed, this solves

        min lam TNN(Z) + Phi(X)   subject to   A X = O,   A X = A Y,   Y = Z

    by the updates

        Z = tSVT(Y + L3/b3, lam/b3)
        Y = (b2 A*A + b2 W + b3)^-1 (A* (b2 B + L2) + b2 W X + b3 Z - L3)
        B = (b1 O - L1 + b2 A Y - L2) / (b1 + b2)
        X = prior(Y, moved so that A Y = B)
        L1 += b1 (B - O);   L2 += b2 (B - A Y);   L3 += b3 (Y - Z)

    A prior keeps what is measured, so B is A X. W is the `trust` in it. The paper has W = 0, under
    which X and Y never meet on a missing entry, and Y is plain TNN completion. X is renewed in the
    iterations `when`, by default in all; after the last of them the problem is convex. TNN is
    taken about the observed mean, so that the zero of the data's units does not matter.

    Tensors are float32, (bands, height, width).
    """

    def __init__(
        self,
        observation: Observation,
        start: Tensor,
        settings: Solver,
        prior: Callable[[Tensor], Tensor] | None = None,
        trust: Tensor | float = 0.0,
        when: Container[int] | None = None,
    ) -> None:
        super().__init__(observation, settings.iterations, settings.tolerance)
        self.settings, self.b3 = settings, settings.b3
        self.transform = new_transform(settings.transform)
        self.prior, self.W, self.when = prior, trust, when
        self.X = self.Y = self.Z = start
        self.B = observation.values
        self.L1, self.L2, self.L3 = map(torch.zeros_like, (self.B, self.B, start))

    @property
    def estimate(self) -> Tensor:
        return self.observation.project(self.Y)

    def step(self) -> None:
        lam, b1, b2, b3 = self.settings.lam, self.settings.b1, self.settings.b2, self.b3
        A, before = self.observation, self.Y

        self.Z = A.mean + tsvt(self.Y + self.L3 / b3 - A.mean, lam / b3, self.transform)
        right = A.adjoint(b2 * self.B + self.L2) + b2 * self.W * self.X + b3 * self.Z - self.L3
        self.Y = A.solve(right, b2, b2 * self.W + b3)
        AY = A.degrade(self.Y)
        self.B = (b1 * A.values - self.L1 + b2 * AY - self.L2) / (b1 + b2)
        if self.prior and (self.when is None or len(self.history) in self.when):
            self.X = self.prior(self.Y + A.solve(A.adjoint(self.B - AY), 1.0, 1e-6))
        self.L1 += b1 * (self.B - A.values)
        self.L2 += b2 * (self.B - AY)
        self.L3 += b3 * (self.Y - self.Z)

        self.b3 = max(b3, min(b3 * self.settings.growth, self.settings.b3_limit))
        self.record(AY.dist(A.values), self.Y.dist(self.Z), self.Y.dist(before))
