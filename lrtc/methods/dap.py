"""DAP-LRTC: the ADMM iteration, coupled to inpainters as far as they deserve trust."""

from typing import Protocol

import torch
from torch import Tensor

from lrtc.admm import Admm
from lrtc.priors.inpainters import Prior
from lrtc.problem.holdout import Gaps, draw_probes, split_gaps
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import Solver

SETTLING = 12
"""Iterations after which the estimate is good enough to show to an inpainter of holes."""
REFINING = range(0, 33, 4)
"""The iterations at which scattered entries are inpainted anew."""
TRUST_LEVELS = (0.001, 0.003, 0.01, 0.03, 0.1, 1.0)
STEPS_PER_LEVEL = 3


class Inpainters(Protocol):
    @property
    def for_holes(self) -> Prior: ...

    @property
    def for_scattered(self) -> Prior: ...


def begin(task: MaskedTensor, settings: Solver) -> Admm:
    return Admm(task.samples(), task.start(), settings)


def inpaint(task: MaskedTensor, priors: Inpainters) -> Tensor:
    """The inpainters alone: scattered entries first, then the holes among them."""
    gaps, estimate = split_gaps(task.missing), task.start()
    if gaps.scattered.any():
        estimate = priors.for_scattered(estimate, task.missing, task.channels)
    if (holes := gaps.seen | gaps.unseen).any():
        estimate = priors.for_holes(estimate, holes, task.channels)
    return estimate


def solve(task: MaskedTensor, settings: Solver, priors: Inpainters, trust: Gaps[float]) -> Admm:
    """Iterate, and now and then show the estimate to the inpainters and pull it toward theirs."""
    admm, gaps = begin(task, settings), split_gaps(task.missing)
    for iteration in REFINING:
        admm.solve(until=iteration)
        if trust.scattered and gaps.scattered.any():
            fill = priors.for_scattered(admm.estimate, task.missing, task.channels)
            admm.pull(gaps.scattered, fill, trust.scattered)
        for gap, level in ((gaps.seen, trust.seen), (gaps.unseen, trust.unseen)):
            if iteration == SETTLING and level and gap.any():
                admm.pull(gap, priors.for_holes(admm.estimate, gap, task.channels), level)
    admm.solve()
    return admm


def estimate_trust(task: MaskedTensor, settings: Solver, priors: Inpainters) -> Gaps[float]:
    """Hide look-alikes of the gaps, and find for each kind the trust that restores them best."""
    real = split_gaps(task.missing)
    probes = draw_probes(real)
    trial = task.hiding(probes.seen | probes.unseen | probes.scattered)
    admm = begin(trial, settings)
    admm.solve(until=SETTLING)
    gaps = Gaps(*(gap | probe for gap, probe in zip(real, probes, strict=True)))
    pulls = [
        (gap, priors.for_holes(admm.estimate, gap, task.channels)) for gap in gaps[:2] if gap.any()
    ]
    if gaps.scattered.any():
        fill = priors.for_scattered(admm.estimate, trial.missing, task.channels)
        pulls.append((gaps.scattered, fill))

    def errors() -> Tensor:
        return torch.stack([(admm.Y - task.data)[probe].square().sum() for probe in probes])

    # One run climbs through the levels, since each is a good start for the next.
    table = [errors()]
    for level in TRUST_LEVELS:
        for gap, fill in pulls:
            admm.pull(gap, fill, level)
        for _ in range(STEPS_PER_LEVEL):
            admm.step()
        table.append(errors())
    return Gaps(*((0.0, *TRUST_LEVELS)[best] for best in torch.stack(table).argmin(dim=0)))
