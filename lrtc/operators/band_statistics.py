"""What the other bands say about an entry. Stacks are (N, bands, height, width).

Each function gives a correction to an estimate that already holds the observed values.
"""

import torch
from torch import Tensor

from lrtc.operators.conjugate_gradients import conjugate_gradients

PATCH = 16
"""The side of the squares within which the bands' covariance is taken to be constant."""


def to_patches(stacks: Tensor) -> Tensor:
    """As matrices of bands by pixels."""
    count, bands, height, width = stacks.shape
    grid = stacks.reshape(count, bands, height // PATCH, PATCH, width // PATCH, PATCH)
    return grid.permute(0, 2, 4, 1, 3, 5).reshape(-1, bands, PATCH**2)


def from_patches(patches: Tensor, shape: torch.Size) -> Tensor:
    count, bands, height, width = shape
    grid = patches.view(count, height // PATCH, width // PATCH, bands, PATCH, PATCH)
    return grid.permute(0, 3, 1, 4, 2, 5).reshape(shape)


def tube_weights(bands: int, reach: float, like: Tensor) -> Tensor:
    """A Gaussian window along the bands, as a matrix."""
    place = torch.arange(bands).to(like) / reach
    return (place[:, None] - place).square_().mul_(-0.5).exp_()


def kriged(detail: Tensor, observed: Tensor, ridge: float = 0.03, steps: int = 5) -> Tensor:
    """Toward each tube's conditional mean given its `observed` entries, for zero-mean `detail`.

    Every pixel has its own linear system, so all are solved at once by conjugate gradients.
    """
    tubes, seen = to_patches(detail), to_patches(observed)
    covariance = tubes @ tubes.mT / PATCH**2
    nugget = ridge * covariance.diagonal(dim1=1, dim2=2)[..., None] + 1e-6

    def system(x: Tensor) -> Tensor:
        return (covariance @ x).mul_(seen).addcmul_(nugget, x)

    weights = conjugate_gradients(system, torch.zeros_like(tubes), seen * tubes, steps, 1e-18, 1)
    return from_patches(tubes.baddbmm(covariance, weights, beta=-1), detail.shape)


def weak_components(stacks: Tensor, *levels: float) -> list[Tensor]:
    """For each of `levels`, what a Wiener filter along the bands takes for noise that strong."""
    tubes = to_patches(stacks)
    tubes = tubes - tubes.mean(dim=2, keepdim=True)
    covariance = tubes @ tubes.mT / PATCH**2
    # The second term keeps the matrix definite in float32 beside an extreme value.
    rounding = 1e-5 * covariance.diagonal(dim1=1, dim2=2).sum(dim=1)[:, None, None]
    identity, parts = torch.eye(stacks.shape[1]).to(stacks), []
    for level in levels:
        noise = level**2 + rounding
        inverse = torch.linalg.inv_ex(covariance + noise * identity).inverse
        parts.append(from_patches((noise * inverse) @ tubes, stacks.shape))
    return parts
