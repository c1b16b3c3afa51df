"""The ADMM iteration of DAP-LRTC (section 3)."""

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
        X = the prior's restoration, for which A X = B
        L1 += b1 (B - O);   L2 += b2 (B - A Y);   L3 += b3 (Y - Z)

    The paper has W = 0, under which X and Y never meet on a missing entry. Here W is the trust in
    the prior, which `pull` sets along with X. Without a pull, this is plain TNN completion. TNN is
    taken about the observed mean, so that the zero of the data's units does not matter.

    Tensors are float32, (bands, height, width).
    """

    def __init__(self, observation: Observation, start: Tensor, settings: Solver) -> None:
        super().__init__(observation, settings.iterations, settings.tolerance)
        self.settings, self.b3 = settings, settings.b3
        self.transform = new_transform(settings.transform)
        self.X = self.Y = self.Z = start
        self.B = observation.values
        self.W, self.L3 = torch.zeros_like(start), torch.zeros_like(start)
        self.L1, self.L2 = torch.zeros_like(self.B), torch.zeros_like(self.B)

    @property
    def estimate(self) -> Tensor:
        return self.observation.project(self.Y)

    def pull(self, where: Tensor, fill: Tensor, trust: float) -> None:
        """From now on, draw the entries `where` toward `fill`."""
        self.X = torch.where(where, fill, self.X)
        self.W.masked_fill_(where, trust)

    def step(self) -> None:
        lam, b1, b2, b3 = self.settings.lam, self.settings.b1, self.settings.b2, self.b3
        A, before = self.observation, self.Y

        self.Z = A.mean + tsvt(self.Y + self.L3 / b3 - A.mean, lam / b3, self.transform)
        right = A.adjoint(b2 * self.B + self.L2) + b2 * self.W * self.X + b3 * self.Z - self.L3
        self.Y = A.solve(right, b2, b2 * self.W + b3)
        AY = A.degrade(self.Y)
        self.B = (b1 * A.values - self.L1 + b2 * AY - self.L2) / (b1 + b2)
        self.L1 += b1 * (self.B - A.values)
        self.L2 += b2 * (self.B - AY)
        self.L3 += b3 * (self.Y - self.Z)

        self.b3 = max(b3, min(b3 * self.settings.growth, b1))
        self.record(AY.dist(A.values), self.Y.dist(self.Z), self.Y.dist(before))
