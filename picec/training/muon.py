"""Muon for convolutions: momentum whose steps are made close to orthogonal.

`torch.optim.Muon` takes matrices only, so it can hold neither kernels nor biases.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from picec.utils.device import fast_dtype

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
                # Parameters of one shape move as a batch, or a GPU waits for its launches.
                by_shape = defaultdict(list)
                for parameter in group["params"]:
                    if parameter.grad is not None:
                        by_shape[parameter.shape].append(parameter)
                for parameters in by_shape.values():
                    self._update(parameters, group["lr"])
        return loss

    def _update(self, parameters: list[Any], lr: float) -> None:
        for parameter in parameters:
            if not self.state[parameter]:
                self.state[parameter]["velocity"] = torch.zeros_like(parameter)
        gradients = [parameter.grad for parameter in parameters]
        velocities = [self.state[parameter]["velocity"] for parameter in parameters]
        torch._foreach_lerp_(velocities, gradients, 1 - MOMENTUM)
        nesterov = torch.stack(torch._foreach_lerp(gradients, velocities, MOMENTUM))
        matrices = nesterov.reshape(len(parameters), *parameters[0].shape[:1] or [1], -1)
        matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
        if parameters[0].ndim > 1:
            matrices = _orthogonalise(matrices).to(nesterov.dtype)
        torch._foreach_mul_(parameters, 1 - lr * WEIGHT_DECAY)
        # Adam's updates have an RMS near 0.2.
        size = 0.2 * lr * max(matrices.shape[1:]) ** 0.5
        torch._foreach_add_(parameters, matrices.reshape(nesterov.shape).unbind(), alpha=-size)


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Push singular values below 1 toward 1: five steps of a quintic Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    x = matrices.to(fast_dtype(matrices.device))
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return x
