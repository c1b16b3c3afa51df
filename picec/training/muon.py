"""Muon for convolutions: momentum whose steps are made close to orthogonal.

`torch.optim.Muon` takes matrices only, so it can hold neither kernels nor biases.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from picec.device import fast_dtype

MOMENTUM = 0.9
WEIGHT_DECAY = 0.1


class Muon(torch.optim.Optimizer):
    """Orthogonalised steps for kernels and normalised ones for biases; `lr` is as in Adam."""

    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        super().__init__(params, {"lr": lr})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for parameter in group["params"]:
                    if parameter.grad is not None:
                        self._update(parameter, parameter.grad, group["lr"])
        return loss

    def _update(self, parameter: Tensor, gradient: Tensor, lr: float) -> None:
        if not self.state[parameter]:
            self.state[parameter]["velocity"] = torch.zeros_like(parameter)
        velocity = self.state[parameter]["velocity"].lerp_(gradient, 1 - MOMENTUM)
        direction = gradient.lerp(velocity, MOMENTUM)  # Nesterov
        if direction.ndim > 1:
            matrix = _orthogonalise(direction.flatten(1))
            direction = matrix.reshape(parameter.shape)
            scale = max(matrix.shape) ** 0.5
        else:
            scale = direction.numel() ** 0.5 / (float(direction.norm()) + 1e-12)
        # Adam's updates have an RMS near 0.2.
        parameter.mul_(1 - lr * WEIGHT_DECAY).add_(direction, alpha=-0.2 * lr * scale)


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Push all singular values toward 1 with five steps of a quintic Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    x = (matrix / (matrix.norm() + 1e-12)).to(fast_dtype(matrix.device))
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(
            x, torch.addmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445
        )
    return x
