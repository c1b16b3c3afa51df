"""What was measured of a tensor: O = A(X), for a linear degradation A (section 3, the remark)."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor


class Observation(ABC):
    """The solvers know A only through this class. Tensors are (bands, height, width)."""

    def __init__(self, values: Tensor) -> None:
        self.values = values
        flat = self.degrade(torch.ones_like(self.adjoint(values)))
        self.mean = float((flat * values).sum() / flat.square().sum().clamp_min(1e-12))
        """The constant tensor that fits best."""
        self.spread = float((values - self.mean * flat).norm()) or 1.0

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


class Samples(Observation):
    """Completion: A keeps the entries that are not `missing`, and zeroes the rest."""

    def __init__(self, data: Tensor, missing: Tensor) -> None:
        self.missing = missing
        super().__init__(data.masked_fill(missing, 0))

    def degrade(self, tensor: Tensor) -> Tensor:
        return tensor.masked_fill(self.missing, 0)

    def adjoint(self, measured: Tensor) -> Tensor:
        return self.degrade(measured)

    def solve(self, right: Tensor, scale: float, diagonal: Tensor | float) -> Tensor:
        return right / (scale * ~self.missing + diagonal)

    def project(self, tensor: Tensor) -> Tensor:
        return torch.where(self.missing, tensor, self.values)
