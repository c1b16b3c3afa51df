"""Any method on a plain array."""

import logging

import numpy as np
import torch

from lrtc.methods import baselines, dap
from lrtc.methods.auto import selection as auto
from lrtc.methods.outcome import Outcome
from lrtc.methods.result import Completion
from lrtc.priors.registry import Registry
from lrtc.problem.holdout import Gaps
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.problem.normalization import Normalization
from lrtc.settings import Auto, Dap, Inpaint, Method

log = logging.getLogger(__name__)


def solve(
    values: np.ndarray,
    missing: np.ndarray,
    method: Method,
    registry: Registry,
    *,
    period: int | None = None,
    bounds: tuple[float, float] | None = None,
    keep_missing: np.ndarray | None = None,
) -> Completion:
    """The masks are boolean and have the shape of `values`, which is in the public layout."""
    problem = Normalization(values, missing)
    task, kind = problem.task(registry.device), registry.device.type
    with torch.no_grad(), torch.autocast(kind, enabled=False):
        result = _solve(task, method, registry) if problem.span else Outcome(task.data)
    if not result.converged:
        log.warning("the solver ran out of iterations without converging")
    return Completion(
        problem.restore(result.estimate),
        result.history,
        int(np.count_nonzero(problem.missing)),
        result.converged,
        result.trust,
        None if result.error is None else float(result.error * problem.span),
        blend=result.blend,
    )


def _solve(task: MaskedTensor, method: Method, registry: Registry) -> Outcome:
    if not task.missing.any():
        return Outcome(task.data)
    match method:
        case Auto():
            return auto.complete(task, registry)
        case Inpaint():
            return Outcome(dap.inpaint(task, registry))
        case Dap(solver, level):
            trust = (
                dap.estimate_trust(task, solver, registry)
                if level is None
                else Gaps(level, level, level)
            )
            admm = dap.solve(task, solver, registry, trust)
            return Outcome(admm.estimate, admm.history, admm.converged, trust)
        case _:
            splitting = baselines.begin(task, method, registry)
            splitting.solve()
            return Outcome(splitting.estimate, splitting.history, splitting.converged)
