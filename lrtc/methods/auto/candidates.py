"""The ways of completing a tensor among which `auto` chooses. Each works in tiles."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from lrtc.admm import Admm
from lrtc.methods import baselines
from lrtc.operators.tiling import Window, by_tiles, tile_shape, windows
from lrtc.priors.denoisers import CubeDenoiser, EigenDenoiser
from lrtc.priors.registry import Registry
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import LowRank, Solver
from lrtc.solvers.pnp import PlugAndPlay

OVERLAP = (8, 24, 24)
SIGMAS = (1e-4, 0.2)


@dataclass(frozen=True)
class Case:
    """A task, with observed `probes` to hold out and an estimate made without them."""

    task: MaskedTensor
    probes: Tensor
    start: Tensor
    final: bool = True
    """Whether an estimate from all the data is wanted too, or only the trial's."""

    @property
    def trial(self) -> MaskedTensor:
        return self.task.hiding(self.probes)

    def mapped(self, change: Callable[[Tensor], Tensor]) -> Self:
        task = replace(self.task, data=change(self.task.data), missing=change(self.task.missing))
        return replace(self, task=task, probes=change(self.probes), start=change(self.start))

    def crop(self, window: Window) -> Self:
        return self.mapped(lambda tensor: tensor[window].contiguous())


@dataclass
class Candidate(ABC):
    registry: Registry
    converged: bool = field(default=True, init=False)
    tile: ClassVar[tuple[int, int]] = (2**22, 1024)
    """The most entries and the most bands that it takes at once."""

    def __call__(self, case: Case) -> Tensor:
        """The trial's estimate and the final one, stacked."""
        data, missing = case.task.data, case.task.missing | case.probes
        tiles = windows(data.shape, tile_shape(data.shape, *self.tile), OVERLAP)
        needed = [window for window in tiles if missing[window].any()]
        return by_tiles(
            lambda window: self._tile(case.crop(window)), data.expand(2, *data.shape), needed
        )

    def _tile(self, case: Case) -> Tensor:
        return torch.stack(self.estimates(case))

    @abstractmethod
    def estimates(self, case: Case) -> tuple[Tensor, Tensor]: ...


@dataclass
class Annealed(Candidate):
    """The noise levels are multiples of the start's error on the probes."""

    levels: tuple[float, float]
    steps: tuple[int, int]
    """With the probes held out, and then with them."""
    changes: np.ndarray = field(init=False, default_factory=lambda: np.zeros(1))
    """For each step, the squared norm of how far the estimate moved."""

    @abstractmethod
    def denoiser(self) -> Callable[[Tensor, float], Tensor]: ...

    def estimates(self, case: Case) -> tuple[Tensor, Tensor]:
        error = (case.start - case.task.data)[case.probes].square().mean().sqrt().nan_to_num(0.05)
        sigmas = np.clip(
            np.geomspace(*self.levels, sum(self.steps)) * float(error), *SIGMAS
        ).tolist()
        solver = PlugAndPlay(self.denoiser(), case.start)
        trial = solver.run(case.trial, sigmas[: self.steps[0]])
        if not case.final:
            return trial, trial
        final = solver.run(case.task, sigmas[self.steps[0] :])
        self.changes = self.changes + solver.changes
        return trial, final


class Cube(Annealed):
    tile = (2**21, 64)

    def denoiser(self) -> CubeDenoiser:
        return CubeDenoiser(self.registry.network("cubenet"))


class ChannelCube(Cube):
    """The same on four axes, with all frames of one channel before those of the next."""

    def __call__(self, case: Case) -> Tensor:
        bands = torch.arange(len(case.start), device=case.start.device)
        order = bands.view(-1, case.task.channels).T.flatten()
        return super().__call__(case.mapped(lambda tensor: tensor[order]))[:, order.argsort()]


class Eigen(Annealed):
    def denoiser(self) -> EigenDenoiser:
        return EigenDenoiser(self.registry.network("denoiser"))


class Learned(Candidate):
    """Low rank under a PCA of the bands: `dap` without its inpainters."""

    def estimates(self, case: Case) -> tuple[Tensor, Tensor]:
        results = [case.start]
        for task in (case.trial, case.task)[: 1 + case.final]:
            admm = Admm(task.samples(), task.merged(results[-1]), Solver(tolerance=3e-3))
            admm.solve()
            results.append(admm.estimate)
        self.converged &= admm.converged or not case.final
        return results[1], results[-1]


@dataclass
class Convex(Candidate):
    method: LowRank

    def estimates(self, case: Case) -> tuple[Tensor, Tensor]:
        admm = baselines.begin(case.trial, self.method, self.registry, case.start)
        admm.solve()
        trial = admm.estimate
        if case.final:
            admm.observe(case.task.samples())
            admm.iterations += len(admm.history)
            admm.solve()
            self.converged &= admm.converged
        return trial, admm.estimate
