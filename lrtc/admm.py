"""The ADMM iteration of DAP-LRTC (section 3)."""

from typing import NamedTuple

import torch
from torch import Tensor

from lrtc.settings import Solver
from lrtc.thresholding import tsvt
from lrtc.transforms import TRANSFORMS


class Residuals(NamedTuple):
    """Norms of one iteration, relative to the spread of the observed entries."""

    data: float
    """P (Y - O)."""
    split: float
    """Y - Z."""
    change: float
    """Y less the Y before."""


class Admm:
    """With P the projection onto the observed entries O, this solves

        min lam TNN(Z) + Phi(X)   subject to   P X = O,   P X = P Y,   Y = Z

    by the updates

        Z = tSVT(Y + L3/b3, lam/b3)
        Y = (W (b2 X + L2) + b3 Z - L3) / (b2 W + b3)
        B = (b1 O - L1 + b2 P Y - L2) / (b1 + b2)
        X = B where observed, and the prior's fill elsewhere
        L1 += b1 (P X - O);   L2 += b2 P (X - Y);   L3 += b3 (Y - Z)

    The paper has W = P, under which X and Y never meet on a missing entry. Here W is 1 where
    observed and elsewhere the trust in the prior, which `pull` sets along with the fill. Without
    a pull, this is plain TNN completion. TNN is taken about the observed mean, so that the zero
    of the data's units does not matter.

    Tensors are float32, (bands, height, width). `start` is the first estimate; it holds O.
    """

    def __init__(self, start: Tensor, observed: Tensor, settings: Solver) -> None:
        self.settings, self.observed, self.b3 = settings, observed, settings.b3
        self.O = start * observed
        self.W = observed.to(start.dtype)
        self.X = self.Y = self.Z = start
        self.L1, self.L2, self.L3 = (torch.zeros_like(start) for _ in range(3))
        self.history: list[Residuals] = []
        values = start[observed]
        self.mean = float(values.mean())
        self.spread = float((values - self.mean).norm()) or 1.0

    @property
    def estimate(self) -> Tensor:
        return torch.where(self.observed, self.O, self.Y)

    @property
    def converged(self) -> bool:
        # The change alone would not do: under a small b3, the first iterates stand still.
        return bool(self.history) and max(self.history[-1]) < self.settings.tolerance

    def pull(self, where: Tensor, fill: Tensor, trust: float) -> None:
        """From now on, draw the missing entries `where` toward `fill`."""
        self.X = torch.where(where, fill, self.X)
        self.W = self.W.masked_fill(where, trust)

    def step(self) -> None:
        lam, b1, b2, b3 = self.settings.lam, self.settings.b1, self.settings.b2, self.b3
        transform, P, before = TRANSFORMS[self.settings.transform], self.observed, self.Y

        self.Z = self.mean + tsvt(self.Y + self.L3 / b3 - self.mean, lam / b3, transform)
        self.Y = (self.W * (b2 * self.X + self.L2) + b3 * self.Z - self.L3) / (b2 * self.W + b3)
        B = (b1 * self.O - self.L1 + b2 * self.Y - self.L2) / (b1 + b2)
        self.X = torch.where(P, B, self.X)
        self.L1 += b1 * (P * self.X - self.O)
        self.L2 += b2 * (P * (self.X - self.Y))
        self.L3 += b3 * (self.Y - self.Z)

        self.b3 = max(b3, min(b3 * self.settings.growth, b1))
        gaps = (P * self.Y - self.O, self.Y - self.Z, self.Y - before)
        self.history.append(Residuals(*(float(gap.norm()) / self.spread for gap in gaps)))

    def solve(self, until: int | None = None) -> None:
        """Step until the residuals are small, or up to iteration number `until`."""
        while len(self.history) < min(until or self.settings.iterations, self.settings.iterations):
            self.step()
            if self.converged:
                return
