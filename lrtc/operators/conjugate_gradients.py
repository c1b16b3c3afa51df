"""Conjugate gradients, for a fixed number of steps, so that no value is read on the host."""

from collections.abc import Callable

from torch import Tensor


def conjugate_gradients(
    operator: Callable[[Tensor], Tensor],
    x: Tensor,
    residual: Tensor,
    steps: int,
    guard: float,
    axis: int | None = None,
) -> Tensor:
    """Improve `x` in place, from its `residual` under a positive semi-definite `operator`.

    With an `axis`, each line along it is a system of its own. `guard` is added to divisors.
    """

    def dot(first: Tensor, second: Tensor) -> Tensor:
        return (first * second).sum(axis, keepdim=True)

    direction, energy = residual.clone(), dot(residual, residual)
    for _ in range(steps):
        image = operator(direction)
        length = energy / (dot(direction, image) + guard)
        x.addcmul_(length, direction)
        residual.addcmul_(length, image, value=-1)
        before, energy = energy, dot(residual, residual)
        direction.mul_(energy / (before + guard)).add_(residual)
    return x
