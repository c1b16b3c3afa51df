"""What the iterative solvers share: residuals, a history, and when to stop."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import torch
from torch import Tensor

from lrtc.observation import Observation
from picec.utils.progress import track


class Residuals(NamedTuple):
    """Norms of one iteration, relative to the spread of the observed entries."""

    data: float
    """How far the regularised variable is from the measurement."""
    split: float
    """How far the variables that must agree are apart."""
    change: float
    """How far the estimate moved."""


class Iteration(ABC):
    def __init__(self, observation: Observation, iterations: int, tolerance: float) -> None:
        self.observation, self.iterations, self.tolerance = observation, iterations, tolerance
        self.history: list[Residuals] = []

    @abstractmethod
    def step(self) -> None: ...

    @property
    @abstractmethod
    def estimate(self) -> Tensor:
        """The current result, which agrees with the measurement."""

    @property
    def converged(self) -> bool:
        # The change alone would not do: under a small penalty, the first iterates stand still.
        return bool(self.history) and max(self.history[-1]) < self.tolerance

    @property
    def finished(self) -> bool:
        return self.converged

    def record(self, *norms: Tensor) -> None:
        # Read in one go, since each reading makes the host wait for a GPU.
        self.history.append(Residuals(*(torch.stack(norms) / self.observation.spread).tolist()))

    def solve(self, until: int | None = None) -> None:
        """Step until the residuals are small, or up to iteration number `until`."""
        last = self.iterations if until is None else min(until, self.iterations)
        for _ in track(range(len(self.history), last), "iterations"):
            self.step()
            if self.finished:
                return
