"""The paper's own uses of its inpainters, which see one band at a time and only its data."""

from torch import Tensor

from lrtc.admm import Admm
from lrtc.methods.result import Completion
from lrtc.priors.registry import Registry
from lrtc.problem.gap_kinds import split_gaps
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import Paper


def inpaint(tensor: MaskedTensor, registry: Registry) -> Tensor:
    """The inpainters alone: scattered entries first, then the holes among them."""
    gaps, estimate = split_gaps(tensor), tensor.start()
    if gaps.scattered.any():
        estimate = registry.for_scattered(estimate, tensor.missing, tensor.channels)
    if (holes := gaps.seen | gaps.unseen).any():
        estimate = registry.for_holes(estimate, holes, tensor.channels)
    return estimate


def complete(tensor: MaskedTensor, method: Paper, registry: Registry) -> Completion:
    """In every iteration X is the inpainting of B alone, and W is 0."""

    def prior(estimate: Tensor) -> Tensor:
        return inpaint(MaskedTensor(estimate, tensor.missing, tensor.channels), registry)

    admm = Admm(tensor, tensor.start(), method.solver, prior)
    admm.solve()
    estimate = tensor.project(admm.X if method.output == "X" else admm.Y)
    return Completion(estimate, admm.history, converged=admm.converged)
