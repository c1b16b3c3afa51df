"""`lrtc.complete`."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from lrtc import dap
from lrtc.admm import Residuals
from lrtc.gaps import Gaps
from lrtc.priors import GeneratorPrior, Prior
from lrtc.problem import Problem
from lrtc.settings import METHODS, Method
from picec.device import pick_device
from picec.errors import InputError
from picec.inference import Inpainter
from picec.kinds import like

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Completion:
    data: Any
    """Of the input's kind, shape and type, with the observed entries unchanged."""
    history: list[Residuals] = field(default_factory=list)
    """One entry for each iteration."""
    filled: int = 0
    """How many entries were missing."""
    converged: bool = True
    trust: Gaps[float] | None = None
    """The trust in the prior that `dap` ran with."""

    def summary(self) -> str:
        text = f"filled {self.filled:,} entries"
        if self.history:
            text += f" in {len(self.history)} iterations"
        if self.trust:
            seen, unseen = self.trust
            text += f", with a trust of {seen:g} on seen pixels and {unseen:g} on unseen ones"
        return text


def complete(
    data: Any,
    missing: Any = None,
    method: str | Method = "auto",
    *,
    weights: str | Path | None = None,
    device: str | torch.device | None = None,
) -> Completion:
    """Fill the missing entries of a matrix, or of a height x width x bands array or tensor.

    `missing` marks them, for each entry or for all bands alike; NaN and `numpy.ma` mark them
    too. `weights` is a PIC-EC weight file or training run, by default the shipped model.
    """
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"the method is one of {', '.join(METHODS)}, not {method}")
        method = METHODS[method]
    if weights is not None and not method.prior:
        raise InputError("this method uses no generator, so it takes no weights")
    problem, device = Problem(data, missing), pick_device(device)
    prior = GeneratorPrior(Inpainter.load(weights, device)) if method.prior else None
    with torch.no_grad(), torch.autocast(device.type, enabled=False):
        result = _solve(problem.data.to(device), problem.missing.to(device), method, prior)
    if not result.converged:
        log.warning(
            "the solver stopped after %d iterations without converging", len(result.history)
        )
    restored = like(data, problem.restore(result.data))
    return replace(result, data=restored, filled=int(problem.holes.sum()))


def _solve(data: Tensor, missing: Tensor, method: Method, prior: Prior | None) -> Completion:
    if not missing.any():
        return Completion(data)
    trust = None
    if method.solver is None:
        assert prior is not None
        return Completion(prior(data, missing))
    if prior is None:
        admm = dap.begin(data, missing, method.solver)
        admm.solve()
    else:
        if method.trust is None:
            trust = dap.estimate_trust(data, missing, method.solver, prior)
        else:
            trust = Gaps(method.trust, method.trust)
        admm = dap.solve(data, missing, method.solver, prior, trust)
    return Completion(admm.estimate, admm.history, converged=admm.converged, trust=trust)
