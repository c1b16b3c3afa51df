"""DAP-LRTC: the ADMM iteration, coupled to inpainters as far as they deserve trust."""

from collections.abc import Iterator

import torch
from torch import Tensor

from lrtc.admm import Admm
from lrtc.methods.blending import HOLES, Blend
from lrtc.methods.candidates import OnePass
from lrtc.methods.inpainters import enter_inpainters, enter_other_views
from lrtc.methods.result import Completion
from lrtc.priors.registry import Registry
from lrtc.problem.gap_kinds import Gaps
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import Dap, Solver

TRUST_LEVELS = (0.001, 0.003, 0.01, 0.03, 0.1, 1.0)
SETTLING, STEPS_PER_LEVEL = 12, 3
STEPS_PER_PASS = 2


def complete(tensor: MaskedTensor, method: Dap, registry: Registry) -> Completion:
    """X starts as the inpainters' blend. On scattered entries, the X step keeps refining Y."""
    blend = Blend(tensor)
    if method.trust != 0:
        if registry.own_prior:
            blend.enter("prior", OnePass(registry.own_prior), forced=True)
        else:
            enter_inpainters(blend, registry)
            enter_other_views(blend, registry, (*HOLES, "lost"))
    level = method.trust
    trust = blend.best(_trials(blend, method.solver)) if level is None else Gaps(*[level] * 4)
    if blend.counts.lost:  # of which low rank alone knows nothing
        trust = trust._replace(lost=1.0)
    scattered = blend.gaps(["scattered"]) & tensor.missing
    refining = trust.scattered and blend.counts.scattered
    refiner = registry.own_prior or registry.refiner() if refining else None

    def prior(estimate: Tensor) -> Tensor:
        estimate = tensor.project(torch.where(scattered, estimate, blend.final))
        assert refiner
        return torch.where(scattered, refiner(estimate, tensor.missing, tensor.channels), estimate)

    when = range(0, method.passes * STEPS_PER_PASS if refiner else 0, STEPS_PER_PASS)
    admm = Admm(tensor, blend.final, method.solver, prior, _weights(blend, tensor, trust), when)
    admm.solve()
    return Completion(admm.estimate, admm.history, converged=admm.converged, trust=trust)


def _weights(blend: Blend, tensor: MaskedTensor, trust: Gaps[float]) -> Tensor:
    return tensor.values.new_tensor([0, *trust])[blend.kind.int()] * tensor.missing


def _trials(blend: Blend, settings: Solver) -> Iterator[tuple[float, Tensor]]:
    """One run climbs through the levels of trust, since each is a good start for the next."""
    admm = Admm(blend.hidden, blend.trial, settings)
    for level in (0.0, *TRUST_LEVELS):
        admm.W = _weights(blend, blend.hidden, Gaps(level, level, level, 1.0))
        for _ in range(STEPS_PER_LEVEL if level else SETTLING):
            admm.step()
        yield level, admm.Y
