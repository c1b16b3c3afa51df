"""What was measured of a tensor: O = A(X), for a linear degradation A (section 3, the remark)."""

from abc import ABC, abstractmethod
from functools import cached_property

import torch
from torch import Tensor


class Observation(ABC):
    """The solvers know A only through this class. Tensors are (bands, height, width)."""

    def __init__(self, values: Tensor) -> None:
        self.values = values

    @cached_property
    def mean(self) -> float:
        """The constant tensor that fits best."""
        flat = self._flat()
        return float((flat * self.values).sum() / flat.square().sum().clamp_min(1e-12))

    @cached_property
    def spread(self) -> float:
        """The norm of what that constant leaves unexplained."""
        return float((self.values - self.mean * self._flat()).norm()) or 1.0

    def _flat(self) -> Tensor:
        return self.degrade(torch.ones_like(self.adjoint(self.values)))

    @abstractmethod
    def degrade(self, tensor: Tensor) -> Tensor:
        """A."""

    @abstractmethod
    def adjoint(self, measured: Tensor) -> Tensor:
        """A*."""

    @abstractmethod
    def solve(self, right: Tensor, scale: float, diagonal: Tensor | float) -> Tensor:
        """The X for which `scale A*A X + diagonal X` is `right`."""

    def project(self, tensor: Tensor) -> Tensor:
        """The nearest tensor that agrees with the measurement."""
        return tensor + self.solve(self.adjoint(self.values - self.degrade(tensor)), 1.0, 1e-4)
