"""Ways of completing a tensor, in the form in which a `Blend` compares them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from lrtc.operators.tiling import Tiling, Window, by_tiles
from lrtc.priors.inpainters import GaugedPrior, Prior, TablePrior
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.solvers.base import Iteration, Residuals
from lrtc.solvers.pnp import PlugAndPlay
from lrtc.solvers.refinement import Refinement

LOW_RANK_TILING = Tiling(2**22, 1024, context=(128, 96))
SIGMAS = (1e-4, 0.2)
LARGE = 500_000


@dataclass(eq=False)
class Candidate(ABC):
    """It gives better values for the `gaps` of `start`, and leaves `start` as it is."""

    history: list[Residuals] = field(default_factory=list, init=False)
    converged: bool | None = field(default=True, init=False)
    deviation: Tensor | None = field(default=None, init=False)
    """If it can guess that, each entry's error in its last estimate, up to a factor."""

    @abstractmethod
    def trial(self, tensor: MaskedTensor, start: Tensor, gaps: Tensor) -> Tensor: ...

    def final(self, tensor: MaskedTensor, start: Tensor, trial: Tensor, gaps: Tensor) -> Tensor:
        """After the `trial`, with the held-out entries observed again."""
        return self.trial(tensor, start, gaps)

    def ask(self, prior: Prior, estimate: Tensor, gaps: Tensor, channels: int) -> Tensor:
        if not isinstance(prior, GaugedPrior):
            return prior(estimate, gaps, channels)
        estimate, deviation = prior.with_deviation(estimate, gaps, channels)
        self.deviation = deviation
        return estimate


@dataclass(eq=False)
class OnePass(Candidate):
    prior: Prior

    def trial(self, tensor: MaskedTensor, start: Tensor, gaps: Tensor) -> Tensor:
        self.asked = int(gaps.count_nonzero())
        # What nobody wants is no observation either, where the prior fits a model to all of it.
        unknown = tensor.missing if isinstance(self.prior, TablePrior) else gaps
        return self.ask(self.prior, start, unknown, tensor.channels)

    def final(self, tensor: MaskedTensor, start: Tensor, trial: Tensor, gaps: Tensor) -> Tensor:
        count = int(gaps.count_nonzero())
        # Beside large holes, the little that was held out is not worth a second run.
        if count > LARGE and self.asked < 1.5 * count and count < 0.2 * gaps.numel():
            return torch.where(gaps, trial, start)
        return self.trial(tensor, start, gaps)


@dataclass(eq=False)
class Passes(Candidate):
    """A prior that refines, run on its own output: so often in the trial, and in the end."""

    prior: Prior
    passes: tuple[int, int]

    def trial(self, tensor: MaskedTensor, start: Tensor, gaps: Tensor) -> Tensor:
        return self._run(tensor, start, self.passes[0], averaged_from=2)

    def final(self, tensor: MaskedTensor, start: Tensor, trial: Tensor, gaps: Tensor) -> Tensor:
        return self._run(tensor, torch.where(gaps, trial, start), self.passes[1], averaged_from=0)

    def _run(self, tensor: MaskedTensor, start: Tensor, passes: int, averaged_from: int) -> Tensor:
        prior = partial(self.ask, self.prior, gaps=tensor.missing, channels=tensor.channels)
        solver = Refinement(tensor, start, prior, passes, averaged_from)
        solver.solve()
        self.history, self.converged = self.history + solver.history, None
        return solver.estimate


@dataclass(eq=False)
class Annealed(Candidate):
    """A denoiser, plugged in at noise levels that fall from the first of `sigmas` to the last."""

    denoiser: Callable[[Tensor, float], Tensor]
    tiling: Tiling
    sigmas: tuple[float, float]
    steps: tuple[int, int]

    def trial(self, tensor: MaskedTensor, start: Tensor, gaps: Tensor) -> Tensor:
        tiles = self.tiling(gaps, tensor.channels)

        def denoise(noisy: Tensor, sigma: float) -> Tensor:
            return by_tiles(lambda window: self.denoiser(noisy[window], sigma), noisy, tiles)

        self.solver = PlugAndPlay(tensor, start.clone(), denoise)
        self.history, self.converged = self.solver.history, None
        return self.solver.anneal(tensor, self._levels()[: self.steps[0]])

    def final(self, tensor: MaskedTensor, start: Tensor, trial: Tensor, gaps: Tensor) -> Tensor:
        return self.solver.anneal(tensor, self._levels()[self.steps[0] :])

    def _levels(self) -> list[float]:
        return np.clip(np.geomspace(*self.sigmas, sum(self.steps)), *SIGMAS).tolist()


@dataclass(eq=False)
class Convex(Candidate):
    """A low-rank solver, in tiles."""

    begin: Callable[[MaskedTensor, Tensor], Iteration]
    mirrored: bool = False
    """Whether the rows and columns get a margin of their own mirror image."""

    def trial(self, tensor: MaskedTensor, start: Tensor, gaps: Tensor) -> Tensor:
        def tile(window: Window) -> Tensor:
            margin = 2 if self.mirrored and min(start[window].shape[1:]) > 2 else 0
            padded = partial(F.pad, pad=[margin] * 4, mode="reflect")
            part = tensor.mapped(lambda x: padded(x[window].float()).to(x.dtype))
            solver = self.begin(part, part.project(padded(start[window])))
            solver.solve()
            self.history, self.converged = solver.history, self.converged and solver.converged
            return F.pad(solver.estimate, [-margin] * 4)

        self.converged = True
        return by_tiles(tile, start, LOW_RANK_TILING(gaps, tensor.channels))

    def final(self, tensor: MaskedTensor, start: Tensor, trial: Tensor, gaps: Tensor) -> Tensor:
        return self.trial(tensor, trial, gaps)


@dataclass
class Swapped:
    """A prior that takes the rows or the columns of a volume as its bands."""

    prior: Prior
    axis: int

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        turned = (x.transpose(0, self.axis).contiguous() for x in (estimate, missing))
        return self.prior(next(turned), next(turned)).transpose(0, self.axis).contiguous()


@dataclass
class ByChannel:
    """A prior that sees all frames of one channel at a time."""

    prior: Prior

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        result = estimate.clone()
        for channel in (slice(first, None, channels) for first in range(channels)):
            if missing[channel].any():
                result[channel] = self.prior(estimate[channel], missing[channel])
        return result
