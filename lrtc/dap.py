"""DAP-LRTC: the ADMM iteration, coupled to a prior as far as that prior deserves trust."""

import torch
from torch import Tensor

from lrtc.admm import Admm
from lrtc.gaps import Gaps, draw_probes, split_gaps
from lrtc.priors import Prior
from lrtc.settings import Solver
from picec.fill import smooth_fill

SETTLING = 12
"""Iterations after which the estimate is good enough to show to the prior."""
TRUST_LEVELS = (0.001, 0.003, 0.01, 0.03, 0.1, 1.0)
STEPS_PER_LEVEL = 3


def begin(data: Tensor, missing: Tensor, settings: Solver) -> Admm:
    return Admm(smooth_fill(data[None], missing[None])[0], ~missing, settings)


def solve(
    data: Tensor, missing: Tensor, settings: Solver, prior: Prior, trust: Gaps[float]
) -> Admm:
    """Let the low-rank term settle, ask the prior about that estimate, and go on with both."""
    admm = begin(data, missing, settings)
    admm.solve(until=SETTLING)
    for gap, level in zip(split_gaps(missing), trust, strict=True):
        if level and gap.any():
            admm.pull(gap, prior(admm.estimate, gap), level)
    admm.solve()
    return admm


def estimate_trust(data: Tensor, missing: Tensor, settings: Solver, prior: Prior) -> Gaps[float]:
    """Hide look-alikes of the gaps, and find for each kind the trust that restores them best."""
    probes = draw_probes(missing)
    hidden = missing | probes.seen | probes.unseen
    admm = begin(data, hidden, settings)
    admm.solve(until=SETTLING)
    gaps = split_gaps(hidden)
    fills = [prior(admm.estimate, gap) for gap in gaps]

    def errors() -> Tensor:
        return torch.stack([(admm.Y - data)[probe].square().sum() for probe in probes])

    # One run climbs through the levels, since each is a good start for the next.
    table = [errors()]
    for level in TRUST_LEVELS:
        for gap, fill in zip(gaps, fills, strict=True):
            admm.pull(gap, fill, level)
        for _ in range(STEPS_PER_LEVEL):
            admm.step()
        table.append(errors())
    return Gaps(*((0.0, *TRUST_LEVELS)[best] for best in torch.stack(table).argmin(dim=0)))
