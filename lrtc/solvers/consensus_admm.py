"""The ADMM iteration behind the compared methods, which differ only in their regularisers."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor

from lrtc.observation import Observation
from lrtc.settings import LowRank
from lrtc.solvers.base import Iteration
from lrtc.solvers.regularizers import Agreement, Regularizer

BALANCE = 1.5
ROUNDING = 2e-5
FIRST_THRESHOLD = 0.3
"""For a rising mu, as a share of the start's norm under the transform."""


class ConsensusAdmm(Iteration):
    """For regularisers f(K X), this solves

        min sum f(Z)   subject to   Z = K X for each,   A X = O

    by the updates

        Z = prox of f / mu at K X + L / mu
        X = (sum K*K)^-1 sum K* (Z - L / mu),  projected onto A X = O
        L += mu (K X - Z)

    Where some K*K is a filter and not the identity, the inverse is one FFT, and the constraint
    becomes a further term. X is kept about the observed mean. Z is over-relaxed, and mu moves
    to keep the split and the change alike. The published schedules raise mu without end, and
    freeze short of the minimum. For some that is the better estimate, so a `rising` mu does it too.
    """

    def __init__(
        self,
        observation: Observation,
        start: Tensor,
        regularizers: Sequence[Regularizer],
        settings: LowRank,
    ) -> None:
        super().__init__(observation, settings.iterations, settings.tolerance)
        self.X, self.mu, self.settings = start - observation.mean, settings.mu or 1.0, settings
        self.rising = settings.rising
        if self.rising:
            self.mu = 1 / max(FIRST_THRESHOLD * len(start) ** 0.5 * float(self.X.norm()), 1)
        self.agreement, self.regularizers = Agreement(observation), list(regularizers)
        if any(isinstance(f.gram(start), Tensor) for f in regularizers):
            self.regularizers.append(self.agreement)
        self.gram = sum(f.gram(start) for f in self.regularizers)
        self.L = [torch.zeros_like(f.analyse(start)) for f in self.regularizers]

    @property
    def estimate(self) -> Tensor:
        return self.observation.project(self.X + self.observation.mean)

    @cached_property
    def _recovers_exactly(self) -> bool:
        """Whether far fewer numbers describe the solution than were measured."""
        most = 0.7 * int(self.observation.values.count_nonzero())
        return all(
            f.freedom(f.prox(f.analyse(self.X) + L / self.mu, 1 / self.mu)) < most
            for f, L in zip(self.regularizers, self.L, strict=True)
        )

    @property
    def finished(self) -> bool:
        """An exactly low-rank tensor is worth following down to rounding."""
        return self.converged and (max(self.history[-1]) < ROUNDING or not self._recovers_exactly)

    def step(self) -> None:
        mu, before, A = self.mu, self.X, self.observation
        terms = list(zip(self.regularizers, self.L, strict=True))
        Z, X = [], torch.zeros_like(before)
        for f, L in terms:
            KX = f.analyse(before)
            Z.append(KX.lerp(f.prox(KX.add(L, alpha=1 / mu), 1 / mu), self.settings.relaxation))
            X += f.synthesise(Z[-1].sub(L, alpha=1 / mu))
        if isinstance(self.gram, Tensor):
            self.X = torch.fft.irfftn(torch.fft.rfftn(X) / self.gram, X.shape)
        else:
            self.X = self.agreement.prox(X / self.gram, 0)
        gaps = []
        for (f, L), z in zip(terms, Z, strict=True):
            gap = f.analyse(self.X) - z
            L.add_(gap, alpha=mu)
            gaps.append(gap.norm())

        misfit = A.degrade(self.X + A.mean).dist(A.values)
        self.record(misfit, torch.stack(gaps).max(), self.X.dist(before))
        _, split, change = self.history[-1]
        self.rising &= not self.converged
        if self.rising or split > BALANCE * change:
            self.mu *= self.settings.growth
        elif change > BALANCE * split:
            self.mu /= self.settings.growth
